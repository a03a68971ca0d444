"""`minesweeper-solo`, over the wire."""

from random import Random

import pytest

from game.rules.minesweeper import field
from tests.game.rules.minefields import cells_marked
from tests.game.served.tables import outcome
from tests.support.players import Player

SEED = 7


@pytest.fixture
def known_mines(monkeypatch):
    """The mines that the console's `--seed 7` deals on easy, for a first open at the corner."""
    mines = field.deal(field.EASY, (0, 0), Random(SEED))
    monkeypatch.setattr(field.Minefield.open, "__defaults__", (lambda *_: mines,))
    return mines


def solo(url, **options):
    ann = Player(url)
    return ann, ann.create(game="minesweeper-solo", options=options)


@pytest.mark.parametrize(
    ("options", "level", "side", "mines"),
    [
        ({}, "easy", 9, 10),
        ({"difficulty": "Normal"}, "normal", 15, 40),
        ({"difficulty": "hard"}, "hard", 20, 80),
    ],
)
def test_it_starts_at_once_at_the_chosen_level_and_the_first_open_is_clear(url, options, level, side, mines):
    ann, state = solo(url, **options)
    board = state["board"]
    assert (state["gameState"], state["isMyTurn"]) == ("GAME_PLAYING", True)
    assert (board["difficulty"], board["mines"], board["rows"]) == (level, mines, ["#" * side] * side)
    assert ann.do("open", x=side - 1, y=side - 1)["board"]["rows"][-1][-1] == "0"


def test_it_has_three_levels_one_seat_and_no_bots(url):
    assert "easy, hard, normal" in solo(url, difficulty="expert")[1]["message"]
    ann, _ = solo(url)
    assert Player(url, "bob").join(ann.code)["errorType"] == "GAME_IN_PROGRESS"
    assert ann.refused("add-bot") == "INVALID_MESSAGE_TYPE"


def test_opening_every_safe_cell_wins(url, advance, known_mines):
    ann, state = solo(url)
    advance(42)
    while not state["result"]:
        x, y = min(cells_marked(state["board"]["rows"], "#") - known_mines)
        state = ann.do("open", x=x, y=y)
    assert (outcome(state), state["board"]["elapsedMs"]) == (("cleared", ["ann"], []), 42_000)


def test_a_mine_loses_and_every_mine_is_shown(url, known_mines):
    ann, _ = solo(url)
    ann.do("open", x=0, y=0)
    x, y = min(known_mines)
    state = ann.do("open", x=x, y=y)
    assert (outcome(state), state["board"]["exploded"]) == (("mine", [], ["ann"]), {"x": x, "y": y})
    assert cells_marked(state["board"]["rows"], "*") == known_mines


def test_the_game_waits_for_a_dropped_player_who_may_then_end_it(url, advance):
    ann, _ = solo(url)
    rows = ann.do("open", x=4, y=4)["board"]["rows"]
    watcher = Player(url).watch(ann.session_id)
    ann.wire.cut()
    watcher.next_step()
    advance(300)
    back = Player(url)
    assert back.resume(ann.token)["board"]["rows"] == rows
    assert outcome(back.do("delete")) == ("deleted", [], [])
