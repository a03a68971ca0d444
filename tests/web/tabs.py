"""A page of the browser client, driven by the words that a player sees."""

import socket
import time

from playwright.sync_api import Error, expect

from tests.support.waiting import until

# A name that the broker knows as its own, and the browser maps to loopback.
# Not `localhost`, so that the browser withholds what it withholds on a LAN.
HOST = f"{socket.gethostname().lower().partition('.')[0]}.local"

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}

CHROMIUM_FLAGS = [
    f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-software-rasterizer",
    # Fewer processes to start, and to pass each request between.
    "--disable-site-isolation-trials",
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
    # No page lives long enough to repay the optimising compilers.
    "--js-flags=--max-opt=1 --min-semi-space-size=16 --no-flush-bytecode",
]

# A test is quicker than a double tap. Any other key in between tells the page that it is not one.
NO_DOUBLE_TAPS = """addEventListener(
    "click",
    () => window.isSecondTap || dispatchEvent(new KeyboardEvent("keydown", { key: "Shift" })),
    { capture: true },
)"""


class Tab:
    """`complaints` gathers console errors, which include policy violations, exceptions and alerts.

    `sent` and `received` gather its frames.
    """

    def __init__(self, page, network, *, is_touched):
        self.page = page
        self.network = network
        self.origin = f"http://{HOST}:{network.port}"
        self.complaints, self.sent, self.received = [], [], []
        self._is_touched = is_touched
        self._listeners = {
            "console": lambda message: message.type == "error" and self.complaints.append(message.text),
            "pageerror": lambda error: self.complaints.append(error.stack),
            "dialog": lambda dialog: (self.complaints.append(f"alert: {dialog.message}"), dialog.dismiss()),
            "websocket": lambda socket: (
                socket.on("framesent", lambda text: self.sent.append(text)),
                socket.on("framereceived", lambda text: self.received.append(text)),
            ),
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)
        self.headline = page.get_by_role("status")
        self.roster = page.get_by_role("region", name="Players").get_by_role("listitem")
        self.chat = page.get_by_role("region", name="Chat").locator("p")
        self.toasts = page.locator(".toasts")
        self.trouble = page.locator(".trouble")
        self.notice = page.locator(".notice")
        self.result = page.locator(".result")

    def stop_listening(self):
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)

    def go(self, path="/"):
        self.page.goto(self.origin + path)
        return self

    def button(self, name):
        """Inside the dialog, if one is open."""
        scope = self.page.locator("dialog[open], body:not(:has(dialog[open]))")
        return scope.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def touch(self, target):
        target.tap() if self._is_touched else target.click()

    def double_tap(self, target, between=lambda: None):
        """Tap one spot twice, 200 ms apart by the events' own times however long `between` takes."""
        target.click(trial=True)
        box = target.bounding_box()
        spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
        screen, start = self.page.context.new_cdp_session(self.page), time.time()

        def tap(timestamp):
            for event in ("mousePressed", "mouseReleased"):
                details = {"type": event, "timestamp": timestamp, "clickCount": 1}
                screen.send("Input.dispatchMouseEvent", spot | details)

        tap(start)
        between()
        self.page.evaluate("window.isSecondTap = true")
        tap(start + 0.2)
        self.page.evaluate("window.isSecondTap = false")

    def press(self, *names):
        for name in names:
            self.touch(self.button(name))

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drag(self, target, across=0, down=0, hold=lambda: None):
        """Put a finger on the middle of the target, move it, call `hold`, and lift it."""
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        screen = self.page.context.new_cdp_session(self.page)

        def finger(event, *points):
            screen.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": points})

        finger("touchStart", {"x": x, "y": y})
        if across or down:
            finger("touchMove", {"x": x + across, "y": y + down})
        hold()
        finger("touchEnd")

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def create(self, name, game_button):
        self.field("Your name").fill(name)
        self.press(game_button)

    def create_coin_table(self, name, forfeit="", *, real_coins=True):
        self.create(name, "Set a table")
        self.field("Forfeit").fill(forfeit)
        self.page.get_by_label("We toss real coins").set_checked(real_coins)
        self.press("Open the table")

    def join(self, name, code=None):
        self.field("Your name").fill(name)
        if code:
            self.field("Entry code").fill(code)
        self.press("Join")

    def say(self, text):
        self.field("Message").fill(text)
        self.press("Say")

    def come_back(self):
        """End an outage, with what it held back lost."""
        self.network.break_connections()
        self.network.restore()
        self.page.evaluate("dispatchEvent(new Event('online'))")
        expect(self.trouble).to_be_empty()

    def entry_code(self):
        return self.page.get_by_role("button", name="Invite: entry code").inner_text().replace(" ", "")

    def watch_path(self):
        return self.field("Link for a big screen").input_value().removeprefix(self.origin)

    def stop_clock(self):
        """Hold the clock that the test installed, so that only `run_for` makes a timer go off."""

        def try_to_stop():
            try:
                self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 1)
            except Error as error:
                assert "past" in error.message  # a busy machine took longer than that second
                return False
            return True

        until(try_to_stop)

    def paint(self):
        """Until the next load: for a check of opacity, or for a screenshot."""
        self.page.evaluate("document.adoptedStyleSheets = []")

    def call_coins(self, first, second):
        for coin, side in (("First coin", first), ("Second coin", second)):
            self.touch(self.page.get_by_role("group", name=coin).get_by_role("button", name=side))
        self.press("Confirm")

    def fits_its_screen(self):
        return self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]

    def forgive(self, text):
        """Take the complaints that a test has caused on purpose off the list, and return them."""
        expected = [complaint for complaint in self.complaints if text in complaint]
        self.complaints = [complaint for complaint in self.complaints if text not in complaint]
        return expected
