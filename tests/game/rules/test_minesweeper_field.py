from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.rules.minesweeper.field import DIFFICULTIES, EASY, Minefield, marked_cells
from game.wire.errors import ErrorType, Refusal
from tests.game.rules.minefields import NO_LUCK, cells_marked, drawn, open_cells, touching, unfinished_fields

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)

WALLED = drawn(
    "..*..",
    "..*..",
    "..*..",
)


def reason_of(move, *arguments):
    with pytest.raises(Refusal) as refused:
        move(*arguments)
    assert refused.value.error_type is ErrorType.INVALID_MOVE
    return refused.value.reason


@pytest.mark.parametrize(("name", "side", "mines"), [("easy", 9, 10), ("normal", 15, 40), ("hard", 20, 80)])
def test_each_difficulty_has_its_size_mines_and_flags(name, side, mines):
    field = Minefield.closed(DIFFICULTIES[name])
    assert field.rows == ("#" * side,) * side
    assert field.flags_left == mines
    assert len(field.open(0, 0, Random(1)).mines) == mines


def test_mines_fall_anywhere_and_repeat_with_the_seed():
    deals = [Minefield.closed(EASY).open(0, 0, Random(seed)).mines for seed in range(100)]
    assert len(set(deals)) == 100
    assert len(frozenset.union(*deals)) == 81 - 4
    assert Minefield.closed(EASY).open(0, 0, Random(7)).mines == deals[7]


@quick
@given(st.sampled_from(list(DIFFICULTIES.values())), st.integers(0, 8), st.integers(0, 8), st.integers())
def test_the_first_open_is_safe_and_opens_a_region(difficulty, x, y, seed):
    field = Minefield.closed(difficulty).open(x, y, Random(seed))
    assert not field.is_lost
    assert field.rows[y][x] == "0"


@quick
@given(unfinished_fields(EASY))
def test_counts_match_the_mines(field):
    for cell, mark in marked_cells(field.rows):
        if mark.isdigit():
            assert cell not in field.mines
            assert int(mark) == sum(touching(cell, mine) for mine in field.mines)


@quick
@given(unfinished_fields(EASY), st.data())
def test_a_flood_opens_exactly_the_connected_empty_region_and_its_border(field, data):
    cells = {cell for cell, _ in marked_cells(field.rows)}
    empty = {cell for cell in cells - field.mines if not any(touching(cell, mine) for mine in field.mines)}
    choices = cells_marked(field.rows, "#") - field.mines
    if not choices:
        return
    start = data.draw(st.sampled_from(sorted(choices & empty or choices)))
    region, edge = {start}, {start}
    while edge := {cell for cell in cells - region if any(touching(cell, zero) for zero in edge & empty)}:
        region |= edge
    assert open_cells(field.open(*start, NO_LUCK).rows) == open_cells(field.rows) | region


def test_x_is_the_column_and_a_number_opens_alone():
    assert WALLED.open(3, 0, NO_LUCK).rows == ("###2#", "#####", "#####")


def test_a_flood_hands_back_a_flag_in_its_way():
    field = WALLED.flag(0, 2).open(0, 0, NO_LUCK)
    assert field.rows == ("02###", "03###", "02###")
    assert field.flags_left == 3


def test_a_flag_toggles_and_is_counted():
    flagged = WALLED.flag(4, 1)
    assert (flagged.rows[1], flagged.flags_left) == ("####F", 2)
    assert flagged.flag(4, 1) == WALLED


def test_with_no_flags_left_one_can_only_be_taken_off():
    field = WALLED.flag(0, 0).flag(1, 0).flag(2, 0)
    assert reason_of(field.flag, 3, 0) == "no-flags-left"
    assert field.flag(0, 0).flags_left == 1


@pytest.mark.parametrize("cell", [(-1, 0), (0, -1), (5, 0), (0, 3), (10**30, 0)])
def test_no_move_reaches_off_the_board(cell):
    assert reason_of(WALLED.open, *cell, NO_LUCK) == "out-of-range"
    assert reason_of(WALLED.flag, *cell) == "out-of-range"
    assert reason_of(WALLED.chord, *cell) == "out-of-range"


def test_an_open_cell_cannot_be_opened_or_flagged():
    field = WALLED.open(1, 1, NO_LUCK)
    assert reason_of(field.open, 1, 1, NO_LUCK) == "already-open"
    assert reason_of(field.flag, 1, 1) == "already-open"


def test_a_flagged_cell_cannot_be_opened():
    assert reason_of(WALLED.flag(2, 2).open, 2, 2, NO_LUCK) == "flagged"


def test_a_mine_loses_and_every_mine_is_shown():
    field = WALLED.flag(2, 0).flag(4, 0).open(2, 1, NO_LUCK)
    assert (field.is_lost, field.is_cleared, field.is_over, field.exploded) == (True, False, True, (2, 1))
    assert field.revealed_rows() == ("##*#F", "##*##", "##*##")


def test_the_last_safe_cell_wins_and_flags_alone_do_not():
    field = WALLED.flag(2, 0).flag(2, 1).flag(2, 2).open(0, 0, NO_LUCK)
    assert not field.is_over
    field = field.open(4, 0, NO_LUCK)
    assert (field.is_lost, field.is_cleared, field.is_over) == (False, True, True)
    assert field.revealed_rows() == ("02*20", "03*30", "02*20")


def test_a_chord_opens_around_a_number_that_has_its_flags():
    field = WALLED.open(1, 0, NO_LUCK).flag(2, 0).flag(2, 1).chord(1, 0)
    assert field.rows == ("02F##", "03F##", "02###")


def test_a_chord_on_a_wrong_flag_opens_the_mine():
    assert WALLED.open(1, 0, NO_LUCK).flag(2, 0).flag(1, 1).chord(1, 0).exploded == (2, 1)


def test_a_chord_needs_a_number_the_right_count_of_flags_and_something_to_open():
    field = WALLED.open(1, 0, NO_LUCK).flag(2, 0)
    assert reason_of(field.chord, 4, 0) == "cannot-chord"
    assert reason_of(field.chord, 2, 0) == "cannot-chord"
    assert reason_of(field.chord, 1, 0) == "cannot-chord"
    assert reason_of(field.flag(2, 1).flag(1, 1).chord, 1, 0) == "cannot-chord"
    assert reason_of(field.flag(2, 1).chord(1, 0).chord, 1, 0) == "cannot-chord"
