"""Losing the broker, the network or the tab, and getting back."""

import jwt
import pytest
from playwright.sync_api import expect

from tests.support.players import Player
from tests.support.processes import BrokerProcess
from tests.web.tabs import PHONE

SECRET = "a secret that is long enough for HS256"


class TestRestart:
    @pytest.fixture
    def broker(self, tmp_path):
        with BrokerProcess("--store", f"sqlite:{tmp_path / 'games.db'}", "--error-prefix") as process:
            yield process

    def test_the_page_says_that_the_broker_is_gone_and_carries_on_when_it_is_back(self, open_tab, broker):
        mina = open_tab(PHONE)
        mina.create("Mina", "New board")
        mina.press("Add a bot")
        expect(mina.roster).to_have_count(2)
        broker.stop()
        mina.sees("No connection to the broker. Trying again…")
        mina.press("Start game")
        expect(mina.toasts).to_have_text("That was not sent: waiting for the broker.")

        broker.start()
        mina.page.evaluate("dispatchEvent(new Event('online'))")
        expect(mina.page.get_by_role("alert")).to_be_empty()
        mina.press("Start game")
        expect(mina.page.get_by_role("group", name="Bot 1's board")).to_be_visible()
        mina.forgive("ERR_CONNECTION_")


def test_after_a_locked_screen_a_dead_socket_is_replaced_and_its_command_counts_once(open_tab):
    mina = open_tab(PHONE, path=None)
    sockets = []

    def tap_the_line(page_side):
        sockets.append(page_side.connect_to_server())

    mina.page.route_web_socket("**/ws", tap_the_line)
    mina.page.clock.install()
    mina.go().create("Mina", "New board")
    expect(mina.button("Start game")).to_be_enabled()
    sockets[0].on_message(lambda _: None)  # the broker still hears, but its answers are lost
    mina.press("Add a bot")
    expect(mina.button("Start game")).to_be_disabled()

    mina.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    mina.page.clock.run_for(8000)
    expect(mina.button("Start game")).to_be_enabled()
    expect(mina.roster).to_contain_text(["Mina", "Bot 1"])
    assert (mina.roster.count(), len(sockets)) == (2, 2)


def test_another_tab_is_offered_the_seat_and_the_first_can_take_it_back(open_tab):
    first = open_tab()
    first.create("Mina", "New board")
    first.entry_code()
    second = open_tab(beside=first)
    second.page.get_by_role("button", name="Return as Mina").click()
    first.sees("Your seat is now played from another tab or device.")
    expect(first.button("Start game")).to_have_count(0)

    first.press("Play here")
    second.sees("Watching")
    first.press("Leave")
    expect(second.result).to_contain_text("The host left.")


def test_a_seat_that_was_given_up_is_explained(open_tab, broker):
    sora, joon = Player(broker.url, "sora"), open_tab(PHONE)
    joon.join("Joon", sora.create()["entryCode"])
    expect(joon.roster).to_have_count(2)
    joon.page.goto("about:blank")
    sora.until(lambda state: not state["members"][-1]["connected"])
    broker.advance(601)
    joon.go()
    joon.sees("That table is over, or your seat was given up.")
    expect(joon.page.get_by_role("button", name="Return as")).to_have_count(0)


@pytest.mark.turtleship(login="friends:open:sesame", jwt_secret=SECRET)
def test_a_private_broker_asks_for_its_login_and_token_and_the_inspector_hides_them(open_tab):
    mina, token = open_tab(PHONE), jwt.encode({"sub": "미나"}, SECRET)
    mina.field("Login").fill("friends")
    mina.field("Passcode").fill("wrong")
    mina.press("Sign in")
    mina.sees("The broker did not accept that.")
    mina.field("Passcode").fill("open:sesame")
    mina.press("Sign in")
    mina.field("Access token").fill(token)
    mina.press("Sign in")
    mina.create("Mina", "New board")
    expect(mina.roster).to_contain_text(["Mina"])

    mina.page.reload()
    expect(mina.roster).to_contain_text(["Mina"])
    mina.press("Frame inspector")
    frames = mina.page.get_by_role("complementary").text_content()
    assert "login:friends" in frames
    assert "sesame" not in frames
    assert token not in frames


@pytest.mark.turtleship(no_relay=True)
def test_the_page_plays_and_plays_again_with_plain_topics_off(open_tab):
    mina = open_tab(PHONE)
    mina.create("Mina", "New board")
    code = mina.entry_code()
    mina.press("Start game", "End game", "End game", "Play again", "Add a bot")
    expect(mina.roster).to_contain_text(["Mina", "Bot 1"])
    assert mina.entry_code() != code
    mina.press("Frame inspector")
    assert "ERROR" not in mina.page.get_by_role("complementary").text_content()
