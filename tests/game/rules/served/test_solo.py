"""`minesweeper-solo`."""

import pytest

from game import Result
from game.testing import Table
from tests.game.rules.minefields import cells_marked
from tests.game.rules.served.tables import outcome
from tests.support.players import Player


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


def opened():
    table = Table("minesweeper-solo", "ann")
    return table, table.send("ann", "open", x=0, y=0), table.state.field.mines


def test_opening_every_safe_cell_wins():
    table, view, mines = opened()
    table.advance(42)
    while not view.result:
        x, y = min(cells_marked(view.board["rows"], "#") - mines)
        view = table.send("ann", "open", x=x, y=y)
    assert (view.result, view.board["elapsedMs"]) == (Result("cleared", ("ann",), ()), 42_000)


def test_a_mine_loses_and_every_mine_is_shown():
    table, _, mines = opened()
    x, y = min(mines)
    view = table.send("ann", "open", x=x, y=y)
    assert (view.result, view.board["exploded"]) == (Result("mine", (), ("ann",)), {"x": x, "y": y})
    assert cells_marked(view.board["rows"], "*") == mines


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
