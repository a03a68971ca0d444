"""Plays a seat through its game and any rematches, and finds a way back in if the seat has expired."""

from typing import Any

from client import Client, Refused, Seat
from client.console.messages import common
from client.console.messages.phrase import UserError
from client.console.online.descriptions import fetch_games
from client.console.online.invitation import console_command, invite, suggest
from client.console.online.saved_seats import SeatExpired, SeatKeeper
from client.console.room.game_loop import GameLoop
from client.console.saved.seats import SavedSeat
from client.console.settings import ConsoleSettings
from client.console.ui.prompts import Abandoned, confirm
from client.console.ui.screen import Screen
from game import Phase


class Player:
    """The console's player on one broker. A seat on a private broker is not saved."""

    def __init__(
        self, screen: Screen, settings: ConsoleSettings, client: Client, *, private: bool = False
    ) -> None:
        self._screen = screen
        self._settings = settings
        self._client = client
        self._private = private
        self._keeper = SeatKeeper(screen, settings)
        self._stays = screen.live or settings.stay
        self._expired: SavedSeat | None = None  # while we watch a game in which we had a seat

    async def play(self, seat: Seat, *, at_once: bool = False) -> None:
        """`at_once` skips the waiting room, as against bots."""
        while True:
            try:
                return await self._play(seat, at_once)
            except SeatExpired as expired:
                seat, at_once = await self._come_back(expired.seat), False

    async def resume(self, saved: SavedSeat) -> None:
        try:
            seat = await self._keeper.resume(self._client, saved)
        except SeatExpired:
            seat = await self._come_back(saved)
        await self.play(seat)

    async def _play(self, seat: Seat, at_once: bool) -> None:
        is_guest = seat.user_id and not seat.state.is_president
        with self._keeper.keeping():
            self._save(seat)
            games = await fetch_games(self._settings)
            if seat.state.game_state is Phase.WAITING_ROOM and not (is_guest or at_once or self._private):
                await invite(self._screen, self._settings, seat.state)
            await GameLoop(self._screen, games, self._stays, self._rematch).run(seat, at_once)

    async def _rematch(self, seat: Seat, choices: dict[str, Any]) -> Seat:
        offered = seat.state.rematch
        if seat.user_id is None and not offered:
            raise UserError(common.NO_REMATCH_YET())
        if self._expired and offered:
            new = await self._join_again(self._expired, offered.entry_code)
            await seat.close()
        else:
            new = await seat.rematch(**choices)
        self._save(new)
        return new

    async def _come_back(self, saved: SavedSeat) -> Seat:
        """A new seat in the same game, or a view of its ending from which to join the rematch."""
        self._screen.warn(common.SEAT_GONE())
        try:
            watcher = await self._client.watch(saved.session_id)
        except Refused:
            raise Abandoned from None
        state = watcher.state
        is_between_games = state.result and state.room_options.keep_seconds
        if state.result and self._stays and not is_between_games:
            self._expired = saved
            return watcher
        await watcher.close()
        is_late_open = state.room_options.late_join and not state.result
        can_join = state.game_state is Phase.WAITING_ROOM or is_late_open or is_between_games
        if code := state.rematch.entry_code if state.rematch else can_join and state.entry_code:
            if not self._screen.live:
                suggest(self._screen, common.TO_JOIN_AGAIN, console_command(self._settings, "join", code))
            elif await confirm(self._screen, common.ASK_JOIN_AGAIN(), default=True):
                return await self._join_again(saved, code)
        raise Abandoned

    async def _join_again(self, saved: SavedSeat, code: str) -> Seat:
        seat = await self._client.join(code, saved.name, user_id=saved.user_id)
        self._expired = None
        return seat

    def _save(self, seat: Seat) -> None:
        if not self._private:
            self._keeper.save(seat)
