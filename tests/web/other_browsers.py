"""The main paths in Firefox and WebKit, through WebDriver. docs/contributing.md says how to run it."""

import time

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.needs import program
from tests.support.players import Player
from tests.web.network import Network

DOUBLE_TAP_SECONDS = 0.6


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.set_preference("network.proxy.type", 0)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit():
    options = webdriver.WebKitGTKOptions()
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program("WebKitWebDriver")))


class Window:
    def __init__(self, driver):
        self.driver = driver
        self._wait = WebDriverWait(driver, 30, 0.1, [WebDriverException])

    def find(self, xpath):
        return self._wait.until(lambda driver: driver.find_element(By.XPATH, xpath), xpath)

    def sees(self, text):
        self.find(f'//body[contains(., "{text}")]')

    def press(self, *labels):
        for label in labels:
            time.sleep(DOUBLE_TAP_SECONDS)
            named = f'starts-with(., "{label}") or starts-with(@aria-label, "{label}")'
            button = self.find(f'(//button[({named}) and not(@aria-disabled="true")])[last()]')
            self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
            button.click()


@pytest.fixture(params=[firefox, webkit])
def window(request):
    with request.param() as driver:
        driver.set_window_size(500, 800)
        yield Window(driver)


@pytest.fixture
def network(broker):
    network = Network(broker.port)
    yield network
    network.close()


def test_the_main_paths(window, broker, network):
    window.driver.get(f"http://127.0.0.1:{network.port}/")
    window.find('//input[@id="name"]').send_keys("Mina")
    window.press("Set a table")
    window.find('//input[@name="realCoins"]').click()
    window.press("Open the table")
    sora = Player(broker.url, "sora")
    sora.join(window.find('//p[@class="entry-code"]/b').text)
    window.press("Start game", "Take the next place", "Start without waiting", "Start without waiting")
    window.sees("Your turn")

    window.driver.refresh()
    window.press("Leave")
    window.driver.back()
    window.find("//body[not(.//dialog)]")
    window.driver.back()
    window.press("Return as Mina")
    window.sees("Your turn")
    network.cut()
    window.sees("No connection.")
    network.restore()
    window.find('//div[@class="trouble" and not(p)]')
    window.press("Skip")
    window.sees("Sora's turn")
    window.find('//input[@id="chat-text"]').send_keys("hello", Keys.ENTER)
    window.sees("Mina hello")
    window.press("End game", "End game", "Replay")
    window.find('//input[@type="range"]').send_keys(Keys.END)
    window.sees("The host ended the game.")
    window.press("Close the replay", "Play again")
    window.sees("Still to come: Sora")

    window.press("Leave", "Leave", "Easy", "Column 5, row 5")
    window.find('//button[@data-mark="0"]')
    window.press("Leave", "Leave", "Play alone")
    board = window.find("""//div[@aria-label="Mina's board"]""")
    board.send_keys(*[Keys.LEFT, Keys.DOWN, Keys.RIGHT, Keys.UP] * 2)
    window.find('//div[@aria-label="Score"]/b[. > 0]')
