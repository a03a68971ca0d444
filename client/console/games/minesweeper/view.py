"""Drawing a minefield, and playing on it: in a duel, or alone."""

import re
import sys
from collections.abc import Iterator, Sequence

import msgspec
from rich.text import Text

from client.console.games.view import GameView
from client.console.messages import COMMANDS, PHRASES, UserCommand, UserError, clock
from client.console.ui.layout import lines
from client.console.ui.typed import WORD, normalize
from game import GameStateDto, Result
from game.rules.minesweeper.field import CLOSED, FLAG, MINE, Cell
from game.rules.minesweeper.match import MineBoard, Target

TEXT = PHRASES["mines"]
COMMAND = COMMANDS["mines"]
MOVES = PHRASES["mine-moves"]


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


class FieldView(GameView):
    """Shows a minefield on a broker, and turns typed commands into its moves."""

    commands: Sequence[UserCommand] = (COMMAND.OPEN, COMMAND.FLAG, COMMAND.CHORD)
    implied = COMMAND.OPEN

    @property
    def _board(self) -> MineBoard:
        return msgspec.convert(self.state.board, MineBoard)

    async def move(self, command: UserCommand, arguments: str) -> None:
        x, y = read_cell(command, arguments, self._board)
        seen = self._board.rows[y][x]
        if command is COMMAND.FLAG and seen.isdigit():  # the rules would not tell this from opening it
            raise UserError(TEXT.FLAG_ON_OPEN())
        # From what the player saw, so that two who flag one cell at once do not cancel out.
        wanted = {"on": seen != FLAG} if command is COMMAND.FLAG else {}
        await self.send(command.name.en, x=x, y=y, **wanted)

    def moves_now(self) -> list[UserCommand | str]:
        return list(self.commands)

    def draw(self) -> Text:
        players = " vs ".join(self.roster.label(each.user_id) for each in self.state.members)
        return lines(self.title(players), draw_field(self._board, self.screen.ascii_only))

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        if result.reason == "mine":
            yield Text(TEXT.HIT_A_MINE(name=self.roster.names(result.loser_ids)), "bold")
        elif result.reason == "cleared":
            yield Text(TEXT.CLEARED(name=self.roster.names(result.winner_ids)), "bold")
        elif self.user_id in result.winner_ids:
            yield Text(TEXT.OPPONENT_LEFT(), "bold")
        yield from self.win_or_loss(result)
        yield Text(TEXT.TOTAL_TIME(time=clock(self._board.elapsed_ms // 1000)))

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        """In a duel, who made each move."""
        yield from super().describe_step(before)
        if not (before.board and self.state.board and len(before.members) > 1):
            return
        board, earlier = self._board, msgspec.convert(before.board, MineBoard)
        move = board.last_move
        if move and (move != earlier.last_move or board.flags_left != earlier.flags_left):
            unflagged = move.move == "flag" and board.rows[move.y][move.x] != FLAG
            told = MOVES["unflag" if unflagged else move.move]
            style = "" if move.user_id == self.user_id else "yellow"
            yield Text(told(name=self.roster.name(move.user_id), x=move.x + 1, y=move.y + 1), style)


def draw_field(board: MineBoard, ascii_only: bool) -> Text:
    """Mistakes are named as well as marked, for a pipe or a terminal with no colours."""
    can_print = b"?" not in "".join(GLYPHS.values()).encode(sys.stdout.encoding, "replace")
    glyphs = GLYPHS if can_print and not ascii_only else ASCII_GLYPHS
    latest = board.exploded or (board.last_move and Target(board.last_move.x, board.last_move.y))
    drawn = [Text("  " + "".join(f"{x + 1:3}" for x in range(board.width)), "dim")]
    for y, row in enumerate(board.rows):
        line = Text.assemble((f"{y + 1:2}", "dim"))
        for x, seen in enumerate(row):
            mark = WRONG_FLAG if Target(x, y) in board.wrong_flags else seen
            line.append("  ")
            line.append(glyphs.get(mark, mark), STYLES.get(mark, "") + " reverse" * (Target(x, y) == latest))
        drawn.append(line)
    notes = [TEXT.EXPLODED(cell=cell_name(board.exploded))] if board.exploded else []
    if board.wrong_flags:
        notes.append(TEXT.WRONG_FLAGS(cells=", ".join(map(cell_name, board.wrong_flags))))
    return lines(*drawn, TEXT.FLAGS_LEFT(count=board.flags_left), *notes)


def cell_name(cell: Target) -> str:
    return f"{cell.x + 1} {cell.y + 1}"


def read_cell(command: UserCommand, arguments: str, board: MineBoard) -> Cell:
    """It is typed as `3 4`, `3,4` or `(3, 4)`. People count from 1, and the rules from 0."""
    width, height, numbers = board.width, board.height, WORD.findall(arguments)
    if len(numbers) != 2:
        raise UserError(TEXT.NEEDS_A_CELL(move=command.name()))
    for number in numbers:
        if not re.fullmatch(r"[+-]?\d+", normalize(number)):
            raise UserError(TEXT.NOT_A_NUMBER(word=number))
    x, y = (float(normalize(number)) for number in numbers)  # int() balks at very long numbers
    if not (1 <= x <= width and 1 <= y <= height):
        raise UserError(TEXT.OUT_OF_RANGE(width=width, height=height))
    return int(x) - 1, int(y) - 1
