"""`game.testing`, as a game's author uses it."""

import traceback
from typing import Any

import pytest
from msgspec import Struct

from game import ErrorType, Game, Move, Refusal, RoomOptions, View
from game.testing import Table
from tests.support.plugins import install_games
from tests.support.released_game.higher_lower import HigherLower

BUILT_IN = {"lee-soon-sin": 3, "minesweeper": 2, "minesweeper-solo": 1, "2048": 3}
NAMES = ("ann", "bob", "cho")


def crash(*_):
    return 1 / 0


def broken(**attributes):
    return type("Broken", (HigherLower,), attributes)


def test_a_game_is_played_with_refusals_timers_and_dropped_seats():
    table = Table(HigherLower, "ann", "bob")
    with pytest.raises(Refusal, match="It is ann's turn") as refused:
        table.send("bob", "guess", number=50)
    assert refused.value.error_type is ErrorType.NOT_CURRENT_TURN
    table.advance(29.999)
    assert [table.view(each).is_my_turn for each in ("ann", "bob", None)] == [True, False, False]
    table.drop("ann")
    table.advance(0.001)
    table.resume("ann")
    assert [each.error_type for each in table.messages("bob")] == ["PLAYER_DISCONNECTED", "PLAYER_TIMEOUT"]
    assert table.messages("ann") == []
    final = table.send("bob", "guess", number=table.state.secret)
    assert (final.result.winner_ids, final.board["low"]) == (("bob",), table.state.secret)
    table.advance(86_400)
    assert table.view("bob") == final


def test_a_seat_is_lost_when_the_rooms_grace_is_over():
    table = Table(HigherLower, "ann", "bob", room_options=RoomOptions(grace_seconds=10))
    table.drop("bob")
    table.advance(10)
    assert table.view().result.reason == "insufficient-players"


@pytest.mark.parametrize(
    "hook", ["start", "view", "result", "deadline", "expire", "bot_pause", "bot_move", "drop"]
)
def test_a_crash_in_a_hook_is_raised_with_its_traceback(hook):
    with pytest.raises(ZeroDivisionError) as raised:
        table = Table(broken(**{hook: crash}), "ann", seed=4)
        table.send("ann", "add-bot")
        table.advance(31)
        table.drop("ann")
    report = "".join(traceback.format_exception(raised.value))
    assert "1 / 0" in report
    assert f"`{hook}` failed" in report
    assert "seed=4" in report


def test_a_misspelt_option_game_or_player_is_rejected():
    with pytest.raises(ValueError, match=r"No such option: turn_seconds\. The game has: .*turnSeconds"):
        Table("lee-soon-sin", "ann", options={"turn_seconds": 5})
    with pytest.raises(Refusal, match=r"options\.turnSeconds"):
        Table("lee-soon-sin", "ann", options={"turnSeconds": "five"})
    with pytest.raises(LookupError, match="minesweeper-solo"):
        Table("minesweper", "ann")
    table = Table("2048", "ann")
    for method in (table.view, table.messages, table.drop):
        with pytest.raises(ValueError, match="'anne' is not at this table"):
            method("anne")


def test_a_game_that_fails_to_load_raises_its_own_error(tmp_path, monkeypatch):
    (tmp_path / "half_written.py").write_text("import no_such_dependency\n")
    monkeypatch.syspath_prepend(install_games(tmp_path, {"half-written": "half_written:Game"}))
    with pytest.raises(ModuleNotFoundError, match="no_such_dependency") as raised:
        Table("half-written", "ann")
    assert "half_written.py" in "".join(traceback.format_exception(raised.value))
    with pytest.raises(ValueError, match="'Guess' is not lower-case"):
        Table(broken(moves={"Guess": Move(crash)}), "ann")


class Pile(Game[Any]):
    """Its state's type says too little: a tuple comes back as a list."""

    state_type = Any
    min_players = 1
    moves = {"add": Move(lambda state, *_: (*state, 1))}

    def setup(self, options):
        return []

    def view(self, state, room):
        return View(board=state)


def test_a_state_that_does_not_survive_storage_is_caught():
    with pytest.raises(AssertionError, match=r"(?s)does not survive storage.*\(1,\).*\[1\]"):
        Table(Pile, "ann").play_at_random()


class Number(Struct):
    number: int


def test_random_play_finds_a_crash_from_a_schema_and_from_the_views_choices():
    divide = {"divide": Move(lambda state, room, user_id, body: [1 // body.number], Number)}
    with pytest.raises(ZeroDivisionError):
        Table(type("Divide", (Pile,), {"moves": divide}), "ann").play_at_random()

    class Offered(Pile):
        moves = {"divide": Move(lambda state, room, user_id, body: [1 // (body.number - 5_000)], Number)}

        def view(self, state, room):
            return View(board=None, moves={"ann": {"divide": {"number": [1, 5_000]}}})

    with pytest.raises(ZeroDivisionError):
        Table(Offered, "ann").play_at_random()


def test_random_play_reaches_the_hooks_that_no_move_does():
    for hook in ("drop", "resume", "leave", "say", "join"):
        game = type("Endless", (Pile,), {"moves": {}, "max_players": 9, hook: crash})
        with pytest.raises(ZeroDivisionError):
            for seed in range(5):
                Table(game, *NAMES, room_options=RoomOptions(late_join=True), seed=seed).play_at_random()


@pytest.mark.parametrize(("game", "players"), BUILT_IN.items())
def test_the_built_in_games_survive_random_play_which_a_seed_repeats(game, players):
    def played(seed):
        room = RoomOptions(handover=True, late_join=True, grace_seconds=60)
        table = Table(game, *NAMES[:players], room_options=room, seed=seed)
        if players > 2:
            table.send("ann", "add-bot")
        table.play_at_random(150)
        return table.view()

    finals = [played(seed) for seed in range(4)]
    assert max(final.version for final in finals) > 5
    assert finals[0] == played(0) != finals[1]
