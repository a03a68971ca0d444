"""A 2048 player that looks two moves ahead, across a few of the tiles that may come between."""

from functools import cache
from itertools import pairwise
from random import Random

from game.rules.twenty48.board import Board, Direction, Line, Status, columns

SPAWNS_TRIED = 4  # with four directions on either side, at most 64 boards to weigh
STUCK = -1e9
WON = 1e9


def choose_direction(board: Board, random: Random) -> Direction:
    """The most promising move on a board that has one."""
    options = slides(board)
    return max(options, key=lambda direction: prospects(options[direction], random))


def slides(board: Board) -> dict[Direction, Board]:
    return {direction: slid for direction in Direction if (slid := board.slide(direction)) != board}


def prospects(slid: Board, random: Random) -> float:
    """The mean worth of the best reply to a new 2."""
    if slid.status is Status.WIN:
        return WON
    empty = slid.empty_cells()
    tried = random.sample(empty, min(len(empty), SPAWNS_TRIED))
    replies = (slides(slid.with_tile(row, column, 2)).values() for row, column in tried)
    return sum(max(map(worth, boards), default=STUCK) for boards in replies) / len(tried)


def worth(board: Board) -> int:
    return sum(map(line_worth, board.tiles + columns(board.tiles)))


@cache
def line_worth(line: Line) -> int:
    """Room and pairs are good. Tiles that both rise and fall are bad, the more so the bigger they are."""
    pairs = sum(a == b for a, b in pairwise(filter(None, line)))
    steps = [b.bit_length() ** 3 - a.bit_length() ** 3 for a, b in pairwise(line)]
    disorder = min(sum(step for step in steps if step > 0), -sum(step for step in steps if step < 0))
    return 40 * line.count(0) + 30 * pairs - disorder
