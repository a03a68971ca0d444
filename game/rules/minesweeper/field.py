"""A minefield and its three moves. A cell is `(x, y)`: column and row, from 0."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from random import Random
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from game.wire.errors import ErrorType, Refusal

Cell = tuple[int, int]

CLOSED, FLAG, MINE = "#", "F", "*"  # an open cell shows its count, "0" to "8"


class Difficulty(Struct, frozen=True):
    """The size of a field, and how many mines it has."""

    width: int
    height: int
    mines: int


EASY = Difficulty(9, 9, 10)
NORMAL = Difficulty(15, 15, 40)
HARD = Difficulty(20, 20, 80)
DIFFICULTIES = {"easy": EASY, "normal": NORMAL, "hard": HARD}

Dealer = Callable[[Difficulty, Cell, Random], frozenset[Cell]]


@cache
def neighbours(cell: Cell, width: int, height: int) -> tuple[Cell, ...]:
    x, y = cell
    return tuple(
        (column, row)
        for row in range(max(y - 1, 0), min(y + 2, height))
        for column in range(max(x - 1, 0), min(x + 2, width))
        if (column, row) != cell
    )


def marked_cells(rows: Sequence[str]) -> Iterator[tuple[Cell, str]]:
    return (((x, y), mark) for y, row in enumerate(rows) for x, mark in enumerate(row))


def deal(difficulty: Difficulty, first: Cell, random: Random) -> frozenset[Cell]:
    """Mines at random, but none on or beside the first cell opened, so that it gives a start."""
    width, height = difficulty.width, difficulty.height
    spared = {first, *neighbours(first, width, height)}
    cells = [(x, y) for y in range(height) for x in range(width) if (x, y) not in spared]
    return frozenset(random.sample(cells, difficulty.mines))


class Minefield(Struct, frozen=True):
    """Each move returns a new field, or raises a Refusal whose `reason` names the mistake."""

    difficulty: Difficulty
    rows: tuple[str, ...]  # what a player sees during the game
    mines: frozenset[Cell] = frozenset()  # dealt by the first open
    exploded: Cell | None = None

    @classmethod
    def closed(cls, difficulty: Difficulty) -> Self:
        return cls(difficulty, (CLOSED * difficulty.width,) * difficulty.height)

    @property
    def flags_left(self) -> int:
        return self.difficulty.mines - self._count(FLAG)

    @property
    def is_lost(self) -> bool:
        return self.exploded is not None

    @property
    def is_cleared(self) -> bool:
        return not self.is_lost and self._count(CLOSED) + self._count(FLAG) == self.difficulty.mines

    @property
    def is_over(self) -> bool:
        return self.is_lost or self.is_cleared

    @property
    def wrong_flags(self) -> list[Cell]:
        """The flags with no mine under them, for when the game is over."""
        return [cell for cell, mark in marked_cells(self.rows) if mark == FLAG and cell not in self.mines]

    def revealed_rows(self) -> tuple[str, ...]:
        """The rows with every mine shown, for when the game is over."""
        return self._rows_with(dict.fromkeys(self.mines, MINE))

    def open(self, x: int, y: int, random: Random, dealer: Dealer = deal) -> Self:
        if self._unopened_mark(x, y) == FLAG:
            raise invalid_move("flagged", "That cell has a flag: take it off first.")
        mines = self.mines or dealer(self.difficulty, (x, y), random)
        return replace(self, mines=mines)._uncover([(x, y)])

    def flag(self, x: int, y: int, on: bool | None = None) -> Self:
        """Plant a flag or remove it, as `on` says. Without `on`, toggle it."""
        planting = self._unopened_mark(x, y) == CLOSED
        if on is not None and on != planting:
            return self
        if planting and not self.flags_left:
            raise invalid_move("no-flags-left", "There are no flags left.")
        return replace(self, rows=self._rows_with({(x, y): FLAG if planting else CLOSED}))

    def chord(self, x: int, y: int) -> Self:
        """Open the closed cells around a number that has as many flags around it."""
        mark = self._mark(x, y)
        around = {cell: self._mark(*cell) for cell in self._around((x, y))}
        closed = [cell for cell in around if around[cell] == CLOSED]
        if not closed or mark != str(list(around.values()).count(FLAG)):
            raise invalid_move(
                "cannot-chord", "A chord needs a number with all its flags and a cell to open."
            )
        return self._uncover(closed)

    def _uncover(self, cells: list[Cell]) -> Self:
        """Open these cells and flood from the empty ones.

        The flood removes flags, unless a mine goes off: then the wrong flag that caused it must stay in view.
        """
        exploded = next((cell for cell in cells if cell in self.mines), None)
        pending = [cell for cell in cells if cell not in self.mines]
        opened: dict[Cell, str] = {}
        while pending:
            cell = pending.pop()
            mark = self._mark(*cell)
            if cell in opened or mark.isdigit() or (exploded and mark == FLAG):
                continue
            count = len(self.mines.intersection(self._around(cell)))
            opened[cell] = str(count)
            if count == 0:
                pending += self._around(cell)
        return replace(self, rows=self._rows_with(opened), exploded=exploded)

    def _mark(self, x: int, y: int) -> str:
        if not (0 <= x < self.difficulty.width and 0 <= y < self.difficulty.height):
            raise invalid_move("out-of-range", "That cell is off the board.")
        return self.rows[y][x]

    def _unopened_mark(self, x: int, y: int) -> str:
        mark = self._mark(x, y)
        if mark.isdigit():
            raise invalid_move("already-open", "That cell is open already.")
        return mark

    def _around(self, cell: Cell) -> tuple[Cell, ...]:
        return neighbours(cell, self.difficulty.width, self.difficulty.height)

    def _count(self, mark: str) -> int:
        return "".join(self.rows).count(mark)

    def _rows_with(self, marks: dict[Cell, str]) -> tuple[str, ...]:
        rows = list(self.rows)
        for (x, y), mark in marks.items():
            rows[y] = rows[y][:x] + mark + rows[y][x + 1 :]
        return tuple(rows)


def invalid_move(reason: str, message: str) -> Refusal:
    return Refusal(ErrorType.INVALID_MOVE, message, reason)
