"""Minesweeper for one, with no broker."""

import re
from collections.abc import Iterator
from random import Random

from rich.cells import set_cell_size
from rich.text import Text

from client.console.app import App
from client.console.games.minesweeper.view import TOTAL_TIME, FieldView, draw_field
from client.console.games.offline import YOU, OfflineView
from client.console.messages import Phrase, UserCommand, clock, commands, common
from client.console.saved import GamesFile, SavedGame, SaveSlot, Scores
from client.console.ui.layout import heading, lines, numbered
from client.console.ui.screen import Screen
from client.console.ui.typed import is_command, look_up, not_one_of
from game import Move, Result, Room
from game.rules.minesweeper.field import DIFFICULTIES, FLAG, Cell, Dealer, Minefield, deal, marked_cells
from game.rules.minesweeper.match import LastMove, Match, Target, judge
from game.rules.minesweeper.solo import Solo
from game.rules.minesweeper.solver import deal_without_guessing, safe_cell
from game.testing.table import START_MS

LEVEL_SIZE = Phrase("{width}×{height}, {mines} mines", "{width}×{height}, 지뢰 {mines}개")
ASK_LEVEL = Phrase("Choose a difficulty, by name or number:", "난이도를 이름이나 번호로 선택하세요:")
CAN_CONTINUE = Phrase(
    "'continue' brings back the board that you left.", "하던 게임을 이어 하려면 '계속'을 입력하세요."
)
UNKNOWN_LEVEL = Phrase(
    "There is no such difficulty. Choose easy, normal or hard.",
    "존재하지 않는 난이도입니다. 쉬움, 보통, 어려움 중에서 선택하세요.",
)
HINT = Phrase("This cell is safe: {x} {y}", "안전한 칸: {x} {y}")
HINT_FLAGGED = Phrase("This cell is safe, despite its flag: {x} {y}", "깃발이 꽂혀 있지만 안전한 칸: {x} {y}")
HINT_FIRST = Phrase(
    "The first open is always safe. Try the middle: {x} {y}", "처음 여는 칸은 항상 안전합니다. 예: {x} {y}"
)
NO_HINT = Phrase(
    "No cell is provably safe. You have to guess.", "확실히 안전한 칸이 없습니다. 운에 맡기세요."
)
LOST = Phrase("You stepped on a mine! 💣 💣 Game over🥺", "지뢰를 밟았습니다! 💣 💣 게임 종료🥺")
WON = Phrase("You found every mine! 🎉 🎉", "모든 지뢰를 찾았습니다! 🎉 🎉")
BEST_TIME = Phrase("best {time}", "최고 기록 {time}")
NEW_BEST = Phrase("That is your best time!", "최고 기록입니다!")

HINT_COMMAND = UserCommand(
    Phrase("hint", "힌트"), Phrase("name a cell that is provably safe", "확실히 안전한 칸을 알려 줍니다")
)
CONTINUE = UserCommand(Phrase("continue", "계속"), Phrase("play the saved board", "하던 게임을 이어 합니다"))

LEVELS = {level: common.MINE_WORDS[f"value.{level}"] for level in DIFFICULTIES}
LEVEL_NAMES = {name: level for n, level in enumerate(LEVELS, 1) for name in (str(n), *LEVELS[level])}


class SavedField(SavedGame):
    """An entry of `minesweeper.json`."""

    level: str
    rows: tuple[str, ...]
    mines: frozenset[Cell] = frozenset()
    elapsed_ms: int = 0

    @property
    def field(self) -> Minefield:
        return Minefield(DIFFICULTIES[self.level], self.rows, self.mines)

    def is_playable(self) -> bool:
        """An untouched board is not worth coming back to."""
        if (size := DIFFICULTIES.get(self.level)) is None or self.field == Minefield.closed(size):
            return False
        closed = {cell for cell, mark in marked_cells(self.rows) if not mark.isdigit()}
        row = re.compile(f"[#F0-8]{{{size.width}}}")
        is_whole = len(self.rows) == size.height and all(map(row.fullmatch, self.rows))
        dealt = size.mines if len(closed) < size.width * size.height else 0
        return is_whole and len(self.mines) == dealt and self.mines <= closed and not self.field.is_over


