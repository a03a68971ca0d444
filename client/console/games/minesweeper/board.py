"""Drawing a minefield, and reading a cell."""

import re
import sys

from rich.text import Text

from client.console.games.minesweeper import messages
from client.console.messages.phrase import UserCommand, UserError
from client.console.ui.commands import WORD
from client.console.ui.keyboard import normalize
from client.console.ui.layout import lines
from game.rules.minesweeper.field import CLOSED, FLAG, MINE, Cell
from game.rules.minesweeper.match import MineBoard, Target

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


def draw_field(board: MineBoard, ascii_only: bool) -> Text:
    """Mistakes are named as well as marked, for a pipe or a terminal with no colours."""
    glyphs = GLYPHS if can_print_glyphs() and not ascii_only else ASCII_GLYPHS
    latest = board.exploded or (board.last_move and Target(board.last_move.x, board.last_move.y))
    drawn = [Text("  " + "".join(f"{x + 1:3}" for x in range(board.width)), "dim")]
    for y, row in enumerate(board.rows):
        line = Text.assemble((f"{y + 1:2}", "dim"))
        for x, seen in enumerate(row):
            mark = WRONG_FLAG if Target(x, y) in board.wrong_flags else seen
            line.append("  ")
            line.append(glyphs.get(mark, mark), STYLES.get(mark, "") + " reverse" * (Target(x, y) == latest))
        drawn.append(line)
    notes = [messages.EXPLODED(cell=cell_name(board.exploded))] if board.exploded else []
    if board.wrong_flags:
        notes.append(messages.WRONG_FLAGS(cells=", ".join(map(cell_name, board.wrong_flags))))
    return lines(*drawn, messages.FLAGS_LEFT(count=board.flags_left), *notes)


def cell_name(cell: Target) -> str:
    return f"{cell.x + 1} {cell.y + 1}"


def can_print_glyphs() -> bool:
    return b"?" not in "".join(GLYPHS.values()).encode(sys.stdout.encoding, "replace")


def read_cell(command: UserCommand, arguments: str, board: MineBoard) -> Cell:
    """It is typed as `3 4`, `3,4` or `(3, 4)`. People count from 1, and the rules from 0."""
    width, height, numbers = board.width, board.height, WORD.findall(arguments)
    if len(numbers) != 2:
        raise UserError(messages.NEEDS_A_CELL(move=command.name()))
    for number in numbers:
        if not re.fullmatch(r"[+-]?\d+", normalize(number)):
            raise UserError(messages.NOT_A_NUMBER(word=number))
    x, y = (float(normalize(number)) for number in numbers)  # int() balks at very long numbers
    if not (1 <= x <= width and 1 <= y <= height):
        raise UserError(messages.OUT_OF_RANGE(width=width, height=height))
    return int(x) - 1, int(y) - 1
