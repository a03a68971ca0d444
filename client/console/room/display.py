"""Shows one session's updates: news in the transcript, and the game in the panel."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from rich.text import Text

from client import ChatLineDto, ConnectionFailed, Notice, Refused, Seat
from client.console.games.description import Games, find_game
from client.console.games.lee_soon_sin import CoinView
from client.console.games.minesweeper.view import FieldView
from client.console.games.plugin import PluginView
from client.console.games.twenty48 import RaceView
from client.console.games.view import GameView, Send
from client.console.messages import PHRASES, common
from client.console.ui.layout import lines
from client.console.ui.screen import Screen, Shortcuts
from game import ErrorType, GameErrorDto, GameEventDto, GameStateDto, Result

VIEWS: dict[str, type[GameView]] = {
    "lee-soon-sin": CoinView,
    "minesweeper": FieldView,
    "minesweeper-solo": FieldView,
    "2048": RaceView,
}
CLOSINGS = {"deleted": common.ENDED_BY_PRESIDENT, "game-error": common.GAME_FAILED}
FAREWELL_SECONDS = 3


def make_view(screen: Screen, games: Games, user_id: str | None, state: GameStateDto, send: Send) -> GameView:
    return VIEWS.get(state.game, PluginView)(screen, find_game(state.game, games), user_id, state, send)


@dataclass
class SessionDisplay:
    """Feeds a seat's updates to its view. With `stays`, it goes on after the end, for chat and a rematch."""

    _screen: Screen
    games: Games
    stays: bool
    _shortcuts: Callable[[], Shortcuts]
    _heard: set[str]  # the ids of the chat lines that have been shown, in this room's earlier games too
    seat: Seat

    def __post_init__(self) -> None:
        self.view = self._new_view()
        self.offline = asyncio.Event()
        self._catching_up: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._began = not self.view.is_waiting
        self._has_shown_ending = False
        self._quit_at: int | None = None  # the version of the last state before the player quit

    @property
    def is_current(self) -> bool:
        """Whether the newest state is on show, and commands are still taken."""
        state = self.view.state
        takes_commands = not state.result or (self._has_shown_ending and not self._is_done)
        return state is self.seat.state and takes_commands

    @property
    def follows(self) -> bool:
        """Whether this is a watcher whose kept room has gone on to its next game."""
        state, is_watcher = self.view.state, self.seat.user_id is None
        return bool(self.stays and is_watcher and state.rematch and state.room_options.keep_seconds)

    async def until_current(self) -> None:
        while not self.is_current:
            self._changed.clear()
            await self._changed.wait()

    async def run(self) -> None:
        """Until the player is done with this session. Raises if the seat is lost or out of reach."""
        self._show_state()
        try:
            if not self._is_done:
                await self._show_updates()
        except (ConnectionFailed, Refused) as failure:
            if not self.view.state.result or (isinstance(failure, Refused) and failure.reason == "kicked"):
                raise
        finally:
            if self._catching_up:
                self._catching_up.cancel()

    async def leave(self) -> None:
        self._quit_at = self.seat.state.version
        # After the end it only tells the others not to wait, which is not worth waiting long for.
        with suppress(TimeoutError):
            async with asyncio.timeout(FAREWELL_SECONDS if self.seat.state.result else None):
                await self.seat.leave()

    @property
    def _has_left(self) -> bool:
        """Whether the view has caught up with the player's leaving."""
        return self._quit_at is not None and self.view.state.version > self._quit_at

    @property
    def _is_done(self) -> bool:
        lingers = self.stays and self._began and self._quit_at is None and not self.follows
        return self._has_shown_ending and not lingers

    async def _show_updates(self) -> None:
        self._catching_up = asyncio.create_task(self._catch_up_on_chat())
        async for update in self.seat.updates():
            if isinstance(update, GameStateDto):
                self._on_state(update)
            elif isinstance(update, GameEventDto):
                self._announce(update)
            elif isinstance(update, GameErrorDto):
                self._on_event(update)
                if update.error_type == ErrorType.CONNECTION_LOST:
                    return
            else:
                self._on_notice(update)
            if self._is_done:
                return
        if not self.view.state.result:
            self._screen.say(common.YOU_LEFT())

    def _new_view(self) -> GameView:
        return make_view(self._screen, self.games, self.seat.user_id, self.seat.state, self.seat.send)

    def _announce(self, event: GameEventDto) -> None:
        if isinstance(event, ChatLineDto):
            if event.id in self._heard:
                return
            self._heard.add(event.id)
        told = self.view.describe_announcement(event)
        self._screen.say(Text.assemble((f"{common.PRIVATE()} " * event.private, "bold red"), told))

    async def _catch_up_on_chat(self) -> None:
        if self.seat.user_id or self.seat.state.room_options.public_chat:
            with suppress(ConnectionFailed, Refused):  # the seat's updates report what matters of these
                for line in await self.seat.chat():
                    self._announce(line)

    def _on_state(self, state: GameStateDto) -> None:
        # An older one is from before the view was first drawn, unless the store has gone back to it.
        shown = self.view.state
        if state.version > shown.version or (state is self.seat.state and state is not shown):
            self._has_shown_ending &= state.result is not None
            if state.game != shown.game:
                self.view = self._new_view()
                state = self.view.state
                self._screen.say(common.NEXT_GAME(game=self.view.game.shown_title()), "bold")
            for news in self.view.update(state):
                self._screen.say(news)
            self._began |= not self.view.is_waiting and state.result is None
            self._show_state()

    def _on_event(self, event: GameErrorDto) -> None:
        if (event.error_type, event.reason) == (ErrorType.CONNECTION_LOST, "kicked"):
            raise Refused(event)
        is_own_leaving = self._quit_at is not None and event.user_id == self.seat.user_id
        if not is_own_leaving and (told := self.view.describe_event(event)):
            self._screen.say(told, "yellow")

    def _on_notice(self, notice: Notice) -> None:
        # The broker closes a duel's connections at its end.
        if notice is Notice.STALE_STATE or not self.view.state.result:
            self._screen.say(PHRASES["notices"][notice.value](), "yellow")
        if notice is Notice.RECONNECTING:
            self.offline.set()
        elif notice is Notice.RECONNECTED:
            self.offline.clear()
            self._catching_up = asyncio.create_task(self._catch_up_on_chat())

    def _show_state(self) -> None:
        state = self.view.state
        if state.result and not self._has_shown_ending:
            self._screen.show(None)
            self._show_ending(state.result)
        self._screen.show(None if self._has_left or self._is_done else self.view.panel, self._shortcuts)
        self._changed.set()

    def _show_ending(self, result: Result) -> None:
        self._has_shown_ending = True
        ending = self.view.ending(result) if self._began and result.reason != "game-error" else ()
        closing = CLOSINGS.get(result.reason, common.GAME_OVER)
        state = self.view.state
        is_a_series = any(each.games > 1 for each in state.standings)
        standings = self.view.roster.standings(state) if is_a_series else []
        self._screen.say(lines("", *ending, *standings, common.YOU_LEFT() if self._has_left else closing()))
        if self._is_done and not self.follows and (rematch := state.rematch):
            self._screen.say(f"{common.REMATCH_OPEN()} {common.ENTRY_CODE(code=rematch.entry_code)}")