class OfflineFieldView(OfflineView, FieldView):
    """Adds hints and best times."""

    commands = (*FieldView.commands, HINT_COMMAND)

    def __init__(self, screen: Screen, start: SavedField, random: Random, dealer: Dealer) -> None:
        def open_cell(match: Match, room: Room, player: str, at: Target) -> Match:
            """Deals the mines as `--seed` and `--no-guess` say."""
            opened = match.field.open(at.x, at.y, random, dealer)
            return judge(match, room, opened, LastMove(player, "open", at.x, at.y))

        rules = Solo()
        rules.moves = {**Solo.moves, "open": Move(open_cell, Target)}
        started_at = START_MS - start.elapsed_ms if start.elapsed_ms > 0 else None
        super().__init__(screen, "minesweeper-solo", rules, Match(start.field, (YOU,), started_at=started_at))

    def snapshot(self) -> SavedField:
        self.catch_up()
        field, board = self.table.state.field, self.state.board
        return SavedField(board["difficulty"], field.rows, field.mines, board["elapsedMs"])

    async def move(self, command: UserCommand, arguments: str) -> None:
        if command is HINT_COMMAND:
            self.screen.say(hint(self.table.state.field), "yellow")
        else:
            await super().move(command, arguments)

    def panel(self) -> Text:
        return lines(draw_field(self._board, self.screen.ascii_only), self.command_hint())

    def ending(self, result: Result) -> Iterator[Text]:
        ms, level = self.state.board["elapsedMs"], self.state.board["difficulty"]
        yield draw_field(self._board, self.screen.ascii_only)
        yield Text(WON(), "bold green") if result.winner_ids else Text(LOST(), "bold red")
        yield Text(TOTAL_TIME(time=clock(ms // 1000)))
        if result.winner_ids and Scores(self.screen.warn).record_time(level, ms):
            yield Text(NEW_BEST(), "yellow")


async def play_minesweeper(app: App, seed: int | None = None, no_guess: bool = False) -> None:
    """Minesweeper alone. Needs no broker."""
    screen, random = app.screen, Random(seed)
    slot = SaveSlot("minesweeper.json", GamesFile[SavedField], screen)
    # A script's first line is a difficulty, so it gets a saved board only by asking for it.
    start = slot.take_over() if screen.live and seed is None else None
    while start := start or await choose_board(screen, slot):
        view = OfflineFieldView(screen, start, random, deal_without_guessing if no_guess else deal)
        if not await view.play(slot):
            return
        start = None


async def choose_board(screen: Screen, slot: SaveSlot[SavedField]) -> SavedField | None:
    def read(answer: str) -> SavedField | None:
        if is_command(answer, commands.EXIT):
            return None
        if is_command(answer, CONTINUE) and (saved := slot.take_over()):
            return saved
        if (level := look_up(answer, LEVEL_NAMES)) is None:
            raise not_one_of(UNKNOWN_LEVEL(), answer, LEVEL_NAMES)
        return SavedField(level, Minefield.closed(DIFFICULTIES[level]).rows)

    screen.say(heading(common.GAMES["minesweeper"]()))
    best_times = Scores(screen.warn).best.minesweeper_ms
    for number, (level, size) in enumerate(DIFFICULTIES.items(), 1):
        label = Text(set_cell_size(LEVELS[level](), 8))
        label.append(LEVEL_SIZE(width=size.width, height=size.height, mines=size.mines))
        if level in best_times:
            label.append(f"  {BEST_TIME(time=clock(best_times[level] // 1000))}", "yellow")
        screen.say(numbered(number, label))
    if slot.has_game():
        screen.say(CAN_CONTINUE(), "dim")
    return await screen.ask_until_valid(ASK_LEVEL(), read, LEVELS["easy"]())


def hint(field: Minefield) -> str:
    if not field.mines:
        return HINT_FIRST(x=field.difficulty.width // 2 + 1, y=field.difficulty.height // 2 + 1)
    if (cell := safe_cell(field.rows, field.difficulty.mines)) is None:
        return NO_HINT()
    x, y = cell
    return (HINT_FLAGGED if field.rows[y][x] == FLAG else HINT)(x=x + 1, y=y + 1)
