"""Minesweeper for one."""

import time
from random import Random

from rich.cells import set_cell_size
from rich.text import Text

from client.console.games.minesweeper import messages
from client.console.games.minesweeper.board import CellMove, draw_field, read_move, refused_move
from client.console.messages import common
from client.console.messages.phrase import UserError, clock
from client.console.saved.scores import BestTimes
from client.console.ui.layout import command_list, heading, help_table, numbered
from client.console.ui.prompts import HELP_WORDS, QUIT_WORDS, normalize, retry_or_exit
from client.console.ui.screen import Screen
from game.errors import Refusal
from game.rules.minesweeper.field import DIFFICULTIES, FLAG, Minefield, deal
from game.rules.minesweeper.solver import deal_without_guessing, safe_cell

COMMANDS = messages.HELP | {"hint": messages.HELP_HINT, "exit": common.HELP_EXIT}
LEVEL_NAMES = {
    name: level
    for number, level in enumerate(DIFFICULTIES, 1)
    for name in (str(number), *messages.LEVELS[level])
}


class SoloMinesweeper:
    """Offline Minesweeper: chooses a difficulty and plays boards until the player stops."""

    def __init__(
        self, screen: Screen, ascii_only: bool, seed: int | None = None, no_guess: bool = False
    ) -> None:
        self._screen = screen
        self._ascii_only = ascii_only
        self._random = Random(seed)
        self._dealer = deal_without_guessing if no_guess else deal
        self._best = BestTimes(screen.warn)

    async def run(self) -> None:
        while (level := await self._choose_level()) and await self._play(level):
            await retry_or_exit(self._screen)

    async def _choose_level(self) -> str | None:
        self._screen.say(heading(common.GAMES["minesweeper"]()))
        best_times = self._best.by_level()
        for number, (level, size) in enumerate(DIFFICULTIES.items(), 1):
            label = Text(set_cell_size(messages.LEVELS[level](), 8))
            label.append(messages.LEVEL_SIZE(width=size.width, height=size.height, mines=size.mines))
            if level in best_times:
                label.append(f"  {messages.BEST_TIME(time=clock(best_times[level] // 1000))}", "yellow")
            self._screen.say(numbered(number, label))
        while (answer := normalize(await self._screen.ask(messages.ASK_LEVEL()))) not in (
            *LEVEL_NAMES,
            *QUIT_WORDS,
        ):
            self._screen.warn(messages.UNKNOWN_LEVEL())
        return LEVEL_NAMES.get(answer)

    async def _play(self, level: str) -> bool:
        """One board. False if the player walked away from it."""
        field = Minefield.closed(DIFFICULTIES[level])
        began = time.monotonic()
        while not field.is_over:
            self._screen.say(draw_field(field.rows, field.flags_left, self._ascii_only))
            if (moved := await self._next_move(field)) is None:
                return False
            field = moved
        self._show_ending(field, level, round((time.monotonic() - began) * 1000))
        return True

    async def _next_move(self, field: Minefield) -> Minefield | None:
        while (typed := normalize(await self._screen.ask(command_list(COMMANDS)))) not in QUIT_WORDS:
            if typed in HELP_WORDS:
                self._screen.say(help_table(COMMANDS))
            elif typed == "hint":
                self._screen.say(hint(field), "yellow")
            elif typed:
                try:
                    return self._apply(
                        field, read_move(typed, field.difficulty.width, field.difficulty.height)
                    )
                except UserError as error:
                    self._screen.warn(str(error))
        return None

    def _apply(self, field: Minefield, move: CellMove) -> Minefield:
        try:
            if move.verb == "open":
                return field.open(move.x, move.y, self._random, self._dealer)
            return field.flag(move.x, move.y) if move.verb == "flag" else field.chord(move.x, move.y)
        except Refusal as refusal:
            raise refused_move(move, refusal.error_type, refusal.message, refusal.reason) from None

    def _show_ending(self, field: Minefield, level: str, ms: int) -> None:
        say = self._screen.say
        say(draw_field(field.revealed_rows(), field.flags_left, self._ascii_only, field.exploded))
        say(*((messages.LOST(), "bold red") if field.is_lost else (messages.WON(), "bold green")))
        say(messages.TOTAL_TIME(time=clock(ms // 1000)))
        if field.is_cleared and self._best.record(level, ms):
            say(messages.NEW_BEST(), "yellow")


def hint(field: Minefield) -> str:
    if not field.mines:
        return messages.HINT_FIRST(x=field.difficulty.width // 2 + 1, y=field.difficulty.height // 2 + 1)
    if (cell := safe_cell(field.rows, field.difficulty.mines)) is None:
        return messages.NO_HINT()
    x, y = cell
    return (messages.HINT_FLAGGED if field.rows[y][x] == FLAG else messages.HINT)(x=x + 1, y=y + 1)
