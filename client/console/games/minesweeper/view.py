"""Drawing a minefield, and playing on it: in a duel, or alone."""

import re
import sys
from collections.abc import Iterator, Sequence

import msgspec
from rich.text import Text

from client.console.games.view import GameView
from client.console.messages import Phrase, UserCommand, UserError, clock
from client.console.ui.layout import lines
from client.console.ui.typed import WORD, normalize
from game import GameStateDto, Result
from game.rules.minesweeper.field import CLOSED, FLAG, MINE, Cell
from game.rules.minesweeper.match import MineBoard, Target

FLAGS_LEFT = Phrase("Flags left: {count}", "남은 깃발: {count}")
NEEDS_A_CELL = Phrase(
    "Give a column and a row, as in '{move} 3 4'.", "열과 행을 함께 입력하세요. 예: {move} 3 4"
)
NOT_A_NUMBER = Phrase(
    "Coordinates are numbers, and '{word}' is not one.", "좌표는 숫자로 입력하세요: '{word}'"
)
OUT_OF_RANGE = Phrase(
    "That cell is off the board: x is 1 to {width}, and y is 1 to {height}.",
    "좌표가 범위를 벗어났습니다. x는 1~{width}, y는 1~{height}입니다.",
)
FLAG_ON_OPEN = Phrase("An open cell cannot take a flag.", "이미 열린 칸에는 깃발을 꽂을 수 없습니다.")
EXPLODED = Phrase("The mine that went off: {cell}", "터진 지뢰: {cell}")
WRONG_FLAGS = Phrase("Wrong flags (X): {cells}", "잘못 꽂은 깃발(X): {cells}")
TOTAL_TIME = Phrase("Total time: {time}", "총 소요 시간: {time}")
MOVES = {
    "open": Phrase("{name} opened {x} {y}.", "{name} 님이 {x} {y} 칸을 열었습니다."),
    "flag": Phrase("{name} flagged {x} {y}.", "{name} 님이 {x} {y} 칸에 깃발을 꽂았습니다."),
    "unflag": Phrase("{name} took the flag off {x} {y}.", "{name} 님이 {x} {y} 칸의 깃발을 뽑았습니다."),
    "chord": Phrase("{name} opened around {x} {y}.", "{name} 님이 {x} {y} 주변을 열었습니다."),
}
HIT_A_MINE = Phrase("{name} stepped on a mine! 💣", "{name} 님이 지뢰를 밟았습니다! 💣")
CLEARED = Phrase("{name} cleared the board! 🎉", "{name} 님이 마지막 칸을 열었습니다! 🎉")
OPPONENT_LEFT = Phrase("Your opponent has quit the game.", "상대가 게임을 종료했습니다.")

OPEN_CELL = UserCommand(
    Phrase("open", "열기"),
    Phrase("open column x, row y (also: o 3,4 or just 3 4)", "x열 y행의 칸을 엽니다 (줄여서 o 3,4 또는 3 4)"),
    "x y",
    ("o",),
)
FLAG_CELL = UserCommand(
    Phrase("flag", "깃발"),
    Phrase("plant a flag or take it off (also: f)", "깃발을 꽂거나 뽑습니다 (줄여서 f)"),
    "x y",
    ("f",),
)
CHORD_CELL = UserCommand(
    Phrase("chord", "주변"),
    Phrase(
        "open around a number that has all its flags (also: c)",
        "깃발을 다 꽂은 숫자의 주변을 엽니다 (줄여서 c)",
    ),
    "x y",
    ("c", "주변열기", "주변 열기"),
)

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

    commands: Sequence[UserCommand] = (OPEN_CELL, FLAG_CELL, CHORD_CELL)
    implied = OPEN_CELL

    @property
    def _board(self) -> MineBoard:
        return msgspec.convert(self.state.board, MineBoard)

    async def move(self, command: UserCommand, arguments: str) -> None:
        x, y = read_cell(command, arguments, self._board)
        seen = self._board.rows[y][x]
        if command is FLAG_CELL and seen.isdigit():  # the rules would not tell this from opening it
            raise UserError(FLAG_ON_OPEN())
        # From what the player saw, so that two who flag one cell at once do not cancel out.
        wanted = {"on": seen != FLAG} if command is FLAG_CELL else {}
        await self.send(command.name.en, x=x, y=y, **wanted)

    def moves_now(self) -> list[UserCommand | str]:
        return list(self.commands)

    def draw(self) -> Text:
        players = " vs ".join(self.roster.label(each.user_id) for each in self.state.members)
        return lines(self.title(players), draw_field(self._board, self.screen.ascii_only))

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        if result.reason == "mine":
            yield Text(HIT_A_MINE(name=self.roster.names(result.loser_ids)), "bold")
        elif result.reason == "cleared":
            yield Text(CLEARED(name=self.roster.names(result.winner_ids)), "bold")
        elif self.user_id in result.winner_ids:
            yield Text(OPPONENT_LEFT(), "bold")
        yield from self.win_or_loss(result)
        yield Text(TOTAL_TIME(time=clock(self._board.elapsed_ms // 1000)))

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
    notes = [EXPLODED(cell=cell_name(board.exploded))] if board.exploded else []
    if board.wrong_flags:
        notes.append(WRONG_FLAGS(cells=", ".join(map(cell_name, board.wrong_flags))))
    return lines(*drawn, FLAGS_LEFT(count=board.flags_left), *notes)


def cell_name(cell: Target) -> str:
    return f"{cell.x + 1} {cell.y + 1}"


def read_cell(command: UserCommand, arguments: str, board: MineBoard) -> Cell:
    """It is typed as `3 4`, `3,4` or `(3, 4)`. People count from 1, and the rules from 0."""
    width, height, numbers = board.width, board.height, WORD.findall(arguments)
    if len(numbers) != 2:
        raise UserError(NEEDS_A_CELL(move=command.name()))
    for number in numbers:
        if not re.fullmatch(r"[+-]?\d+", normalize(number)):
            raise UserError(NOT_A_NUMBER(word=number))
    x, y = (float(normalize(number)) for number in numbers)  # int() balks at very long numbers
    if not (1 <= x <= width and 1 <= y <= height):
        raise UserError(OUT_OF_RANGE(width=width, height=height))
    return int(x) - 1, int(y) - 1
