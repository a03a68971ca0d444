"""An author's own game, with a page open while `--reload` restarts the broker."""

import pytest
from playwright.sync_api import expect

from tests.support.players import seat_table
from tests.support.processes import BrokerProcess
from tests.web.tabs import PHONE

SOURCE = """
from pathlib import Path

from msgspec import Struct

from game import Announcement, Game, Move, Result, View


class Count(Struct, frozen=True):
    total: int = 0


def add(amount):
    return Move(lambda state, room, user_id, body: Count(state.total + amount))


class Counter(Game[Count]):
    state_type = Count
    min_players, max_players = 2, 4
    moves = {"one": add(1)}

    def setup(self, options):
        return Count()

    def view(self, state, room):
        return View(board={"note": f"Counted {state.total}"})

    def result(self, state, room):
        return Result("done") if state.total > 10 else None

    def say(self, state, room, user_id, text):
        return Announcement("chat", {"text": text}, to=[user_id])


class Drawn(Counter):
    screen = Path(__file__).with_name("screen")
"""

SCREEN = """
import { label } from "./label.js";

export default (root) => ({ draw: ({ board }) => root.replaceChildren(`${label}: ${board.note}`) });
"""


@pytest.fixture
def broker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "counter.py").write_text(SOURCE)
    (tmp_path / "screen").mkdir()
    (tmp_path / "screen/screen.js").write_text(SCREEN)
    (tmp_path / "screen/label.js").write_text('export const label = "First draft";')
    games = "--game", "counter:Counter", "--game", "counter:Drawn"
    process = BrokerProcess(*games, "--reload", "--store", "sqlite:store").start()
    yield process
    process.stop()


def test_a_page_carries_on_with_the_new_moves_and_its_private_chat(open_tab, broker, tmp_path):
    (host,) = seat_table(broker.url, "sora", game="counter")
    mina = open_tab(PHONE)
    mina.join("Mina", host.code)
    expect(mina.roster).to_have_count(2)
    mina.say("Hello")
    expect(mina.chat).to_have_count(1)
    host.do("start-game")
    mina.press("One")
    mina.sees("Counted 1")
    mina.say("A note to myself")
    expect(mina.chat).to_have_text(["Mina Hello", "private Mina A note to myself"])

    mina.network.has_failed = True
    (tmp_path / "counter.py").write_text(SOURCE.replace('"one": add(1)', '"one": add(1), "ten": add(10)'))
    mina.press("Ten")
    mina.sees("Counted 11")
    mina.page.reload()
    expect(mina.result).to_be_visible()
    expect(mina.chat).to_have_text(["Mina Hello", "private Mina A note to myself"])


def test_a_page_follows_an_edit_to_any_file_of_the_games_screen(open_tab, broker, tmp_path):
    (host,) = seat_table(broker.url, "sora", game="drawn")
    mina = open_tab(PHONE)
    mina.join("Mina", host.code)
    expect(mina.roster).to_have_count(2)
    host.do("start-game")
    host.do("one")
    mina.sees("First draft: Counted 1")

    mina.network.has_failed = True
    (tmp_path / "screen/label.js").write_text('export const label = "Second draft";')
    mina.sees("Second draft: Counted 1")
    expect(mina.roster.last).to_contain_text("Minayou")
