"""Browser contexts that pass from test to test: a new one takes four times as long to load the page."""

from collections import defaultdict

from tests.web.network import Network
from tests.web.tabs import NO_DOUBLE_TAPS

PATIENCE_MS = 20_000

# No test looks at pixels, and a clear page is laid out and takes taps but is not painted. See `Tab.paint`.
NO_PAINTING = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("html { opacity: 0 }");
    document.adoptedStyleSheets = [sheet];
}"""

# A toast stays until newer ones push it out, so a slow test neither misses it nor takes it for absent.
# A test that installs its own clock gets the real lifetime.
KEEP_TOASTS = """{
    const later = setTimeout;
    window.setTimeout = (run, ...rest) => (run.name === "removeToast" ? 0 : later(run, ...rest));
}"""

# Cheaper than going to a blank page. The new history entry makes the next visit a fresh one.
STOP_AND_FORGET = """() => {
    for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer);
    window.setTimeout = window.queueMicrotask = Storage.prototype.setItem = () => {};
    window.fetch = () => new Promise(() => {});
    localStorage.clear();
    sessionStorage.clear();
    document.body.replaceChildren();
    history.pushState(null, "", "stopped");
}"""


class Device:
    """A browser context with one page. Its network keeps its address, and so its cache, for any broker."""

    def __init__(self, browser, options):
        self.options = {"locale": "en-GB", "reduced_motion": "reduce"} | options
        self.context = browser.new_context(**self.options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.add_init_script(NO_DOUBLE_TAPS)
        self.context.add_init_script(NO_PAINTING)
        self.context.add_init_script(KEEP_TOASTS)
        self.page = self.context.new_page()
        self.network = Network()

    def reset(self):
        """Forget all but the cache. False if the test has left it in a state where that cannot be done."""
        if f":{self.network.port}/" not in self.page.url:
            return False
        for other in self.context.pages[1:]:
            other.close()
        self.page.evaluate(STOP_AND_FORGET)
        self.page.emulate_media(reduced_motion=self.options["reduced_motion"])
        if self.page.viewport_size != self.options["viewport"]:
            self.page.set_viewport_size(self.options["viewport"])
        self.network.break_connections()
        return True

    def close(self):
        self.context.close()
        self.network.close()


class DevicePool:
    """The devices that no test is using."""

    def __init__(self, browser):
        self._browser = browser
        self._spare = defaultdict(list)
        self._lent = []

    def lend(self, options, *, is_new):
        """A new one is closed afterwards, so a test may give it scripts, routes or a clock."""
        spare = None if is_new else self._spare[repr(options)]
        device = spare.pop() if spare else Device(self._browser, options)
        self._lent.append((device, spare))
        return device

    def take_back(self):
        while self._lent:
            device, spare = self._lent.pop()
            if spare is not None and device.reset():
                spare.append(device)
            else:
                device.close()

    def close(self):
        for spare in self._spare.values():
            for device in spare:
                device.close()
