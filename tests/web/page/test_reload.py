"""An author's own game, with a page open while `--reload` restarts the broker."""

import pytest
from playwright.sync_api import expect

from tests.support.players import seat_table
from tests.support.processes import BrokerProcess
from tests.web.tabs import PHONE

SOURCE = """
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
"""


@pytest.fixture
def broker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "counter.py").write_text(SOURCE)
    process = BrokerProcess("--game", "counter:Counter", "--reload", "--store", "sqlite:store").start()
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
    mina.page.goto("about:blank")
