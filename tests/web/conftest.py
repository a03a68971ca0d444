import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program
from tests.web.bundle import serving_a_bundle
from tests.web.devices import PATIENCE_MS, DevicePool
from tests.web.tabs import CHROMIUM_FLAGS, LAPTOP, Tab


@pytest.fixture(scope="package")
def devices():
    """They end with this package, since Playwright's event loop would be in the way of async tests."""
    chromium = program("chromium-headless-shell", "chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE_MS)
    with serving_a_bundle(), sync_playwright() as playwright:
        pool = DevicePool(playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS))
        yield pool
        pool.close()


@pytest.fixture
def broker(turtleship_broker):
    return turtleship_broker


@pytest.fixture
def open_tab(devices, broker):
    """Open the page on another device, perhaps `through` a proxy, or else `beside` another tab.

    With no `path`, the device is a new one for the test to prepare. A tab that complains fails the test.
    """
    tabs = []

    def open_tab(model=LAPTOP, path="/", *, beside=None, through=None, **options):
        if beside:
            page, network = beside.page.context.new_page(), beside.network
        else:
            device = devices.lend(model | options, is_new=bool(through or not path))
            page, network = device.page, device.network
            network.lead_to((through or broker).port)
        tabs.append(Tab(page, network, is_touched="has_touch" in model))
        return tabs[-1].go(path) if path else tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.stop_listening()
        if tab.network.has_failed:
            tab.forgive("WebSocket connection")
            tab.forgive("net::ERR_")
    devices.take_back()
    assert [complaint for tab in tabs for complaint in tab.complaints] == []
