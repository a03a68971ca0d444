from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.rules.twenty48.board import Board, Direction, Status
from game.wire.errors import ErrorType, Refusal

EMPTY = [0, 0, 0, 0]
STUCK = [[2, 4, 2, 4], [4, 2, 4, 2], [2, 4, 2, 4], [4, 2, 4, 2]]

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
lines = st.lists(st.sampled_from([0, 2, 4, 8, 16, 1024]), min_size=4, max_size=4)
boards = st.lists(lines, min_size=4, max_size=4).map(Board.load)


def with_top_row(row):
    return Board.load([row, EMPTY, EMPTY, EMPTY])


def tiles_of(board):
    return [tile for row in board.tiles for tile in row]


def test_a_game_starts_with_two_tiles_anywhere_nine_in_ten_of_them_twos():
    starts = [Board.start(Random(seed)) for seed in range(1000)]
    assert {(tiles_of(board).count(0), board.score, board.status) for board in starts} == {(14, 0, "RUNNING")}
    values = Counter(tile for board in starts for tile in tiles_of(board) if tile)
    assert set(values) == {2, 4}
    assert 160 < values[4] < 240
    assert {place for board in starts for place, tile in enumerate(tiles_of(board)) if tile} == set(range(16))


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        (Direction.UP, [[0, 4, 4, 0], [0, 0, 8, 0], EMPTY, EMPTY]),
        (Direction.DOWN, [EMPTY, EMPTY, [0, 0, 4, 0], [0, 4, 8, 0]]),
        (Direction.LEFT, [EMPTY, [2, 4, 0, 0], [2, 8, 0, 0], EMPTY]),
        (Direction.RIGHT, [EMPTY, [0, 0, 2, 4], [0, 0, 2, 8], EMPTY]),
    ],
)
def test_every_tile_slides_in_each_direction(direction, expected):
    assert Board.load([EMPTY, [0, 2, 4, 0], [0, 2, 8, 0], EMPTY]).slide(direction).snapshot() == expected


@pytest.mark.parametrize(
    ("row", "expected", "points"),
    [
        ([2, 0, 0, 2], [4, 0, 0, 0], 4),
        ([2, 4, 2, 0], [2, 4, 2, 0], 0),
        ([2, 2, 2, 0], [4, 2, 0, 0], 4),
        ([2, 2, 2, 2], [4, 4, 0, 0], 8),
        ([2, 2, 4, 8], [4, 4, 8, 0], 4),
        ([4, 2, 2, 0], [4, 4, 0, 0], 4),
    ],
)
def test_equal_tiles_merge_once_from_the_side_they_move_to(row, expected, points):
    left = with_top_row(row).slide(Direction.LEFT)
    right = with_top_row(row[::-1]).slide(Direction.RIGHT)
    assert (left.snapshot()[0], left.score) == (expected, points)
    assert (right.snapshot()[0], right.score) == (expected[::-1], points)


def test_a_merged_tile_can_merge_again_on_the_next_move_and_the_score_adds_up():
    board = with_top_row([2, 2, 4, 0]).slide(Direction.LEFT).slide(Direction.LEFT)
    assert (board.snapshot()[0], board.score) == ([8, 0, 0, 0], 12)


@quick
@given(boards, st.sampled_from(Direction), st.integers())
def test_a_move_keeps_the_tile_sum_plus_one_new_tile_on_an_empty_cell(board, direction, seed):
    slid = board.slide(direction)
    assert sum(tiles_of(slid)) == sum(tiles_of(board))
    if slid != board:
        moved = board.move(direction, Random(seed))
        changes = [pair for pair in zip(tiles_of(slid), tiles_of(moved), strict=True) if pair[0] != pair[1]]
        assert changes in ([(0, 2)], [(0, 4)])


def test_a_move_that_changes_nothing_is_refused():
    with pytest.raises(Refusal) as refused:
        with_top_row([2, 4, 0, 0]).move(Direction.LEFT, Random(0))
    assert (refused.value.error_type, refused.value.reason) == (ErrorType.INVALID_MOVE, "no-change")


def test_the_2048_tile_wins_and_ends_the_moves():
    board = with_top_row([1024, 1024, 0, 0])
    assert board.status is Status.RUNNING
    won = board.move(Direction.LEFT, Random(0))
    assert won.status is Status.WIN
    with pytest.raises(Refusal):
        won.move(Direction.DOWN, Random(0))


def test_a_win_on_a_stuck_board_is_a_win():
    assert Board.load([[2048, 4, 2, 4], *STUCK[1:]]).status is Status.WIN


def test_a_full_board_with_no_merge_is_game_over_and_has_no_room_for_a_tile():
    board = Board.load(STUCK)
    assert (board.is_full, board.can_move, board.status) == (True, False, Status.GAME_OVER)
    assert board.spawn(Random(0)) == board


@pytest.mark.parametrize("last_row", [[4, 2, 8, 8], [8, 16, 32, 4], [4, 2, 4, 0]])
def test_one_merge_across_or_down_or_one_gap_keeps_the_game_running(last_row):
    board = Board.load([*STUCK[:3], last_row])
    assert (board.is_full, board.status) == (0 not in last_row, Status.RUNNING)


def test_every_tile_value_loads_and_a_snapshot_is_a_copy():
    numbers = [[0, 2, 4, 8], [16, 32, 64, 128], [256, 512, 1024, 2048], EMPTY]
    board = Board.load(numbers, score=12)
    board.snapshot()[0][0] = 2
    assert (board.snapshot(), board.score, board.tiles[1][2]) == (numbers, 12, 64)


@pytest.mark.parametrize("tile", [1, 3, 6, -2, 4096, 2.0, "2", None, False, [2]])
def test_loading_refuses_a_tile_that_is_not_0_or_a_power_of_two_up_to_2048(tile):
    with pytest.raises(ValueError, match="power of two"):
        with_top_row([tile, 0, 0, 0])


@pytest.mark.parametrize(
    "numbers", [None, "2048", [], [EMPTY] * 3, [EMPTY] * 5, [*STUCK[:3], [2, 4]], [*STUCK[:3], 7]]
)
def test_loading_refuses_any_shape_but_four_by_four(numbers):
    with pytest.raises(ValueError, match="4 rows of 4"):
        Board.load(numbers)


@pytest.mark.parametrize("score", [-4, "12", None])
def test_loading_refuses_an_impossible_score(score):
    with pytest.raises(ValueError, match="score"):
        Board.load(STUCK, score)
