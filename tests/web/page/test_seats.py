"""One person, one seat: links, other tabs, Back, saved seats and signing in."""

import json
import time

import jwt
import pytest
from playwright.sync_api import expect

from tests.support.players import Player, seat_table
from tests.web.tabs import PHONE

SECRET = "a secret that is long enough for HS256"


def offers(tab):
    return tab.page.get_by_role("button", name="Return as")


def save(tab, area, name, value):
    record = json.dumps({"format": 1, "value": value})
    tab.page.evaluate(f"record => {area}.setItem('turtleship.{name}', record)", record)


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


@pytest.mark.parametrize("way_out", ["Cancel", "Back", "Leave"])
def test_joining_again_on_a_slow_or_cut_link_gives_one_seat(open_tab, broker, way_out):
    (host,) = seat_table(broker.url, "sora", roomOptions={"listed": True})
    mina = open_tab(PHONE, f"/?code={host.code}")
    mina.sees("Sora's room")  # so it is online
    expect(mina.page.locator(".game-card").first).to_be_visible()
    if way_out == "Leave":
        mina.join("Mina")
        expect(mina.roster).to_have_count(2)
        mina.network.cut()
        mina.press("Leave", "Leave")
        mina.field("Entry code").fill(host.code)
    else:
        mina.network.hold_answers()
        mina.join("Mina")
        host.until(lambda state: len(state["members"]) == 2)
        mina.press("Cancel") if way_out == "Cancel" else mina.page.go_back()
        expect(mina.field("Entry code")).to_have_value(host.code)
    mina.press("Join")
    mina.network.delay = 0.02
    mina.come_back()

    expect(mina.roster.locator("bdi")).to_have_text(["Sora", "Mina"])
    host.do("start-game")
    mina.press("Take the next place")
    state = host.until(lambda state: state["gameState"] == "ORDER_REGISTER" and state["players"])
    assert [member["name"] for member in state["members"]] == ["Sora", "Mina"]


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
    mina.press("Show all 5")
    expect(offers(mina)).to_have_count(5)

    for seconds in (11, 61, 20 * 3600):
        broker.advance(seconds)
    mina.go()
    mina.press("Show all 5")
    expect(offers(mina)).to_contain_text(["Game over", *["Return as Mina2048"] * 4])
    for seconds in (20 * 3600, 60):
        broker.advance(seconds)
    expect(offers(mina.go())).to_have_text(["Return as Mina2048"] * 4)
    mina.touch(offers(mina).last)
    expect(mina.page.get_by_role("group", name="Mina's board")).to_be_visible()


@pytest.mark.parametrize("release", ["first", "second"])
def test_what_a_release_saved_in_a_browser_still_counts(open_tab, broker, release):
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
    if release == "second":
        ticket["alone"] = {"bots": 0}
        ticket["entry"]["fields"]["roomOptions"] = {"aloneGraceSeconds": 86400, "dropDelaySeconds": 10}
    tab = open_tab(PHONE)
    tab.page.evaluate("localStorage.clear()")
    save(tab, "localStorage", "spare-tickets", [ticket | {"savedAt": time.time() * 1000}])
    save(tab, "localStorage", "name", "Mina")
    save(tab, "localStorage", "best-score", 1140)
    expect(tab.go().field("Your name")).to_have_value("Mina")
    expect(offers(tab)).to_contain_text(["Return as Mina"])
    tab.page.evaluate("sessionStorage.clear()")
    save(tab, "sessionStorage", "ticket", ticket)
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
    phone.page.keyboard.insert_text(f"Bearer {token} ")  # pasted over the refused one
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
    other_tab = open_tab(PHONE, beside=phone)
    sign_in(other_tab, token)
    other_tab.press("Sign out")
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
    phone.network.cut()
    laptop.join("Mina on the laptop")
    expect(laptop.roster).to_contain_text(["Minayou", "Bot 1"])
    phone.come_back()
    for _ in ("after the cut", "after a reload"):
        expect(phone.button("Play here")).to_be_visible()
        phone.page.reload()
    expect(laptop.notice).to_have_count(0)
    for here, there in ((phone, laptop), (laptop, phone)):
        here.press("Play here")
        expect(there.button("Play here")).to_be_visible()
        expect(here.roster).to_contain_text(["Minayou", "Bot 1"])


@pytest.mark.turtleship(jwt_secret=SECRET)
def test_when_a_token_expires_the_page_asks_for_another_and_keeps_the_seat(open_tab):
    def sign_in():
        tab.field("Access token").fill(jwt.encode({"sub": "mina"}, SECRET))
        tab.press("Sign in")

    tab = open_tab(PHONE)
    sign_in()
    tab.create("Mina", "Race friends")
    code = tab.entry_code()
    dying = {"Authorization": jwt.encode({"sub": "mina", "exp": int(time.time()) + 2}, SECRET)}
    save(tab, "sessionStorage", "credentials@/", dying)
    tab.page.reload()
    tab.sees("That token has expired.")
    tab.sees("Your seat is waiting for you.")
    sign_in()
    tab.press("Add a bot")
    expect(tab.roster).to_contain_text(["Minayou", "Bot 1"])
    assert tab.entry_code() == code
