from random import Random
from types import SimpleNamespace

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from game.rules.contract import NoFields, Room
from game.rules.minesweeper.duel import Duel
from game.rules.minesweeper.field import EASY
from game.rules.minesweeper.match import Match, Target
from game.rules.minesweeper.solver import safe_cell
from game.wire.dto import MemberDto, Result
from tests.game.rules.minefields import cells_marked, drawn, open_cells, touching, unfinished_fields

DUEL = Duel()


def room(now=1_000, seed=0):
    members = tuple(MemberDto(name, name, None, connected=True, bot=False) for name in ("ann", "bob"))
    return Room(members, "ann", now, Random(seed))


def started(field=None):
    match = DUEL.start(DUEL.setup(NoFields()), room())
    return replace(match, field=field or match.field)


def play(match, player, verb, x, y, **when):
    move = DUEL.moves[verb]
    return move.rule(match, room(**when), player, move.body(x, y))


def bot_move(match, seed=0):
    verb, at = DUEL.bot_move(SimpleNamespace(board=DUEL.view(match, room()).board), "bob", Random(seed))
    return verb, at.x, at.y


def test_the_timer_runs_from_the_start_and_stops_at_the_end():
    assert DUEL.view(DUEL.setup(NoFields()), room(now=9_000)).board.elapsed_ms == 0
    match = started(drawn("*.."))
    assert DUEL.view(match, room(now=3_500)).board.elapsed_ms == 2_500
    lost = play(match, "ann", "open", 0, 0, now=4_000)
    assert DUEL.view(lost, room(now=99_000)).board.elapsed_ms == 3_000


def test_a_chord_can_win_or_lose_the_duel():
    match = play(started(drawn("*..")), "ann", "open", 1, 0)
    assert play(play(match, "ann", "flag", 0, 0), "bob", "chord", 1, 0).result == Result(
        "cleared", ("bob",), ("ann",)
    )
    assert play(play(match, "ann", "flag", 2, 0), "bob", "chord", 1, 0).result == Result(
        "mine", ("ann",), ("bob",)
    )


def test_the_last_board_shows_the_mine_that_a_chord_set_off_and_the_wrong_flag():
    match = play(started(drawn("*...", "....", "....")), "ann", "open", 1, 1)
    match = play(match, "ann", "flag", 2, 2)  # in the way of the flood that the chord starts
    board = DUEL.view(match, room()).board
    assert (board.exploded, board.wrong_flags) == (None, ())
    board = DUEL.view(play(match, "bob", "chord", 1, 1), room()).board
    assert (board.exploded, board.wrong_flags) == (Target(0, 0), (Target(2, 2),))
    assert board.rows == ("*100", "1100", "00F0")


def test_any_ending_shows_the_wrong_flags_and_only_those():
    match = play(play(started(drawn("*.*.")), "ann", "flag", 0, 0), "ann", "flag", 1, 0)
    for ended, exploded in [
        (play(match, "bob", "open", 2, 0), Target(2, 0)),
        (DUEL.leave(match, room(), "bob"), None),
    ]:
        board = DUEL.view(ended, room()).board
        assert (board.exploded, board.wrong_flags) == (exploded, (Target(1, 0),))


def test_a_stored_match_comes_back_the_same():
    match = play(play(started(), "ann", "flag", 8, 8), "bob", "open", 0, 0)
    assert msgspec.json.decode(msgspec.json.encode(match), type=Match) == match


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(unfinished_fields(EASY), st.integers())
def test_two_boards_that_look_the_same_give_the_same_view_and_the_same_bot_move(field, seed):
    shown = open_cells(field.rows)
    inland = {cell for cell in cells_marked(field.rows, "#F") if not any(touching(cell, n) for n in shown)}
    moved = Random(seed).sample(sorted(inland), len(field.mines & inland))
    one, other = started(field), started(replace(field, mines=(field.mines - inland).union(moved)))
    assert DUEL.view(one, room()) == DUEL.view(other, room())
    assert bot_move(one, seed) == bot_move(other, seed)


def test_the_bot_never_opens_a_mine_while_a_safe_cell_can_be_proved_and_clears_most_boards():
    reasons = []
    for seed in range(30):
        match = started()
        while not match.result:
            provable = safe_cell(match.field.rows, EASY.mines)
            match = play(match, "bob", *bot_move(match, seed), seed=seed + 100)
            assert not (provable and match.field.is_lost)
        reasons.append(match.result.reason)
    assert reasons.count("cleared") >= 24


def test_the_bot_takes_a_misleading_flag_off_and_opens_the_cell():
    match = play(play(started(drawn(".*.")), "ann", "open", 0, 0), "ann", "flag", 2, 0)
    assert bot_move(match) == ("flag", 2, 0)
    assert bot_move(play(match, "bob", "flag", 2, 0)) == ("open", 2, 0)
