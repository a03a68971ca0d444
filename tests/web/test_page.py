"""The home screen, invitations, language and theme."""

import pytest
from playwright.sync_api import expect

from game.errors import ErrorType
from tests.support.players import Player, coin_table
from tests.web.tabs import PHONE


def test_mistakes_and_refusals_are_put_in_words(open_tab, broker):
    started, _ = coin_table(broker.url, "ann", "bob")
    tab = open_tab(PHONE)
    full_width = "".join(chr(ord(digit) + 0xFEE0) for digit in started.code)
    for name, code, answer in [
        (" ", "123456", "Type your name first."),
        ("Joon", "12345", "An entry code has six digits."),
        ("Joon", "123-456", "No table has that code."),
        ("Joon", full_width, "That game has already begun."),
    ]:
        tab.join(name, code)
        expect(tab.page.get_by_role("main").get_by_role("alert")).to_have_text(answer)
    assert tab.field("Entry code").input_value() == started.code
    for session_id in ("unknown", "not/*/a destination"):
        tab.go(f"/?watch={session_id}").sees("There is no such table any more.")


def test_every_error_code_has_its_own_sentence(open_tab):
    known = open_tab().page.evaluate(
        "import('/static/text/en.js').then(({ en }) => Object.keys({ ...en.refusals, ...en.events }))"
    )
    assert set(ErrorType) - set(known) == {ErrorType.INVALID_MOVE}  # which is explained by its reason


def test_an_invitation_is_copied_without_the_secure_context_apis(open_tab):
    tab = open_tab()
    withheld = "[navigator.clipboard, navigator.share, crypto.randomUUID, crypto.subtle]"
    assert tab.page.evaluate(withheld) == [None] * 4
    tab.create("Mina", "New board")
    code = tab.entry_code()
    qr = tab.page.get_by_role("img", name="QR code")
    expect(qr).to_have_attribute("src", f"/qr.svg?code={code}")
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
    tab.go().create("Mina", "New board")
    tab.press("Start game")
    expect(tab.page.get_by_role("group", name="Mina's board")).to_be_visible()


class TestUnknownGame:
    @pytest.fixture
    def turtleship_settings(self, tmp_path, monkeypatch):
        """Installs 2048's rules under a name that the page has never heard."""
        package = tmp_path / "sliding-1.dist-info"
        package.mkdir()
        (package / "METADATA").write_text("Name: sliding\nVersion: 1\n")
        (package / "entry_points.txt").write_text(
            "[turtleship.games]\nsliding = game.rules.twenty48.race:Race\n"
        )
        monkeypatch.syspath_prepend(tmp_path)
        return {}

    def test_it_is_played_as_data(self, open_tab, broker):
        host, tab = Player(broker.url), open_tab(PHONE)
        tab.join("Joon", host.create(game="sliding")["entryCode"])
        expect(tab.roster).to_have_count(2)
        host.do("start-game")
        expect(tab.page.get_by_role("group", name="Board")).to_contain_text('"status": "RUNNING"')
        tab.field("Move").fill("move")
        for fields, answer in (("[", "must be a JSON object"), ('{"direction": "in"}', "direction")):
            tab.field("Its fields, as JSON").fill(fields)
            tab.press("Make the move")
            expect(tab.toasts).to_contain_text(answer)
        tab.field("Move").fill("leave")
        tab.press("Make the move")
        host.until(lambda state: len(state["members"]) == 1)
