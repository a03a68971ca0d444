"""The loop of an online game and its rematches."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from client import ConnectionFailed, Refused, Seat
from client.console.games.catalog import Games
from client.console.games.view import GameView
from client.console.messages import UserError, common
from client.console.messages.commands import GAME, QUIT, REMATCH, SAY
from client.console.messages.errors import explain
from client.console.room.chat import RoomChat
from client.console.room.commands import RoomCommands, read_next_game
from client.console.room.display import SessionDisplay
from client.console.ui.prompts import confirm
from client.console.ui.screen import Screen, Shortcuts
from client.console.ui.typed import is_command, words_of

Rematch = Callable[[Seat, dict[str, Any]], Awaitable[Seat]]  # takes the president's choices


class GameLoop:
    """Reads lines and runs them one at a time, while a SessionDisplay shows the game."""

    def __init__(self, screen: Screen, games: Games, stays: bool, rematch: Rematch) -> None:
        self._screen = screen
        self._games = games
        self._stays = stays
        self._rematch = rematch
        self._chat = RoomChat()
        self._typed: asyncio.Queue[tuple[str, float]] = asyncio.Queue()  # each with the time of its first key
        self._busy = False  # whether a command is waiting for its answer
        self._switching = asyncio.Lock()  # held while a rematch closes one seat and opens the next

    async def run(self, seat: Seat, at_once: bool) -> None:
        """Until the last game ends or the player leaves. Raises if the seat is lost or out of reach."""
        self._switch_to(seat)
        if at_once:
            await self._view.start_at_once()
        work = self._show_sessions(), self._read_input(), self._run_commands()
        tasks = [asyncio.create_task(each) for each in work]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            self._screen.show(None)
        await asyncio.gather(*done)
        if self._view.state.result:
            with suppress(ConnectionFailed):
                await self._display.leave()

    @property
    def _view(self) -> GameView:
        return self._display.view

    @property
    def _commands(self) -> RoomCommands:
        return RoomCommands(self._display.seat, self._view, self._games)

    def _switch_to(self, seat: Seat) -> None:
        self._display = SessionDisplay(
            self._screen, seat, self._games, self._chat, self._stays, self._shortcuts
        )

    async def _show_sessions(self) -> None:
        shown = None
        while shown is not self._display:
            shown = self._display
            await shown.run()
            async with self._switching:
                if shown is self._display and shown.follows:
                    self._switch_to(await self._rematch(shown.seat, {}))

    async def _read_input(self) -> None:
        """Separate from `_run_commands`, so that `quit` is read while a command waits for the network."""
        while not is_command(typed := await self._next_line(), QUIT):
            self._typed.put_nowait((typed, self._screen.line_began_at))
        self._typed.put_nowait((typed, self._screen.line_began_at))
        await self._display.offline.wait()
        if not self._view.state.result:
            raise ConnectionFailed(common.QUIT_OFFLINE())

    async def _next_line(self) -> str:
        """The next line that is not blank, and that the player has confirmed if need be."""
        while True:
            try:
                typed = await self._screen.read()
            except EOFError:
                if self._view.seat.user_id is None and not (self._screen.live or self._stays):
                    await asyncio.Future()  # a watcher needs no input
                typed = QUIT.name()
            with suppress(EOFError):  # Ctrl-D at the question is no answer
                question = self._commands.warning(typed) if self._screen.live and typed else None
                if typed and (not question or await confirm(self._screen, question)):
                    return typed

    async def _run_commands(self) -> None:
        while True:
            typed, began_at = await self._typed.get()
            self._busy = True
            await self._display.until_current()
            try:
                await self._run_command(typed, began_at)
            except Refused as refusal:
                self._view.show_error(explain(refusal.code, refusal.message, refusal.reason))
            except UserError as error:
                self._view.show_error(str(error))
            except ConnectionFailed:
                continue  # the display learns of it too, and reports it
            finally:
                self._busy = False
                self._screen.refresh()

    async def _run_command(self, typed: str, began_at: float) -> None:
        command, arguments = self._commands.parse(typed)
        view, seat = self._view, self._display.seat
        if command is QUIT:
            await self._display.leave()
        elif command is SAY and seat.user_id:
            await self._chat.say(arguments, began_at, seat, view)
        elif command is GAME and not arguments:
            raise UserError(common.WHICH_GAME(games=", ".join(self._games)))
        elif command in (REMATCH, GAME) and view.state.result:
            async with self._switching:
                self._switch_to(await self._rematch(seat, read_next_game(arguments, view.game, self._games)))
            if self._screen.live and self._view.has_only_bots_to_wait_for() and command is REMATCH:
                await self._view.start_at_once()
        elif command is REMATCH:
            raise UserError(common.REMATCH_TOO_EARLY())
        else:
            await self._commands.run(command, arguments)

    def _shortcuts(self) -> Shortcuts:
        """Enter does nothing until the last command's result is on show."""
        settled = not self._busy and self._typed.empty() and self._display.is_current
        default = self._view.default_command() if settled else None
        return Shortcuts(default.name() if default else None, self._view.keys(), words_of(self._commands.all))
