"""The home screen, invitations, language and theme."""

import re

import pytest
from playwright.sync_api import expect

from broker.http.static import WEB
from game.wire.errors import ErrorType
from tests.support.players import Player, coin_table, seat_table
from tests.support.plugins import HIGHER_LOWER, install_games
from tests.web.tabs import PHONE


def test_a_mistake_is_explained_with_what_to_do_next(open_tab, broker):
    started, _ = coin_table(broker.url, "ann", "bob")
    full, *_ = seat_table(broker.url, *"abcdefgh", game="2048")
    tab = open_tab(PHONE, "/?code=12")
    problem = tab.page.get_by_role("main").get_by_role("alert")
    expect(problem).to_have_text("That link is incomplete. Ask the host for the six-digit code.")
    tab.sees("Pull up a chair")
    full_width = "".join(chr(ord(digit) + 0xFEE0) for digit in started.code)
    for name, code, answer, field in [
        (" \u3164", "123456", "Type your name first.", "Your name"),
        ("Joon", "12345", "An entry code has six digits. Ask the host", "Entry code"),
        ("Joon\tKim", "123-456", "No room has that code. Check the digits", "Entry code"),
        ("Joon", f"{tab.origin}/?code={full.code}", "That room is full. You can watch", "Entry code"),
        ("Joon", full_width, "That game has already begun. You can watch it", "Entry code"),
    ]:
        tab.join(name, code)
        expect(problem).to_contain_text(answer)
        expect(tab.field(field)).to_be_focused()
    tab.press("Watch")
    expect(tab.headline).to_have_text("Ann's turn")
    for session_id in ("unknown", "not/*/a destination"):
        tab.go(f"/?watch={session_id}").sees("That game is over. Ask the host for a new link")


def test_twenty_open_rooms_leave_the_games_in_sight(open_tab, broker):
    hosts = [Player(broker.url, f"host{number}") for number in range(20)]
    for host in hosts:
        host.create(roomOptions={"listed": True})
    tab = open_tab()
    rooms = tab.page.get_by_role("region", name="Open rooms").get_by_role("button", name="'s room")
    expect(rooms).to_have_count(3)
    expect(tab.page.locator(".game-card").first).to_be_in_viewport()
    tab.press("Show all 20")
    expect(rooms).to_have_count(20)
    tab.field("Your name").fill("Mina")
    tab.touch(rooms.last)
    expect(tab.roster).to_have_count(2)


def test_every_error_code_has_its_own_words_and_none_is_jargon():
    english, korean = (
        "".join(path.read_text(encoding="utf-8") for path in WEB.rglob(name)) for name in ("en.js", "ko.js")
    )
    # These are explained by their reason, their field, and a notice.
    apart = {ErrorType.INVALID_MOVE, ErrorType.INVALID_REQUEST, ErrorType.CONNECTION_LOST}
    silent = {ErrorType.GAME_TIME_EXPIRED}
    for source in (english, korean):
        assert {code for code in ErrorType if f"{code.value}:" not in source} == apart | silent
    assert re.findall(r'["`].*broker.*["`]', english, re.IGNORECASE) == []


def test_no_double_tap_acts_twice_and_news_covers_nothing(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.create_coin_table("Mina")
    sora.join(mina.entry_code())
    # This one is meant to be pressed several times, so each tap counts.
    mina.double_tap(mina.button("Add a bot"), lambda: expect(mina.roster).to_have_count(3))
    expect(mina.roster).to_have_count(4)
    mina.network.hold_answers()
    mina.press(*["Add a bot"] * 3)
    mina.network.restore()
    expect(mina.roster).to_have_count(7)
    mina.press("Start game")
    expect(mina.button("Take the next place")).to_be_enabled()
    sora.do("register-order")
    next_button = mina.button("Start playing")
    mina.double_tap(mina.button("Take the next place"), lambda: expect(next_button).to_be_enabled())
    expect(next_button).to_be_enabled()
    state = sora.state()
    assert (state["gameState"], len(state["members"])) == ("ORDER_REGISTER", 7)

    sora.do("leave")
    expect(mina.toasts).to_have_text("Sora left.")
    for width, height in ((360, 640), (640, 360)):
        mina.page.set_viewport_size({"width": width, "height": height})
        mina.page.evaluate("scrollTo(0, 0)")
        toast = mina.toasts.bounding_box()
        assert toast["y"] + toast["height"] <= mina.page.locator(".stage").bounding_box()["y"]
        assert not any(
            overlap(toast, button.bounding_box()) for button in mina.page.get_by_role("button").all()
        )


def overlap(a, b):
    sides = (("x", "width"), ("y", "height"))
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in sides)


def test_an_invitation_is_copied_without_the_secure_context_apis(open_tab):
    tab = open_tab()
    withheld = "[navigator.clipboard, navigator.share, crypto.randomUUID, crypto.subtle]"
    assert tab.page.evaluate(withheld) == [None] * 4
    tab.create("Mina", "Race friends")
    code = tab.entry_code()
    qr = tab.page.get_by_role("img", name="QR code")
    expect(qr).to_have_attribute("src", f"qr.svg?code={code}&path=%2F")
    expect(qr).not_to_have_js_property("naturalWidth", 0)
    tab.press("Copy: Link to join")
    tab.sees("Link copied.")

    tab.press("Leave")
    tab.field("Your name").clear()
    tab.keys("ControlOrMeta+v")
    expect(tab.field("Your name")).to_have_value(f"{tab.origin}/?code={code}")


def test_language_and_theme_follow_the_device_until_they_are_chosen(open_tab):
    tab = open_tab(PHONE, locale="ko-KR", color_scheme="dark")
    root = tab.page.locator("html")
    expect(root).to_have_attribute("lang", "ko")
    expect(root).to_have_css("color-scheme", "dark")
    tab.field("이름").fill("준")
    tab.press("어두운 테마", "English")
    expect(tab.field("Your name")).to_have_value("준")
    tab.page.reload()
    tab.sees("Pull up a chair")
    expect(root).to_have_css("color-scheme", "light")
    assert tab.fits_its_screen()


def test_a_browser_that_refuses_storage_still_plays(open_tab):
    tab = open_tab(path=None)
    tab.page.add_init_script(
        """for (const area of ["localStorage", "sessionStorage"])
            Object.defineProperty(window, area, { get() { throw new DOMException(); } });"""
    )
    tab.go().create("Mina", "Play alone")
    expect(tab.page.get_by_role("group", name="Mina's board")).to_be_visible()


class TestInstalledGame:
    @pytest.fixture
    def turtleship_settings(self, tmp_path, monkeypatch):
        monkeypatch.syspath_prepend(install_games(tmp_path, HIGHER_LOWER))
        return {}

    def test_it_has_a_card_after_the_built_in_games(self, open_tab):
        tab = open_tab(PHONE)
        cards = tab.page.locator(".game-card")
        expect(cards.locator("h3")).to_contain_text(["Lee Soon Sin", "duel", "Minesweeper", "2048", "Higher"])
        tab.field("Your name").fill("Mina")
        tab.touch(cards.filter(has_text="Higher").get_by_role("button", name="Open a room"))
        expect(tab.headline).to_have_text("Waiting for another player...")
