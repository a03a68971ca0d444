"""A room through an evening: one code, the host's controls, chat, and a game alone."""

import pytest
from playwright.sync_api import expect

from tests.support.players import Player, seat_table
from tests.web.network import let_the_seat_drop
from tests.web.tabs import PHONE


def choose_game(host, title):
    host.press("Another game")
    host.touch(host.page.get_by_role("dialog").get_by_role("button", name=title))


@pytest.mark.turtleship(no_relay=True)
def test_an_evening_of_three_games_on_one_code(open_tab):
    mina, joon, screen = open_tab(PHONE), open_tab(PHONE), open_tab()
    mina.create_coin_table("Mina", "Sing a song")
    code = mina.entry_code()
    screen.field("Entry code").fill(code)
    screen.press("Watch")
    mina.say("<b>어서\t와</b>")
    mina.press("Lock the room")
    mina.sees("The room is locked.")
    joon.join("Joon", code)
    joon.sees("That room is locked.")
    mina.press("Unlock the room")
    expect(mina.field("Link to join")).to_be_visible()
    joon.press("Join")
    rules = joon.page.get_by_role("region", name="How to play")
    expect(rules.locator("ol > li")).to_have_count(3)
    expect(rules).to_contain_text("Sing a song")
    expect(joon.chat).to_have_text(["Mina <b>어서 와</b>"])

    mina.press("Change options")
    expect(mina.field("Forfeit")).to_have_value("Sing a song")
    mina.field("Forfeit").fill("Dance")
    mina.press("Save")
    expect(rules).to_contain_text("Dance")
    mina.press("Start game", "End game", "End game")

    # A guest who asks first does not become the host.
    joon.press("Play again")
    expect(joon.headline).to_have_text("Still to come: Mina")
    joon.network.cut()
    mina.press("Play again")
    expect(mina.button("Start game")).to_be_visible()
    mina.say("Still there?")
    expect(mina.chat).to_have_count(2)
    joon.come_back()
    expect(joon.chat).to_contain_text(["어서 와", "Still there?"])

    choose_game(mina, "duel")
    expect(screen.page.get_by_role("grid")).to_be_visible()
    expect(joon.page.get_by_role("grid")).to_be_visible()
    joon.press("Leave", "Leave")
    expect(mina.result).to_contain_text("You win!")

    choose_game(mina, "2048")
    standings = mina.page.locator(".side").get_by_role("region", name="Standings")
    expect(standings.locator("bdi")).to_have_text(["Mina", "Joon"])
    joon.go(f"/?code={code}").press("Join")
    expect(mina.roster.locator("bdi")).to_have_text(["Mina", "Joon"])
    expect(joon.chat).to_have_count(2)
    mina.press("Start game")
    for tab in (joon, screen):
        expect(tab.page.get_by_role("group", name="Joon's board")).to_be_visible()
    assert mina.entry_code() == code


def test_the_old_link_leads_a_player_who_missed_games_to_the_present_one(open_tab, broker):
    (host,) = seat_table(broker.url, "sora", roomOptions={"keepSeconds": 3600})
    link = f"/?code={host.code}"
    mina = open_tab(PHONE, link)
    mina.join("Mina")
    expect(mina.roster).to_have_count(2)
    mina.page.go_back()
    for game in ("minesweeper", "2048"):
        host.do("delete")
        host.watch(host.do("rematch", game=game)["sessionId"])
    mina.press("Join")
    expect(mina.page.get_by_role("heading", level=1)).to_have_text("2048")
    expect(mina.roster).to_contain_text(["Sora", "Minayou"])


def coin_game_with_sora(mina, broker):
    """Sora has the first turn."""
    sora = Player(broker.url, "sora")
    mina.create_coin_table("Mina")
    sora.join(mina.entry_code())
    mina.press("Start game")
    sora.until(lambda state: state["gameState"] == "ORDER_REGISTER")
    sora.do("register-order")
    mina.press("Take the next place", "Start playing")
    expect(mina.headline).to_have_text("Sora's turn")
    return sora


def test_the_host_pauses_lets_a_bot_stand_in_and_is_asked_before_a_removal_ends_the_game(open_tab, broker):
    mina = open_tab(PHONE)
    sora = coin_game_with_sora(mina, broker)
    mina.press("Pause")
    expect(mina.headline).to_have_text("Paused")
    assert sora.refused("skip-turn") == "WRONG_GAME_STATE"
    mina.press("Resume")
    expect(mina.headline).to_have_text("Sora's turn")

    watcher = Player(broker.url).watch(sora.session_id)
    sora.wire.close()
    let_the_seat_drop(broker, watcher)
    mina.press("Options for Sora", "Let a bot play for them")
    expect(mina.roster.last).to_contain_text("Soraa bot is playing")
    back = Player(broker.url, "sora")
    back.resume(sora.token)
    expect(mina.roster.last).not_to_contain_text("bot")

    mina.press("Options for Sora", "Remove and keep out")
    mina.sees("Without Sora, too few players are left, and the game ends.")
    assert watcher.state()["result"] is None
    mina.press("Remove from the game")
    expect(mina.result).to_be_visible()
    assert Player(broker.url, "sora").join(sora.code)["reason"] == "kicked"


def test_a_phone_that_is_scrolled_to_the_chat_is_called_for_its_turn_and_a_forfeit(open_tab, broker):
    mina = open_tab(PHONE)
    sora = coin_game_with_sora(mina, broker)

    def scroll_to_the_chat():
        mina.page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(mina.page.locator(".stage")).not_to_be_in_viewport(ratio=0.8)

    mina.field("Message").fill("half a sente")
    scroll_to_the_chat()
    sora.do("skip-turn")
    mina.press("Your turn", "Skip")
    expect(mina.field("Message")).to_have_value("half a sente")

    expect(mina.headline).to_have_text("Sora's turn")
    scroll_to_the_chat()
    for coin in ("first", "second"):
        sora.do("coin", coinType=coin, state="head")
    expect(mina.page.locator(".verdict")).to_be_in_viewport(ratio=0.9)


