"""The loop of an online game: updates come from the broker while commands come from the player."""

import asyncio

from rich.text import Text

from client import ConnectionFailed, Notice, Refused, Seat
from client.console.games.lee_soon_sin.view import CoinView
from client.console.games.minesweeper.view import MinesweeperView
from client.console.games.plugin.view import PluginView
from client.console.games.twenty48.view import RaceView
from client.console.games.view import GameView
from client.console.messages import common
from client.console.messages.errors import explain
from client.console.messages.phrase import UserError
from client.console.ui.layout import help_table, lines
from client.console.ui.prompts import HELP_WORDS, QUIT_WORDS, normalize
from client.console.ui.screen import Screen
from game.dto import GameErrorDto, GameStateDto, Result
from game.errors import ErrorType

VIEWS: dict[str, type[GameView]] = {
    "lee-soon-sin": CoinView,
    "minesweeper": MinesweeperView,
    "2048": RaceView,
}
VERBS = {"start": "start-game", "bot": "add-bot", "end": "delete"}
NOTICES = {
    Notice.RECONNECTING: common.RECONNECTING,
    Notice.RECONNECTED: common.RECONNECTED,
    Notice.STALE_STATE: common.STALE_STATE,
}


class GameLoop:
    """Shows one session's updates and runs the player's commands, until the game ends."""

    def __init__(self, screen: Screen, seat: Seat, ascii_only: bool) -> None:
        self._screen = screen
        self._seat = seat
        self._view = VIEWS.get(seat.state.game, PluginView)(screen, seat, ascii_only)
        self._typed: asyncio.Queue[str] = asyncio.Queue()
        self._offline = asyncio.Event()
        self._began = not self._view.is_waiting
        self._quit_at: int | None = None  # the version of the last state before the player quit

    @property
    def _has_left(self) -> bool:
        """Whether the table has caught up with the player's leaving."""
        return self._quit_at is not None and self._view.state.version > self._quit_at

    async def run(self) -> None:
        """Until the game ends or the player leaves. Raises if the seat is lost or out of reach."""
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
        try:
            while normalize(typed := await self._screen.read()) not in QUIT_WORDS:
                self._typed.put_nowait(typed)
        except EOFError:
            if self._seat.user_id is None and not self._screen.live:
                await asyncio.Future()  # a watcher needs no input
        self._typed.put_nowait("quit")
        await self._offline.wait()
        raise ConnectionFailed(common.QUIT_OFFLINE())

    async def _run_commands(self) -> None:
        while True:
            typed = await self._typed.get()
            try:
                await self._run_command(typed)
            except Refused as refusal:
                self._show_error(explain(refusal.code, refusal.message, refusal.reason))
            except UserError as error:
                self._show_error(str(error))
            except ConnectionFailed:
                continue  # `_show_updates` learns of it too, and has the last word

    async def _run_command(self, typed: str) -> None:
        word = normalize(typed)
        if word == "quit":
            self._quit_at = self._seat.state.version
            await self._seat.leave()
        elif word in HELP_WORDS:
            self._screen.say(self._help())
        elif word and self._seat.user_id is None:
            raise UserError(common.ONLY_WATCHING())
        elif word in VERBS:
            await self._seat.send(VERBS[word])
        elif word:
            await self._view.move(typed)

    def _show_error(self, sentence: str) -> None:
        self._screen.warn(sentence)
        self._screen.say_if_piped(self._view.command_hint())

    def _help(self) -> Text:
        start = {} if self._view.starts_by_itself else {"start": common.HELP_START}
        ends = {"end": common.HELP_END, "quit": common.HELP_QUIT}
        return help_table({**start, "bot": common.HELP_BOT, **self._view.commands, **ends})

    def _on_state(self, state: GameStateDto) -> None:
        if state.version <= self._view.state.version:
            return  # from before the table was first drawn
        for news in self._view.update(state):
            self._screen.say(news)
        self._began |= not self._view.is_waiting and state.result is None
        self._show()

    def _on_event(self, event: GameErrorDto) -> None:
        if self._quit_at is None or event.user_id != self._seat.user_id:
            name = self._view.name(event.user_id)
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
            self._screen.show(self._view.panel, self._view.keys())

    def _show_ending(self, result: Result) -> None:
        ending = self._view.ending(result) if self._began else ()
        closing = common.ENDED_BY_PRESIDENT if result.reason == "deleted" else common.GAME_OVER
        if self._has_left:
            closing = common.YOU_LEFT
        self._screen.say(lines("", *ending, closing()))
