"""Losing the broker or the network, and getting back."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.players import Player
from tests.support.processes import BrokerProcess
from tests.web.network import let_the_seat_drop
from tests.web.tabs import PHONE

OFFLINE = "No connection. Trying again…"
NOT_SENT = "That was not sent. Wait for the connection."


def open_with_clock(open_tab):
    """A phone with a clock that the test can move."""
    tab = open_tab(PHONE, path=None)
    tab.page.clock.install()
    return tab.go()


class TestRestart:
    @pytest.fixture
    def broker(self, tmp_path):
        (tmp_path / "store").mkdir()
        with BrokerProcess("--store", f"sqlite:{tmp_path / 'store/games.db'}", "--error-prefix") as process:
            yield process

    def test_the_page_carries_on_when_the_broker_is_back_even_from_an_older_store(
        self, open_tab, broker, tmp_path
    ):
        mina = open_tab(PHONE)
        mina.create("Mina", "Race friends")
        mina.press("Add a bot")
        expect(mina.roster).to_have_count(2)
        broker.stop()
        shutil.copytree(tmp_path / "store", tmp_path / "backup")
        mina.sees(OFFLINE)
        mina.press("Start game")
        expect(mina.toasts).to_have_text(NOT_SENT)

        broker.start()
        mina.come_back()
        mina.press("Add a bot", "Start game")
        expect(mina.page.get_by_role("group", name="Bot 2's board")).to_be_visible()

        broker.stop()
        shutil.rmtree(tmp_path / "store")
        shutil.copytree(tmp_path / "backup", tmp_path / "store")
        broker.start()
        mina.come_back()
        expect(mina.roster).to_have_count(2)
        mina.press("Start game")
        expect(mina.page.get_by_role("group", name="Bot 1's board")).to_be_visible()


def test_a_dead_connection_is_noticed_at_once_and_its_command_counts_once(open_tab):
    mina = open_with_clock(open_tab)
    mina.create("Mina", "Race friends")
    expect(mina.button("Start game")).to_be_enabled()
    mina.stop_clock()
    mina.network.hold_answers()
    mina.press("Add a bot")
    mina.page.clock.run_for(2500)
    expect(mina.trouble).to_have_text("The connection is slow. Still trying…")
    mina.page.clock.run_for(3000)
    expect(mina.trouble).to_have_text(OFFLINE)
    mina.page.clock.resume()
    mina.come_back()
    expect(mina.button("Start game")).to_be_enabled()
    expect(mina.roster).to_contain_text(["Mina", "Bot 1"])
    assert mina.roster.count() == 2

    mina.stop_clock()
    mina.network.stall()
    mina.page.evaluate("dispatchEvent(new Event('offline'))")
    expect(mina.trouble).to_have_text(OFFLINE)

    mina.press("Start game")
    mina.page.clock.run_for(3900)
    expect(mina.toasts).to_have_text(NOT_SENT)
    mina.page.clock.run_for(200)
    expect(mina.toasts).to_be_empty()


def test_a_skipped_turn_is_explained_and_leaving_during_a_cut_arrives(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.create_coin_table("Mina")
    sora.join(mina.entry_code())
    mina.press("Start game", "Take the next place")
    expect(mina.button("Start without waiting")).to_be_enabled()
    sora.do("register-order")
    mina.press("Start playing")
    expect(mina.headline).to_have_text("Your turn")
    mina.page.reload()
    expect(mina.headline).to_have_text("Your turn")

    mina.network.stall()
    mina.press("Skip")
    mina.network.break_connections()
    let_the_seat_drop(broker, sora)
    mina.come_back()
    expect(mina.toasts).to_contain_text("Your turn was skipped while you were away.")
    expect(mina.toasts).not_to_contain_text("not your turn")

    mina.network.cut()
    mina.press("Leave", "Leave")
    mina.sees("You will leave the game as soon as the connection is back.")
    mina.page.goto("about:blank")
    mina.network.break_connections()
    mina.network.restore()
    mina.go()
    sora.until(lambda state: state.get("formerMembers"))
    expect(mina.page.get_by_role("button", name="Return as")).to_have_count(0)


def test_a_duel_waits_a_minute_and_its_loser_sees_what_happened(open_tab, broker):
    mina, joon, watcher = open_tab(PHONE), open_tab(PHONE), Player(broker.url)
    mina.create("Mina", "With a friend")
    watcher.watch(mina.watch_path().partition("=")[2])
    joon.join("Joon", mina.entry_code())
    expect(mina.page.get_by_role("grid")).to_be_visible()
    mina.network.cut()
    let_the_seat_drop(broker, watcher)
    expect(joon.page.locator(".countdown")).to_contain_text(re.compile(r"Mina has \d:\d\d to come back"))
    broker.advance(60)
    expect(joon.result).to_contain_text("You win!")
    joon.page.evaluate("dispatchEvent(new Event('offline'))")  # the end of a duel closes its connections
    assert joon.trouble.text_content() == ""
    joon.press("Play again")
    joon.entry_code()

    mina.come_back()
    for _ in ("after the cut", "after a reload"):
        expect(mina.notice).to_have_text("You were away for too long, and lost your seat.")
        expect(mina.result).to_contain_text("You lose")
        expect(mina.page.get_by_role("grid")).to_be_visible()
        mina.page.reload()
    mina.press("Play again")
    expect(joon.headline).to_contain_text("The first cell is safe")
