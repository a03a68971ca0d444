"""Drawing a minefield and reading a move, for single play and the duel alike."""

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from client.console.games.minesweeper import messages
from client.console.messages.errors import explain
from client.console.messages.phrase import UserCommand, UserError
from client.console.ui.commands import WORD
from client.console.ui.keyboard import normalize
from client.console.ui.layout import lines
from game.rules.minesweeper.field import CLOSED, FLAG, MINE, Cell

WRONG_FLAG = "X"
GLYPHS = {CLOSED: "□", "0": "■", FLAG: "⚑", MINE: "☼"}
ASCII_GLYPHS = {"0": "."}  # the other marks stand for themselves
STYLES = {
    "0": "bright_black",
    "1": "bold bright_blue",
    "2": "bold green",
    "3": "bold bright_red",
    "4": "bold magenta",
    "5": "bold yellow",
    "6": "bold cyan",
    "7": "bold",
    "8": "bold",
    FLAG: "bold bright_yellow",
    MINE: "bold red",
    WRONG_FLAG: "bold bright_magenta",
}
MOVES = (messages.OPEN, messages.FLAG, messages.CHORD)


class CellMove(NamedTuple):
    """Counted from 0, as the rules do. People count from 1."""

    verb: str
    x: int
    y: int


def draw_field(rows: Sequence[str], flags_left: int, ascii_only: bool, marked: Cell | None = None) -> Text:
    glyphs = GLYPHS if can_print_glyphs() and not ascii_only else ASCII_GLYPHS
    drawn = [Text("  " + "".join(f"{x + 1:3}" for x in range(len(rows[0]))), "dim")]
    for y, row in enumerate(rows):
        line = Text.assemble((f"{y + 1:2}", "dim"))
        for x, mark in enumerate(row):
            line.append("  ")
            line.append(glyphs.get(mark, mark), STYLES.get(mark, "") + " reverse" * ((x, y) == marked))
        drawn.append(line)
    return lines(*drawn, messages.FLAGS_LEFT(count=flags_left))


def draw_last_field(
    rows: Sequence[str], flags_left: int, ascii_only: bool, exploded: Cell | None, wrong_flags: Sequence[Cell]
) -> Text:
    """The mistakes are named as well as marked, for a pipe or a terminal with no colours."""
    crossed = [
        "".join(WRONG_FLAG if (x, y) in wrong_flags else mark for x, mark in enumerate(row))
        for y, row in enumerate(rows)
    ]
    notes = [messages.EXPLODED(cell=cell_name(exploded))] if exploded else []
    if wrong_flags:
        notes.append(messages.WRONG_FLAGS(cells=", ".join(map(cell_name, wrong_flags))))
    return lines(draw_field(crossed, flags_left, ascii_only, exploded), *notes)


def cell_name(cell: Cell) -> str:
    return f"{cell[0] + 1} {cell[1] + 1}"


def can_print_glyphs() -> bool:
    return b"?" not in "".join(GLYPHS.values()).encode(sys.stdout.encoding, "replace")


def implied_open(typed: str) -> UserCommand | None:
    """A bare `3,4` opens."""
    first = WORD.search(typed)
    return messages.OPEN if first and first[0].isdecimal() else None


def read_move(command: UserCommand, arguments: str, rows: Sequence[str]) -> CellMove:
    """The cell is `3 4`, `3,4` or `(3, 4)`."""
    width, height, numbers = len(rows[0]), len(rows), WORD.findall(arguments)
    if len(numbers) != 2:
        raise UserError(messages.NEEDS_A_CELL(move=command.name()))
    for number in numbers:
        if not re.fullmatch(r"[+-]?\d+", normalize(number)):
            raise UserError(messages.NOT_A_NUMBER(word=number))
    x, y = (float(normalize(number)) for number in numbers)  # int() balks at very long numbers
    if not (1 <= x <= width and 1 <= y <= height):
        raise UserError(messages.OUT_OF_RANGE(width=width, height=height))
    return CellMove(command.name.en, int(x) - 1, int(y) - 1)


def refused_move(move: CellMove, code: str, detail: str, reason: str | None) -> UserError:
    """The rules have one reason for opening and for flagging an open cell. People get two sentences."""
    if (move.verb, reason) == ("flag", "already-open"):
        return UserError(messages.FLAG_ON_OPEN())
    return UserError(explain(code, detail, reason))