def test_a_removed_player_is_told_and_names_are_told_apart(open_tab, broker):
    names = ["Kim Minsu", "Kim Jisoo", "김민수", "박민수", "민지", "Minho", "Mina", "Ben"]
    (host,) = seat_table(broker.url, "a")
    guests = [Player(broker.url, f"guest{number}") for number in range(len(names))]
    for guest, name in zip(guests, names, strict=True):
        guest.join(host.code, name=name)
    ben = open_tab(PHONE)
    ben.join("ben", host.code)
    initials = ["A", "KM", "KJ", "김민", "박민", "민지", "Mh", "Ma", "B1", "b2"]
    expect(ben.roster.locator(".avatar")).to_have_text(initials)
    expect(ben.roster.locator("bdi")).to_contain_text(["Ben (1)", "ben (2)"])
    guests[-1].do("leave")
    expect(ben.roster.locator("bdi").last).to_have_text("ben")

    host.do("kick", targetId=host.state()["members"][-1]["userId"])
    ben.sees("The host removed you from that room.")
    ben.page.reload()
    ben.join("ben", host.code)
    ben.sees("The host removed you from that room.")


def test_the_wait_for_a_quick_match_invites_nobody(open_tab, broker):
    mina = open_tab(PHONE)
    mina.create("Mina", "Quick match")
    expect(mina.headline).to_have_text("Looking for an opponent…")
    expect(mina.page.get_by_role("img", name="QR code")).to_have_count(0)
    expect(mina.page.get_by_role("button", name="Invite")).to_have_count(0)
    mina.press("Cancel", "Quick match")
    expect(mina.headline).to_have_text("Looking for an opponent…")
    state = Player(broker.url, "sora").enter("quick-match", game="minesweeper")
    assert [member["name"] for member in state["members"]] == ["Mina", "Sora"]
    expect(mina.page.get_by_role("grid")).to_be_visible()


def test_a_game_alone_has_no_party_wording_and_is_kept_for_a_month_with_its_clock_stopped(open_tab, broker):
    mina, watcher = open_tab(PHONE), Player(broker.url)
    mina.create("Mina", "Hard")
    cell = mina.page.get_by_role("gridcell", name="Column 5, row 5")
    mina.touch(cell)
    expect(cell).not_to_have_attribute("data-mark", "#")
    text = mina.page.locator("body").inner_text()
    assert [word for word in ("host", "Players", "Chat", "everyone", "Waiting") if word in text] == []

    def keep_for(days):
        session_id = [frame for frame in mina.sent if "/app/session/" in frame][-1].split("/")[3]
        watcher.watch(session_id)
        mina.press("Leave", "Keep for later")
        watcher.until(lambda state: state.get("paused"))
        let_the_seat_drop(broker, watcher)
        for _ in range(days):
            broker.advance(24 * 3600)
        mina.go()

    keep_for(29)
    mina.touch(mina.page.get_by_role("button", name="Return as"))
    state = watcher.until(lambda state: state["players"] and not state.get("paused"))
    assert state["board"]["elapsedMs"] < 3600 * 1000
    mina.press("New game", "New game")
    expect(cell).to_have_attribute("data-mark", "#")
    keep_for(31)
    mina.sees("The game of Minesweeper that you kept is no longer on the server.")


def test_a_game_that_is_kept_in_a_dead_spot_has_its_clock_stopped_when_the_link_is_back(open_tab, broker):
    mina, watcher = open_tab(PHONE), Player(broker.url)
    mina.create("Mina", "Easy")
    expect(mina.page.get_by_role("grid")).to_be_visible()
    ticket = mina.page.evaluate("JSON.parse(sessionStorage.getItem('turtleship.ticket@/')).value")
    watcher.watch(ticket["sessionId"])
    mina.network.cut()
    mina.press("Leave", "Keep for later")
    mina.come_back()
    watcher.until(lambda state: state.get("paused"))
    mina.touch(mina.page.get_by_role("button", name="Return as"))
    watcher.until(lambda state: not state.get("paused"))


@pytest.mark.turtleship(max_kept_sessions=1)
def test_a_game_still_opens_when_the_broker_will_keep_no_more(open_tab, monkeypatch):
    monkeypatch.setattr("game.service.requests.Caller.quota", "kept:one-address")  # loopback has none
    mina = open_tab(PHONE)
    for promise in ("within 30 days", "within a day"):
        mina.create("Mina", "Play alone")
        expect(mina.page.get_by_role("group", name="Mina's board")).to_be_visible()
        mina.press("Leave")
        mina.sees(promise)
        mina.press("Keep for later")


def test_a_room_with_no_other_person_is_kept_and_its_watchers_stay(open_tab, broker):
    mina, watcher = open_tab(PHONE), Player(broker.url)
    mina.create("Mina", "With a friend")
    watcher.watch(mina.watch_path().partition("=")[2])

    def go_away_for_an_hour():
        mina.page.goto("about:blank")
        let_the_seat_drop(broker, watcher)
        broker.advance(3600)
        mina.go()

    go_away_for_an_hour()
    mina.press("Add a bot")
    expect(mina.page.get_by_role("grid")).to_be_visible()
    go_away_for_an_hour()
    expect(mina.roster).to_contain_text(["Minayou", "Bot 1"])
    state = watcher.state()
    assert (state["gameState"], state["result"]) == ("GAME_PLAYING", None)
