"""Plays a seat through its games, saves its token meanwhile, and finds a way back in if it has expired."""

from asyncio import CancelledError
from typing import Any

from msgspec.structs import replace

from client import Client, ConnectionFailed, Refused, Seat
from client.connection.tokens import claims_of
from client.console.messages import UserError, common
from client.console.online.downloads import fetch_games
from client.console.online.invitation import console_command, invite, suggest
from client.console.room.game_loop import GameLoop
from client.console.saved.seats import RECENT, UNDER_WAY, SavedSeat, SeatStore
from client.console.settings import ConsoleSettings
from client.console.ui.prompts import Abandoned, confirm
from client.console.ui.screen import Screen
from game import ErrorType, Phase

SEAT_LOST = (ErrorType.PLAYER_NOT_FOUND, ErrorType.SESSION_NOT_FOUND)


class Player:
    """The console's player on one broker. A seat on a private broker is not saved."""

    def __init__(
        self, screen: Screen, settings: ConsoleSettings, client: Client, *, private: bool = False
    ) -> None:
        self._screen = screen
        self._settings = settings
        self._client = client
        self._private = private
        self._seats, self._recent = SeatStore(UNDER_WAY, screen.warn), SeatStore(RECENT, screen.warn)
        self._held: tuple[Seat, SavedSeat] | None = None
        self._stays = screen.live or settings.stay
        self._expired: SavedSeat | None = None  # while we watch a game in which we had a seat

    async def play(self, seat: Seat, *, at_once: bool = False) -> None:
        """`at_once` skips the waiting room, as against bots."""
        try:
            self._save(seat)
            games = await fetch_games(self._settings)
            is_guest = seat.user_id and not seat.state.is_president
            if seat.state.game_state is Phase.WAITING_ROOM and not (is_guest or at_once or self._private):
                await invite(self._screen, self._settings, seat.state)
            await GameLoop(self._screen, games, self._stays, self._rematch).run(seat, at_once)
        except (ConnectionFailed, CancelledError):
            state = self._held and self._held[0].state
            can_resume = bool(state and (state.room_options.keep_seconds or not state.result))
            if self._release(keep=can_resume) and can_resume:
                suggest(self._screen, common.SEAT_KEPT, console_command(self._settings, "resume"))
            raise
        except Refused as refusal:
            if not ((saved := self._release()) and has_expired(refusal)):
                raise
            await self.play(await self._come_back(saved))
        else:  # a seat that was resumed elsewhere is of use to whoever has it
            self._release(keep=bool(self._held and not self._held[0].resume_token))

    async def resume(self, saved: SavedSeat) -> None:
        await self.play(await self._resume(saved) or await self._come_back(saved))

    async def join(self, code: str) -> Seat:
        """Joining again gives the same seat back. Failing that, the same id, which has the standings."""
        for saved in filter(self._is_own, self._seats.newest_first(code)):
            if seat := await self._resume(saved):
                if seat.state.result and seat.state.room_options.keep_seconds:
                    seat = await seat.rematch()
                    self._retire(saved)
                return seat
        earlier = [each.user_id for each in self._recent.newest_first(code) if self._is_own(each)]
        for user_id in *earlier[:1], None:
            try:
                return await self._client.join(code, self._settings.player_name, user_id=user_id)
            except Refused as refusal:
                if refusal.code != ErrorType.PLAYER_ALREADY_JOINED:
                    raise
        raise UserError(common.ALREADY_JOINED(code=code))

    def _is_own(self, saved: SavedSeat) -> bool:
        settings = self._settings
        subject = claims_of(settings.token or settings.passcode).get("sub", saved.user_id)
        ours = settings.broker_url, settings.player_name, subject
        return (saved.url, saved.name, saved.user_id) == ours and not saved.in_use

    async def _resume(self, saved: SavedSeat) -> Seat | None:
        """None if the seat has expired."""
        try:
            return await self._client.resume(saved.resume_token, user_id=saved.user_id)
        except Refused as refusal:
            # Another broker's refusal proves nothing.
            if refusal.code in SEAT_LOST and self._settings.broker_url == saved.url:
                self._retire(saved)
            if not has_expired(refusal):
                raise
            return None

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
        try:
            watcher = await self._client.watch(saved.session_id)
        except Refused:
            for earlier in self._recent.newest_first(saved.entry_code):  # the store may have gone back to one
                if earlier.user_id == saved.user_id and (seat := await self._resume(earlier)):
                    self._screen.warn(common.STALE_STATE())
                    return seat
            raise UserError(common.SEAT_GONE()) from None
        self._screen.warn(common.SEAT_GONE())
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
        """In place of the seat saved before it, as after a rematch."""
        state, held = seat.state, None
        if seat.resume_token and seat.user_id and not self._private:
            name = next((member.name for member in state.members if member.user_id == seat.user_id), "")
            url, game, code = self._settings.broker_url, state.game, state.entry_code
            saved = SavedSeat(url, seat.resume_token, seat.user_id, name, game, code, state.session_id)
            self._seats.remember(saved)
            held = seat, saved
        self._release()
        self._held = held

    def _release(self, *, keep: bool = False) -> SavedSeat | None:
        """The held seat becomes a recent one, under its last game. With `keep`, it can still be resumed."""
        if not self._held:
            return None
        (seat, saved), self._held = self._held, None
        self._retire(saved, seat.state.game, keep)
        return saved

    def _retire(self, saved: SavedSeat, game: str | None = None, keep: bool = False) -> None:
        if not keep:
            self._seats.forget(saved)
        self._recent.remember(replace(saved, game=game or saved.game, pid=0))


def has_expired(refusal: Refused) -> bool:
    return refusal.code in SEAT_LOST and refusal.reason != "kicked"
