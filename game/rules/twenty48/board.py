"""One 2048 board. Tiles are listed row by row from the top, and 0 is an empty cell."""

from enum import StrEnum
from functools import cache
from random import Random
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import replace

from game.wire.errors import ErrorType, Refusal

Line = tuple[int, ...]
Tiles = tuple[Line, ...]

SIZE = 4
GOAL = 2048
CHANCE_OF_TWO = 0.9

_Tile = Literal[0, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048]
_Row = tuple[_Tile, _Tile, _Tile, _Tile]
_Snapshot = tuple[tuple[_Row, _Row, _Row, _Row], Annotated[int, Meta(ge=0)]]


class Direction(StrEnum):
    """Where a move pushes the tiles."""

    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"


class Status(StrEnum):
    """Whether a board has reached 2048, is stuck, or can go on."""

    RUNNING = "RUNNING"
    WIN = "WIN"
    GAME_OVER = "GAME_OVER"


class Board(Struct, frozen=True):
    """Tiles and a score. Each move returns a new board."""

    tiles: Tiles = ((0,) * SIZE,) * SIZE
    score: int = 0  # the sum of every tile that a merge has made

    @classmethod
    def start(cls, random: Random) -> Self:
        return cls().spawn(random).spawn(random)

    @classmethod
    def load(cls, numbers: object, score: int = 0) -> Self:
        """The board of a snapshot. Anything else is a ValueError that says what is wrong."""
        try:
            return cls(*convert((numbers, score), _Snapshot))
        except ValidationError as error:
            rule = "A board is 4 rows of 4 tiles, each 0 or a power of two up to 2048, and a score from 0"
            raise ValueError(f"{rule}: {error}.") from None

    def snapshot(self) -> list[list[int]]:
        return [list(row) for row in self.tiles]

    @property
    def status(self) -> Status:
        if any(GOAL in row for row in self.tiles):
            return Status.WIN
        return Status.RUNNING if self.can_move else Status.GAME_OVER

    @property
    def is_full(self) -> bool:
        return all(map(all, self.tiles))

    @property
    def can_move(self) -> bool:
        return not self.is_full or any(self.slide(direction) != self for direction in Direction)

    def move(self, direction: Direction, random: Random) -> Self:
        """Slide, then add a tile. A move that changes nothing, or follows a win, is refused."""
        if self.status is Status.WIN:
            raise Refusal(ErrorType.WRONG_GAME_STATE, "This board has reached 2048.")
        slid = self.slide(direction)
        if slid == self:
            raise Refusal(ErrorType.INVALID_MOVE, f"No tile can move {direction}.", "no-change")
        return slid.spawn(random)

    def slide(self, direction: Direction) -> Self:
        """Push every tile to one side and merge, with no new tile."""
        vertical = direction in (Direction.UP, Direction.DOWN)
        step = 1 if direction in (Direction.UP, Direction.LEFT) else -1
        squeezed = [squeeze(line[::step]) for line in (columns(self.tiles) if vertical else self.tiles)]
        lines = tuple(line[::step] for line, _ in squeezed)
        points = sum(points for _, points in squeezed)
        return replace(self, tiles=columns(lines) if vertical else lines, score=self.score + points)

    def spawn(self, random: Random) -> Self:
        """A 2 or a 4 on an empty cell, if there is one."""
        if self.is_full:
            return self
        value = 2 if random.random() < CHANCE_OF_TWO else 4
        return self.with_tile(*random.choice(self.empty_cells()), value)

    def empty_cells(self) -> list[tuple[int, int]]:
        """Each as (row, column)."""
        return [(row, column) for row in range(SIZE) for column in range(SIZE) if not self.tiles[row][column]]

    def with_tile(self, row: int, column: int, value: int) -> Self:
        line = (*self.tiles[row][:column], value, *self.tiles[row][column + 1 :])
        return replace(self, tiles=(*self.tiles[:row], line, *self.tiles[row + 1 :]))


def columns(tiles: Tiles) -> Tiles:
    return tuple(zip(*tiles, strict=True))


@cache
def squeeze(line: Line) -> tuple[Line, int]:
    """A line pushed toward its start, and the points for its merges. A tile merges only once."""
    waiting = [tile for tile in line if tile]
    placed: list[int] = []
    points = 0
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
            points += tile
        placed.append(tile)
    return (*placed, *[0] * (SIZE - len(placed))), points
