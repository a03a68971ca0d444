"""Drawing a minefield, and playing on it: in a duel, or alone."""

import re
import sys
from collections.abc import Iterator, Sequence

import msgspec
from rich.text import Text

from client import Refused
from client.console.games.minesweeper import messages
from client.console.games.view import GameView
from client.console.messages import UserCommand, UserError, clock
from client.console.ui.layout import lines
from client.console.ui.typed import WORD, normalize
from game import GameStateDto, Result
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


class FieldView(GameView):
    """Shows a minefield on a broker, and turns typed commands into its moves."""

    commands: Sequence[UserCommand] = (messages.OPEN, messages.FLAG, messages.CHORD)

    @property
    def _board(self) -> MineBoard:
        return msgspec.convert(self.state.board, MineBoard)

    def implied_command(self, typed: str) -> UserCommand | None:
        """A bare `3,4` opens."""
        first = WORD.search(typed)
        return messages.OPEN if first and first[0].isdecimal() else None

    async def move(self, command: UserCommand, arguments: str) -> None:
        x, y = read_cell(command, arguments, self._board)
        # From what the player saw, so that two who flag one cell at once do not cancel out.
        wanted = {"on": self._board.rows[y][x] != FLAG} if command is messages.FLAG else {}
        try:
            await self.send(command.name.en, x=x, y=y, **wanted)
        except Refused as refusal:
            # The rules have one reason for opening and for flagging an open cell. People get two sentences.
            if command is messages.FLAG and refusal.reason == "already-open":
                raise UserError(messages.FLAG_ON_OPEN()) from None
            raise

    def moves_now(self) -> list[UserCommand | str]:
        return list(self.commands)

    def draw(self) -> Text:
        players = " vs ".join(self.roster.label(each.user_id) for each in self.state.members)
        return lines(self.title(players), draw_field(self._board, self.screen.ascii_only))

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        if result.reason == "mine":
            yield Text(messages.HIT_A_MINE(name=self.roster.names(result.loser_ids)), "bold")
        elif result.reason == "cleared":
            yield Text(messages.CLEARED(name=self.roster.names(result.winner_ids)), "bold")
        elif self.user_id in result.winner_ids:
            yield Text(messages.OPPONENT_LEFT(), "bold")
        yield from self.win_or_loss(result)
        yield Text(messages.TOTAL_TIME(time=clock(self._board.elapsed_ms // 1000)))


class DuelView(FieldView):
    """A minefield that two share, with each move reported."""

    def waiting_for(self) -> str:
        return messages.WAITING()

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        yield from super().describe_step(before)
        if not (before.board and self.state.board):
            return
        board, earlier = self._board, msgspec.convert(before.board, MineBoard)
        move = board.last_move
        if move and (move != earlier.last_move or board.flags_left != earlier.flags_left):
            unflagged = move.move == "flag" and board.rows[move.y][move.x] != FLAG
            told = messages.MOVES["unflag" if unflagged else move.move]
            style = "" if move.user_id == self.user_id else "yellow"
            yield Text(told(name=self.roster.name(move.user_id), x=move.x + 1, y=move.y + 1), style)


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
