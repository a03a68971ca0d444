"""A room through an evening: open rooms, latecomers, chat, a new host, and playing again."""

import pytest
from playwright.sync_api import expect

from tests.support.players import Player, seat_table
from tests.web.network import let_the_seat_drop
from tests.web.tabs import PHONE


@pytest.mark.turtleship(no_relay=True)
def test_an_evening(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.page.get_by_label("List my room").check()
    mina.create_coin_table("Mina")
    code = mina.entry_code()
    sora.join(code)
    screen = open_tab()
    screen.field("Entry code").fill(code)
    screen.press("Watch")
    mina.press("Add a bot", "Add a bot", "Options for Bot 2", "Remove from the game", "Start game")
    expect(screen.roster).to_contain_text(["Mina", "Sora", "Bot 1"])

    joon = open_tab(PHONE)
    joon.field("Your name").fill("Joon")
    joon.touch(joon.page.get_by_role("region", name="Open rooms").get_by_role("button", name="Mina's room"))
    joon.field("Message").fill("<b>늦어서\t미안</b>")
    joon.press("Say")
    for tab in (mina, joon, screen):
        expect(tab.page.get_by_role("log")).to_have_text("Joon <b>늦어서 미안</b>")

    mina.press("Options for Sora", "Remove from the game")
    expect(joon.toasts).to_contain_text("Sora was removed.")
    joon.network.cut()
    mina.press("End game", "End game", "Play again")
    expect(mina.headline).to_have_text("Still to come: Joon")
    expect(screen.roster).to_contain_text(["Mina", "Bot", "Joonstill to come"])
    assert mina.entry_code() == screen.entry_code() != code

    joon.network.restore()
    joon.page.reload()
    expect(joon.result).to_contain_text("The next game is open.")
    expect(joon.page.get_by_role("log")).to_have_text("Joon <b>늦어서 미안</b>")
    joon.press("Play again")
    mina.press("Options for Joon", "Make host")
    expect(joon.toasts).to_contain_text("You are the host now.")
    joon.press("Leave", "Leave")
    expect(mina.button("Start game")).to_be_visible()


def test_a_removed_player_is_told_and_namesakes_are_told_apart(open_tab, broker):
    names = ["Kim Minsu", "Kim Jisoo", "김민수", "김지수", "Ben"]
    (host,) = seat_table(broker.url, "a")
    guests = [Player(broker.url, f"guest{number}") for number in range(len(names))]
    for guest, name in zip(guests, names, strict=True):
        guest.join(host.code, name=name)
    ben = open_tab(PHONE)
    ben.join("ben", host.code)
    expect(ben.roster.locator(".avatar")).to_have_text(["A", "KM", "KJ", "민수", "지수", "B1", "b2"])
    expect(ben.roster.locator("bdi")).to_contain_text(["Ben (1)", "ben (2)"])

    host.do("kick", targetId=host.state()["members"][-1]["userId"])
    expect(ben.notice).to_have_text("The host removed you from this game.")
    ben.page.reload()
    expect(ben.notice).to_have_text("The host removed you from this game.")


def test_play_again_still_works_when_the_broker_has_forgotten_the_last_game(open_tab, broker):
    mina = open_tab(PHONE)
    mina.create_coin_table("Mina", "Sing a song")
    sora = Player(broker.url, "sora")
    sora.join(mina.entry_code())
    mina.press("Add a bot", "Start game", "End game", "End game")
    expect(mina.result).to_be_visible()
    broker.advance(700)
    mina.press("Play again")
    expect(mina.toasts).to_contain_text("This is a new room. Give the others its code.")
    expect(mina.roster).to_contain_text(["Mina", "Bot 1"])
    assert sora.join(mina.entry_code())["board"]["forfeit"] == "Sing a song"


def test_a_game_alone_begins_at_once_and_has_no_party_wording(open_tab):
    mina = open_tab(PHONE)
    mina.create("Mina", "Easy")
    cell = mina.page.get_by_role("gridcell", name="Column 5, row 5")
    mina.touch(cell)
    expect(cell).not_to_have_attribute("data-mark", "#")
    text = mina.page.locator("body").inner_text()
    assert [word for word in ("host", "Players", "Chat", "everyone", "Waiting") if word in text] == []
    mina.press("New game", "New game")
    expect(cell).to_have_attribute("data-mark", "#")


def test_a_room_with_no_other_person_is_kept_for_a_day_and_its_watchers_stay(open_tab, broker):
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
