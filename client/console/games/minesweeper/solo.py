"""Minesweeper for one, with no broker."""

import re
from collections.abc import Iterator
from random import Random

from rich.cells import set_cell_size
from rich.text import Text

from client.console.app import App
from client.console.games.minesweeper.view import FieldView, draw_field
from client.console.games.offline import YOU, OfflineView
from client.console.messages import COMMANDS, PHRASES, SHARED, TITLES, UserCommand, clock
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

TEXT = PHRASES["mines"]
COMMAND = COMMANDS["mines"]


LEVELS = {level: PHRASES["options-minesweeper-solo"][f"value.{level}"] for level in DIFFICULTIES}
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

    commands = (*FieldView.commands, COMMAND.HINT)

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
        if command is COMMAND.HINT:
            self.screen.say(hint(self.table.state.field), "yellow")
        else:
            await super().move(command, arguments)

    def panel(self) -> Text:
        return lines(draw_field(self._board, self.screen.ascii_only), self.command_hint())

    def ending(self, result: Result) -> Iterator[Text]:
        ms, level = self.state.board["elapsedMs"], self.state.board["difficulty"]
        yield draw_field(self._board, self.screen.ascii_only)
        yield Text(TEXT.WON(), "bold green") if result.winner_ids else Text(TEXT.LOST(), "bold red")
        yield Text(TEXT.TOTAL_TIME(time=clock(ms // 1000)))
        if result.winner_ids and Scores(self.screen.warn).record_time(level, ms):
            yield Text(TEXT.NEW_BEST(), "yellow")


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
        if is_command(answer, SHARED.EXIT):
            return None
        if is_command(answer, COMMAND.CONTINUE) and (saved := slot.take_over()):
            return saved
        if (level := look_up(answer, LEVEL_NAMES)) is None:
            raise not_one_of(TEXT.UNKNOWN_LEVEL(), answer, LEVEL_NAMES)
        return SavedField(level, Minefield.closed(DIFFICULTIES[level]).rows)

    screen.say(heading(TITLES["minesweeper"]()))
    best_times = Scores(screen.warn).best.minesweeper_ms
    for number, (level, size) in enumerate(DIFFICULTIES.items(), 1):
        label = Text(set_cell_size(LEVELS[level](), 8))
        label.append(TEXT.LEVEL_SIZE(width=size.width, height=size.height, mines=size.mines))
        if level in best_times:
            label.append(f"  {TEXT.BEST_TIME(time=clock(best_times[level] // 1000))}", "yellow")
        screen.say(numbered(number, label))
    if slot.has_game():
        screen.say(TEXT.CAN_CONTINUE(), "dim")
    return await screen.ask_until_valid(TEXT.ASK_LEVEL(), read, LEVELS["easy"]())


def hint(field: Minefield) -> str:
    if not field.mines:
        return TEXT.HINT_FIRST(x=field.difficulty.width // 2 + 1, y=field.difficulty.height // 2 + 1)
    if (cell := safe_cell(field.rows, field.difficulty.mines)) is None:
        return TEXT.NO_HINT()
    x, y = cell
    return (TEXT.HINT_FLAGGED if field.rows[y][x] == FLAG else TEXT.HINT)(x=x + 1, y=y + 1)
