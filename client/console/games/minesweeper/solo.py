"""Minesweeper for one, with no broker."""

import time
from random import Random

from rich.cells import set_cell_size
from rich.text import Text

from client.console.games.minesweeper import messages
from client.console.games.minesweeper.board import (
    MOVES,
    CellMove,
    draw_field,
    draw_last_field,
    implied_open,
    read_move,
    refused_move,
)
from client.console.games.minesweeper.saved import Attempt, SavedField, from_saved, to_saved
from client.console.messages import common
from client.console.messages.commands import EXIT, HELP, NEW
from client.console.messages.phrase import UserCommand, UserError, clock
from client.console.saved.games import GamesFile, SaveSlot
from client.console.saved.scores import BestTimes
from client.console.ui.commands import is_command, not_one_of, parse
from client.console.ui.keyboard import look_up
from client.console.ui.layout import command_list, heading, help_table, numbered
from client.console.ui.prompts import ask_until_valid, retry_or_exit
from client.console.ui.screen import Screen
from game.rules.minesweeper.field import DIFFICULTIES, FLAG, Minefield, deal
from game.rules.minesweeper.solver import deal_without_guessing, safe_cell
from game.wire.errors import Refusal

COMMANDS = (*MOVES, messages.HINT_COMMAND, NEW, EXIT, HELP)
LEVEL_NAMES = {
    name: level
    for number, level in enumerate(DIFFICULTIES, 1)
    for name in (str(number), *messages.LEVELS[level])
}


class SoloMinesweeper:
    """Offline Minesweeper, saved after every move."""

    def __init__(
        self, screen: Screen, ascii_only: bool, seed: int | None = None, no_guess: bool = False
    ) -> None:
        self._screen = screen
        self._ascii_only = ascii_only
        self._random = Random(seed)
        self._dealer = deal_without_guessing if no_guess else deal
        self._best = BestTimes(screen.warn)
        self._slot = SaveSlot("minesweeper.json", GamesFile[SavedField], screen.warn)
        # A script's first line is a difficulty, so it gets a saved board only by asking for it.
        self._continues = screen.live and seed is None

    async def run(self) -> None:
        attempt = self._saved_attempt() if self._continues else None
        while attempt := attempt or await self._choose_board():
            if not await self._play(attempt):
                return
            attempt = None

    def _saved_attempt(self) -> Attempt | None:
        if attempt := self._slot.take_over(from_saved):
            self._screen.say(common.CONTINUING())
        return attempt

    async def _choose_board(self) -> Attempt | None:
        self._screen.say(heading(common.GAMES["minesweeper"]()))
        best_times = self._best.by_level()
        for number, (level, size) in enumerate(DIFFICULTIES.items(), 1):
            label = Text(set_cell_size(messages.LEVELS[level](), 8))
            label.append(messages.LEVEL_SIZE(width=size.width, height=size.height, mines=size.mines))
            if level in best_times:
                label.append(f"  {messages.BEST_TIME(time=clock(best_times[level] // 1000))}", "yellow")
            self._screen.say(numbered(number, label))
        if self._slot.has_game(from_saved):
            self._screen.say(messages.CAN_CONTINUE(), "dim")
        return await ask_until_valid(
            self._screen, messages.ASK_LEVEL(), self._read_level, messages.LEVELS["easy"]()
        )

    def _read_level(self, answer: str) -> Attempt | None:
        if is_command(answer, EXIT):
            return None
        if is_command(answer, messages.CONTINUE) and (attempt := self._saved_attempt()):
            return attempt
        if (level := look_up(answer, LEVEL_NAMES)) is None:
            raise not_one_of(messages.UNKNOWN_LEVEL(), answer, LEVEL_NAMES)
        return Attempt(level, Minefield.closed(DIFFICULTIES[level]))

    async def _play(self, attempt: Attempt) -> bool:
        """One board. True if the player wants another."""
        level, field, earlier_ms = attempt
        began = time.monotonic()

        def so_far() -> Attempt:
            return Attempt(level, field, earlier_ms + round((time.monotonic() - began) * 1000))

        try:
            while not field.is_over:
                self._slot.save(to_saved(so_far()))
                self._screen.say(draw_field(field.rows, field.flags_left, self._ascii_only))
                moved = await self._next_move(field)
                if moved is NEW:
                    field = Minefield.closed(field.difficulty)  # which is not saved
                if not isinstance(moved, Minefield):
                    return moved is NEW
                field = moved
        finally:
            self._slot.save(to_saved(so_far()), playing=False)
        self._show_ending(so_far())
        await retry_or_exit(self._screen)
        return True

    async def _next_move(self, field: Minefield) -> Minefield | UserCommand:
        """The field after a move, or else NEW or EXIT."""
        while True:
            if not (typed := await self._screen.ask(command_list(COMMANDS[:-1]))):
                continue
            try:
                command, rest = parse(typed, COMMANDS, implied_open(typed))
                if command in MOVES:
                    return self._apply(field, read_move(command, rest, field.rows))
            except UserError as error:
                self._screen.warn(str(error))
                continue
            if command in (NEW, EXIT):
                return command
            self._screen.say(help_table(COMMANDS) if command is HELP else Text(hint(field), "yellow"))

    def _apply(self, field: Minefield, move: CellMove) -> Minefield:
        try:
            if move.verb == "open":
                return field.open(move.x, move.y, self._random, self._dealer)
            return field.flag(move.x, move.y) if move.verb == "flag" else field.chord(move.x, move.y)
        except Refusal as refusal:
            raise refused_move(move, refusal.error_type, refusal.message, refusal.reason) from None

    def _show_ending(self, attempt: Attempt) -> None:
        level, field, ms = attempt
        say = self._screen.say
        say(
            draw_last_field(
                field.revealed_rows(), field.flags_left, self._ascii_only, field.exploded, field.wrong_flags
            )
        )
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
