"""Minesweeper for one."""

import time
from random import Random

from rich.cells import set_cell_size
from rich.text import Text

from client.console.dialogue import (
    HELP_WORDS,
    QUIT_WORDS,
    fold,
    heading,
    manual,
    numbered,
    offer,
    retry_or_exit,
)
from client.console.minefield import CellMove, draw_field, read_move, refused_move
from client.console.saved.scores import BestTimes
from client.console.screen import Screen
from client.console.words import common, mines
from client.console.words.phrase import Mistake, clock
from game.errors import Refusal
from game.rules.minesweeper.field import DIFFICULTIES, FLAG, Minefield, deal
from game.rules.minesweeper.solver import deal_without_guessing, safe_cell

COMMANDS = mines.HELP | {"hint": mines.HELP_HINT, "exit": common.HELP_EXIT}
LEVEL_NAMES = {
    name: level
    for number, level in enumerate(DIFFICULTIES, 1)
    for name in (str(number), *mines.LEVELS[level])
}


class SoloMinesweeper:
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
            label = Text(set_cell_size(mines.LEVELS[level](), 8))
            label.append(mines.LEVEL_SIZE(width=size.width, height=size.height, mines=size.mines))
            if level in best_times:
                label.append(f"  {mines.BEST_TIME(time=clock(best_times[level] // 1000))}", "yellow")
            self._screen.say(numbered(number, label))
        while (answer := fold(await self._screen.ask(mines.ASK_LEVEL()))) not in (*LEVEL_NAMES, *QUIT_WORDS):
            self._screen.warn(mines.UNKNOWN_LEVEL())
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
        self._conclude(field, level, round((time.monotonic() - began) * 1000))
        return True

    async def _next_move(self, field: Minefield) -> Minefield | None:
        while (typed := fold(await self._screen.ask(offer(COMMANDS)))) not in QUIT_WORDS:
            if typed in HELP_WORDS:
                self._screen.say(manual(COMMANDS))
            elif typed == "hint":
                self._screen.say(hint(field), "yellow")
            elif typed:
                try:
                    return self._apply(
                        field, read_move(typed, field.difficulty.width, field.difficulty.height)
                    )
                except Mistake as mistake:
                    self._screen.warn(str(mistake))
        return None

    def _apply(self, field: Minefield, move: CellMove) -> Minefield:
        try:
            if move.verb == "open":
                return field.open(move.x, move.y, self._random, self._dealer)
            return field.flag(move.x, move.y) if move.verb == "flag" else field.chord(move.x, move.y)
        except Refusal as refusal:
            raise refused_move(move, refusal.error_type, refusal.message, refusal.reason) from None

    def _conclude(self, field: Minefield, level: str, ms: int) -> None:
        say = self._screen.say
        say(draw_field(field.revealed_rows(), field.flags_left, self._ascii_only, field.exploded))
        say(*((mines.LOST(), "bold red") if field.is_lost else (mines.WON(), "bold green")))
        say(mines.TOTAL_TIME(time=clock(ms // 1000)))
        if field.is_cleared and self._best.offer(level, ms):
            say(mines.NEW_BEST(), "yellow")


def hint(field: Minefield) -> str:
    if not field.mines:
        return mines.HINT_FIRST(x=field.difficulty.width // 2 + 1, y=field.difficulty.height // 2 + 1)
    if (cell := safe_cell(field.rows, field.difficulty.mines)) is None:
        return mines.NO_HINT()
    x, y = cell
    return (mines.HINT_FLAGGED if field.rows[y][x] == FLAG else mines.HINT)(x=x + 1, y=y + 1)
