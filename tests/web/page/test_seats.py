"""One person, one seat: links, other tabs, Back, saved seats and signing in."""

import json
import time

import jwt
import pytest
from playwright.sync_api import expect

from tests.support.players import Player
from tests.web.tabs import PHONE

SECRET = "a secret that is long enough for HS256"


def offers(tab):
    return tab.page.get_by_role("button", name="Return as")


def test_a_browser_that_opens_its_own_links_keeps_its_one_seat(open_tab):
    first = open_tab(PHONE)
    first.create("Mina", "Race friends")
    code, watch_path = first.entry_code(), first.watch_path()
    second = open_tab(PHONE, f"/?code={code}", beside=first)
    second.press("Join")
    expect(second.roster).to_have_text(["MiMinayou · host"])
    expect(first.notice).to_contain_text("Your seat is now played from another tab or device.")
    expect(first.button("Start game")).to_have_count(0)
    first.press("Play here")
    second.sees("Watching")

    second.press("Leave")
    second.go(watch_path).press("Only watch")
    second.sees("Watching")
    second.go(f"/?code={code}").join("Joon")
    second.press("Add Joon as another player")
    expect(first.roster).to_contain_text(["Minayou · host", "Joon"])
    expect(first.go(watch_path).roster).to_contain_text(["Minayou · host", "Joon"])


def test_back_closes_a_dialog_and_then_goes_home_with_the_seat_kept(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.create("Mina", "With a friend")
    sora.join(mina.entry_code())
    minefield = mina.page.get_by_role("grid")
    expect(minefield).to_be_visible()
    mina.page.reload()
    mina.press("Leave")
    mina.page.go_back()
    expect(mina.page.get_by_role("dialog")).to_have_count(0)
    expect(minefield).to_be_visible()

    mina.page.go_back()
    mina.sees("Pull up a chair")
    broker.advance(30)
    mina.touch(offers(mina))
    expect(minefield).to_be_visible()
    assert sora.state()["result"] is None


def test_home_offers_every_seat_that_exists_and_no_other(open_tab, broker):
    mina = open_tab(PHONE)
    for count in range(1, 5):
        mina.create("Mina", "Play alone")
        mina.press("Leave", "Keep for later")
        expect(offers(mina)).to_have_count(count)
    mina.create("Mina", "With a friend")
    Player(broker.url, "sora").join(mina.entry_code())
    mina.page.go_back()
    expect(offers(mina)).to_have_count(5)

    for seconds in (11, 61, 20 * 3600):
        broker.advance(seconds)
    mina.go()
    expect(offers(mina)).to_have_text(["Return as Mina2048"] * 4)
    mina.touch(offers(mina).last)
    expect(mina.page.get_by_role("group", name="Mina's board")).to_be_visible()


def test_what_the_first_release_saved_in_a_browser_still_counts(open_tab, broker):
    host = Player(broker.url, "web-485104ffea20")
    host.create(game="2048", name="Mina")
    host.do("start-game")
    host.wire.close()
    ticket = {
        "seat": {"userId": host.user_id, "name": "Mina", "resumeToken": host.token},
        "entry": {"verb": "create-session", "fields": {"game": "2048"}},
        "sessionId": host.session_id,
        "entryCode": host.code,
        "game": "2048",
    }
    tab = open_tab(PHONE)

    def save(area, name, value):
        record = json.dumps({"format": 1, "value": value})
        tab.page.evaluate(f"record => {area}.setItem('turtleship.{name}', record)", record)

    save("localStorage", "spare-tickets", [ticket | {"savedAt": time.time() * 1000}])
    save("localStorage", "name", "Mina")
    save("localStorage", "best-score", 1140)
    expect(tab.go().field("Your name")).to_have_value("Mina")
    expect(offers(tab)).to_contain_text(["Return as Mina"])
    save("sessionStorage", "ticket", ticket)
    expect(tab.go().page.get_by_role("group", name="Best")).to_contain_text("1140")
    expect(tab.button("Left")).to_be_visible()


@pytest.mark.turtleship(login="friends:open:sesame", jwt_secret=SECRET)
def test_a_signed_in_player_changes_device_and_the_next_user_sees_nothing_of_them(open_tab):
    def sign_in(tab, token, passcode="open:sesame "):
        tab.field("Login").fill("friends ")
        tab.field("Passcode").fill(passcode)
        tab.press("Sign in")
        if token:
            tab.field("Access token").fill(token)
            tab.press("Sign in")

    phone, token = open_tab(PHONE), jwt.encode({"sub": "미나"}, SECRET)
    sign_in(phone, None, "wrong")
    phone.sees("That was not accepted.")
    sign_in(phone, jwt.encode({"sub": "미나", "exp": 1}, SECRET))
    phone.sees("That token has expired.")
    phone.field("Access token").fill(f"Bearer {token} ")
    phone.press("Sign in")
    phone.create("Mina", "Race friends")
    code = phone.entry_code()
    phone.press("Add a bot", "Start game", "Frame inspector")
    frames = phone.page.get_by_role("complementary").text_content()
    assert ("login:friends" in frames, "sesame" in frames, token in frames) == (True, False, False)

    phone.page.reload()
    expect(phone.roster).to_have_count(2)
    phone.page.go_back()
    expect(offers(phone)).to_have_count(1)
    phone.press("Sign out")
    sign_in(phone, jwt.encode({"sub": "joon"}, SECRET))
    expect(phone.field("Your name")).to_be_empty()
    expect(offers(phone)).to_have_count(0)
    phone.join("Joon", code)
    phone.sees("That game has already begun.")
    phone.press("Sign out")
    sign_in(phone, token)
    phone.touch(offers(phone))
    expect(phone.roster).to_contain_text(["Minayou", "Bot 1"])

    laptop = open_tab(path=f"/?code={code}")
    sign_in(laptop, token)
    laptop.join("Mina on the laptop")
    expect(laptop.roster).to_contain_text(["Minayou", "Bot 1"])
    expect(phone.button("Play here")).to_be_visible()
