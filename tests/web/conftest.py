import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program
from tests.web.network import Network
from tests.web.tabs import CHROMIUM_FLAGS, LAPTOP, Tab

PATIENCE_MS = 20_000


@pytest.fixture(scope="package")
def browser():
    """It ends with this package, since Playwright's event loop would be in the way of async tests."""
    chromium = program("chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def broker(turtleship_broker):
    return turtleship_broker


@pytest.fixture
def network(broker):
    network = Network(broker.port)
    yield network
    network.close()


@pytest.fixture
def open_tab(browser, broker):
    """Open the page on a new device, perhaps `through` a proxy, or `beside` another tab.

    A tab that complains fails the test.
    """
    tabs = []

    def open_tab(device=LAPTOP, path="/", *, beside=None, through=None, **options):
        options = device | {"locale": "en-GB", "reduced_motion": "reduce"} | options
        context = beside.page.context if beside else browser.new_context(**options)
        context.set_default_timeout(PATIENCE_MS)
        port = (beside or through or broker).port
        tabs.append(Tab(context.new_page(), port, is_touched="has_touch" in device))
        return tabs[-1].go(path) if path else tabs[-1]

    yield open_tab
    for context in browser.contexts:
        context.close()
    for tab in tabs:
        if tab.port != broker.port:  # its proxy was cut, or has closed
            tab.forgive("WebSocket connection")
            tab.forgive("net::ERR_")
    assert [complaint for tab in tabs for complaint in tab.complaints] == []
