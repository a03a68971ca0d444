"""The loop of an online game and its rematches."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from client import ConnectionFailed, Seat
from client.console.games.description import Games
from client.console.messages import SHARED, UserCommand, UserError, common
from client.console.room import commands
from client.console.room.display import SessionDisplay
from client.console.ui.layout import lines
from client.console.ui.screen import Screen, Shortcuts
from client.console.ui.typed import is_command, parse, words_of

Rematch = Callable[[Seat, dict[str, Any]], Awaitable[Seat]]  # takes the president's choices

LONGEST_CHAT = 500


class GameLoop:
    """Reads lines and runs them one at a time, while a SessionDisplay shows the game."""

    def __init__(self, screen: Screen, seat: Seat, games: Games, stays: bool, rematch: Rematch) -> None:
        self._screen = screen
        self._rematch = rematch
        self._display = SessionDisplay(screen, games, stays, self._shortcuts, set(), seat)
        self._typed: asyncio.Queue[tuple[str, str | None]] = asyncio.Queue()  # each with its stage
        self._busy = False  # whether a command is waiting for its answer
        self._switching = asyncio.Lock()  # held while a rematch closes one seat and opens the next

    @property
    def seat(self) -> Seat:
        return self._display.seat

    async def run(self, at_once: bool) -> None:
        """Until the last game ends or the player leaves. Raises if the seat is lost or out of reach."""
        if at_once:
            await self._display.view.start_at_once()
        work = self._show_sessions(), self._read_input(), self._run_commands()
        tasks = [asyncio.create_task(each) for each in work]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            self._screen.show(None)
        await asyncio.gather(*done)
        if self._display.view.state.result:
            with suppress(ConnectionFailed):
                await self._display.leave()

    async def _show_sessions(self) -> None:
        shown = None
        while shown is not self._display:
            shown = self._display
            await shown.run()
            async with self._switching:
                if shown is self._display and shown.follows:
                    self._display = replace(shown, seat=await self._rematch(shown.seat, {}))

    async def _read_input(self) -> None:
        """Separate from `_run_commands`, so that `quit` is read while a command waits for the network."""
        typed = ""
        while not is_command(typed, SHARED.QUIT):
            typed = await self._next_line()
            self._typed.put_nowait((typed, self._screen.line_stage))
        await self._display.offline.wait()
        if not self._display.view.state.result:
            raise ConnectionFailed(common.QUIT_OFFLINE())

    async def _next_line(self) -> str:
        """The next line that is not blank, and that the player has confirmed if need be."""
        while True:
            try:
                typed = await self._screen.read()
            except EOFError:
                if self.seat.user_id is None and not self._display.stays:
                    await asyncio.Future()  # a watcher needs no input
                typed = SHARED.QUIT.name()
            with suppress(EOFError):  # Ctrl-D at the question is no answer
                question = self._screen.live and commands.warning(typed, self._display.view)
                if typed and (not question or await self._screen.confirm(question)):
                    return typed

    async def _run_commands(self) -> None:
        while True:
            typed, stage = await self._typed.get()
            self._busy = True
            await self._display.until_current()
            view = self._display.view
            # The display learns of a failed connection too, and reports it.
            with suppress(ConnectionFailed), view.showing_errors():
                command, arguments = parse(typed, commands.all_commands(view), view.implied)
                await self._run_command(command, arguments, stage)
            self._busy = False

    async def _run_command(self, command: UserCommand, arguments: str, stage: str | None) -> None:
        view = self._display.view
        if command is SHARED.QUIT:
            await self._display.leave()
        elif command is SHARED.HELP:
            self._screen.say(commands.help_text(view))
        elif command is SHARED.WHO:
            people = *view.roster.listing(view.state), *view.roster.standings(view.state)
            self._screen.say(lines(view.title(*view.entry_code()), *people))
        elif command is SHARED.GAME and not arguments:
            raise UserError(common.WHICH_ONE(names=", ".join(self._display.games)))
        elif command is SHARED.REMATCH or (command is SHARED.GAME and view.state.result):
            await self._play_again(arguments, at_once=self._screen.live and command is SHARED.REMATCH)
        elif self.seat.user_id is None:
            raise UserError(common.ONLY_WATCHING())
        else:
            await self._run_players_command(command, arguments, stage)

    async def _run_players_command(self, command: UserCommand, arguments: str, stage: str | None) -> None:
        view = self._display.view
        if command is SHARED.SAY:
            if not 1 <= len(arguments) <= LONGEST_CHAT:
                raise UserError(common.CHAT_LENGTH(longest=LONGEST_CHAT))
            # It is for those who could hear it when its first key was pressed, as a wolf's at night.
            await self.seat.say(arguments, stage=stage)
        elif view.state.result and command not in commands.BETWEEN_GAMES:
            raise UserError(common.GAME_OVER())
        elif command in commands.VERBS:
            await commands.send_verb(command, arguments, view, self._display.games)
        else:
            await view.move(command, arguments)

    async def _play_again(self, typed_game: str, at_once: bool) -> None:
        if not self._display.view.state.result:
            raise UserError(common.REMATCH_TOO_EARLY())
        choices = commands.read_next_game(typed_game, self._display.view.game, self._display.games)
        async with self._switching:
            self._display = replace(self._display, seat=await self._rematch(self.seat, choices))
        if at_once and self._display.view.has_only_bots_to_wait_for():
            await self._display.view.start_at_once()

    def _shortcuts(self) -> Shortcuts:
        """Enter does nothing until the last command's result is on show."""
        view = self._display.view
        settled = not self._busy and self._typed.empty() and self._display.is_current
        default = view.default_command() if settled else None
        words = words_of(commands.all_commands(view))
        return Shortcuts(default.name() if default else None, view.keys(), words, view.state.stage)
