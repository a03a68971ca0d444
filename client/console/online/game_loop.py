"""The loop of an online game: updates come from the broker while commands come from the player."""

import asyncio
from contextlib import suppress

from client import ConnectionFailed, Notice, Refused, Seat
from client.console.games.lee_soon_sin.view import CoinView
from client.console.games.minesweeper.view import MinesweeperView
from client.console.games.plugin.view import PluginView
from client.console.games.twenty48.view import RaceView
from client.console.games.view import GameView
from client.console.messages import common
from client.console.messages.commands import QUIT
from client.console.messages.errors import explain
from client.console.messages.phrase import UserError
from client.console.online.room_commands import RoomCommands
from client.console.ui.commands import is_command, words_of
from client.console.ui.layout import lines
from client.console.ui.prompts import confirm
from client.console.ui.screen import Screen, Shortcuts
from game.dto import GameErrorDto, GameStateDto, Result
from game.errors import ErrorType

VIEWS: dict[str, type[GameView]] = {
    "lee-soon-sin": CoinView,
    "minesweeper": MinesweeperView,
    "2048": RaceView,
}
NOTICES = {
    Notice.RECONNECTING: common.RECONNECTING,
    Notice.RECONNECTED: common.RECONNECTED,
    Notice.MISSED_UPDATES: common.MISSED_UPDATES,
    Notice.STALE_STATE: common.STALE_STATE,
}


class GameLoop:
    """Shows one session's updates and runs the player's commands, until the game ends."""

    def __init__(self, screen: Screen, seat: Seat, ascii_only: bool) -> None:
        self._screen = screen
        self._seat = seat
        self._view = VIEWS.get(seat.state.game, PluginView)(screen, seat, ascii_only)
        self._commands = RoomCommands(self._view)
        self._busy = False  # whether a command is waiting for its answer
        self._typed: asyncio.Queue[str] = asyncio.Queue()
        self._offline = asyncio.Event()
        self._began = not self._view.is_waiting
        self._quit_at: int | None = None  # the version of the last state before the player quit

    @property
    def _has_left(self) -> bool:
        """Whether the table has caught up with the player's leaving."""
        return self._quit_at is not None and self._view.state.version > self._quit_at

    async def run(self, *, start_at_once: bool = False) -> None:
        """Until the game ends or the player leaves. Raises if the seat is lost or out of reach."""
        if start_at_once:
            await self._view.start_at_once()
        tasks = [
            asyncio.create_task(work)
            for work in (self._show_updates(), self._read_input(), self._run_commands())
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            self._screen.show(None)
        await asyncio.gather(*done)

    async def _show_updates(self) -> None:
        self._show()
        async for update in self._seat:
            if isinstance(update, GameStateDto):
                self._on_state(update)
            elif isinstance(update, GameErrorDto):
                self._on_event(update)
                if update.error_type == ErrorType.CONNECTION_LOST:
                    return
            else:
                self._on_notice(update)
        if result := self._view.state.result:
            self._show_ending(result)
        else:
            self._screen.say(common.YOU_LEFT())

    async def _read_input(self) -> None:
        """Apart from `_run_commands`, so that `quit` is heard even while a command waits for the network."""
        while not is_command(typed := await self._next_line(), QUIT):
            self._typed.put_nowait(typed)
        self._typed.put_nowait(typed)
        await self._offline.wait()
        raise ConnectionFailed(common.QUIT_OFFLINE())

    async def _next_line(self) -> str:
        """The next line that is not blank, and that the player has confirmed if need be."""
        while True:
            try:
                typed = await self._screen.read()
            except EOFError:
                if self._seat.user_id is None and not self._screen.live:
                    await asyncio.Future()  # a watcher needs no input
                typed = QUIT.name()
            with suppress(EOFError):  # Ctrl-D at the question is no answer
                question = self._commands.warning(typed) if self._screen.live else None
                if typed and (not question or await confirm(self._screen, question)):
                    return typed

    async def _run_commands(self) -> None:
        while True:
            typed = await self._typed.get()
            self._busy = True
            try:
                await (self._quit() if is_command(typed, QUIT) else self._commands.run(typed))
            except Refused as refusal:
                self._show_error(explain(refusal.code, refusal.message, refusal.reason))
            except UserError as error:
                self._show_error(str(error))
            except ConnectionFailed:
                continue  # `_show_updates` learns of it too, and reports it
            finally:
                self._busy = False
            if self._screen.live:
                self._show()

    async def _quit(self) -> None:
        self._quit_at = self._seat.state.version
        await self._seat.leave()

    def _show_error(self, sentence: str) -> None:
        self._screen.warn(sentence)
        self._screen.say_if_piped(self._view.command_hint())

    def _shortcuts(self) -> Shortcuts:
        """Enter does nothing until the last command's result is on show."""
        settled = (
            not self._busy and self._typed.empty() and self._view.state.version == self._seat.state.version
        )
        default = self._view.default_command() if settled else None
        return Shortcuts(default.name() if default else None, self._view.keys(), words_of(self._commands.all))

    def _on_state(self, state: GameStateDto) -> None:
        if state.version <= self._view.state.version:
            return  # from before the table was first drawn
        for news in self._view.update(state):
            self._screen.say(news)
        self._began |= not self._view.is_waiting and state.result is None
        self._show()

    def _on_event(self, event: GameErrorDto) -> None:
        if self._quit_at is None or event.user_id != self._seat.user_id:
            name = self._view.roster.name(event.user_id)
            self._screen.say(explain(event.error_type, event.message, name=name), "yellow")

    def _on_notice(self, notice: Notice) -> None:
        self._screen.say(NOTICES[notice](), "yellow")
        if notice is Notice.RECONNECTING:
            self._offline.set()
        elif notice is Notice.RECONNECTED:
            self._offline.clear()

    def _show(self) -> None:
        if self._has_left or self._view.state.result:
            self._screen.show(None)
        else:
            self._screen.show(self._view.panel, self._shortcuts)

    def _show_ending(self, result: Result) -> None:
        ending = self._view.ending(result) if self._began else ()
        closing = common.ENDED_BY_PRESIDENT if result.reason == "deleted" else common.GAME_OVER
        if self._has_left:
            closing = common.YOU_LEFT
        self._screen.say(lines("", *ending, closing()))
