"""Plays a seat through its games, saves its token meanwhile, and finds a way back in if it has expired."""

from asyncio import CancelledError
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec.structs import replace

from client import Client, ConnectionFailed, Refused, Seat
from client.connection.address import claims_of
from client.console.app import App
from client.console.games.description import DEFAULT_OPTIONS, Description, Games
from client.console.messages import PHRASES, Abandoned, UserError, common
from client.console.online.invitation import console_command, invite, suggest
from client.console.room.game_loop import GameLoop
from client.console.saved import RECENT, UNDER_WAY, SavedSeat, SeatStore
from game import ErrorType, Phase

SEAT_LOST = (ErrorType.PLAYER_NOT_FOUND, ErrorType.SESSION_NOT_FOUND)
ROOM_SECONDS, SOLO_SECONDS = 86_400, 30 * 86_400  # how long each is kept


@dataclass
class Player:
    """The console's player on one broker. A seat on a private broker is not saved."""

    app: App
    client: Client
    games: Games

    def __post_init__(self) -> None:
        self._screen = screen = self.app.screen
        self._stays = screen.live or self.app.stay
        self._seats, self._recent = SeatStore(UNDER_WAY, screen.warn), SeatStore(RECENT, screen.warn)
        self._saved: SavedSeat | None = None
        self._expired: SavedSeat | None = None  # while we watch a game in which we had a seat

    async def play(self, seat: Seat, *, at_once: bool = False) -> None:
        """`at_once` skips the waiting room, as against bots."""
        self._save(seat)
        loop = GameLoop(self._screen, seat, self.games, self._stays, self._rematch)
        try:
            is_guest = seat.user_id and not seat.state.is_president
            expects_friends = not (is_guest or at_once or self.app.is_private)
            if expects_friends and seat.state.game_state is Phase.WAITING_ROOM:
                await invite(self.app, seat.state)
            await loop.run(at_once)
        except (ConnectionFailed, CancelledError):
            can_resume = bool(loop.seat.state.room_options.keep_seconds or not loop.seat.state.result)
            if self._release(loop.seat, keep=can_resume) and can_resume:
                suggest(self.app, common.SEAT_KEPT, console_command(self.app, "resume"))
            raise
        except Refused as refusal:
            if not ((saved := self._release(loop.seat)) and has_expired(refusal)):
                raise
            await self.play(await self._come_back(saved))
        else:  # a seat that was resumed elsewhere is of use to whoever has it
            self._release(loop.seat, keep=not loop.seat.resume_token)

    async def open_room(
        self, game: Description, options: dict[str, Any], *, listed: bool = False, alone: bool = False
    ) -> Seat:
        """A room that cannot be kept, because this address has too many, is still worth playing in."""
        options = DEFAULT_OPTIONS.get(game.name, {}) | options
        create = partial(self.client.create, self.app.player_name, game=game.name, options=options)
        room = {"handover": True, "lateJoin": True, "listed": listed}
        kept = SOLO_SECONDS if alone or game.max_players == 1 else ROOM_SECONDS
        try:
            return await create(room_options={**room, "keepSeconds": kept})
        except Refused as refusal:
            if refusal.reason != "too-many-kept":
                raise
            return await create(room_options={**room, "keepSeconds": 0})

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
                return await self.client.join(code, self.app.player_name, user_id=user_id)
            except Refused as refusal:
                if refusal.code != ErrorType.PLAYER_ALREADY_JOINED:
                    raise
        raise UserError(common.ALREADY_JOINED(code=code))

    def _is_own(self, saved: SavedSeat) -> bool:
        subject = claims_of(self.app.token or self.app.passcode).get("sub", saved.user_id)
        ours = self.app.broker_url, self.app.player_name, subject
        return (saved.url, saved.name, saved.user_id) == ours and not saved.in_use

    async def _resume(self, saved: SavedSeat) -> Seat | None:
        """None if the seat has expired."""
        try:
            return await self.client.resume(saved.resume_token, user_id=saved.user_id)
        except Refused as refusal:
            # Another broker's refusal proves nothing.
            if refusal.code in SEAT_LOST and self.app.broker_url == saved.url:
                self._retire(saved)
            if not has_expired(refusal):
                raise
            return None

    async def _rematch(self, seat: Seat, choices: dict[str, Any]) -> Seat:
        offered = seat.state.rematch
        if seat.user_id is None and not offered:
            raise UserError(common.NO_REMATCH_YET())
        if (expired := self._expired) and offered:
            new = await self.client.join(offered.entry_code, expired.name, user_id=expired.user_id)
            self._expired = None
            await seat.close()
        else:
            new = await seat.rematch(**choices)
        earlier, self._saved = self._saved, None
        self._save(new)  # first, so that one of the two is always saved
        if earlier:
            self._retire(earlier, seat.state.game)
        return new

    async def _come_back(self, saved: SavedSeat) -> Seat:
        """A new seat in the same game, or a view of its ending from which to join the rematch."""
        try:
            watcher = await self.client.watch(saved.session_id)
        except Refused:
            for earlier in self._recent.newest_first(saved.entry_code):  # the store may have gone back to one
                if earlier.user_id == saved.user_id and (seat := await self._resume(earlier)):
                    self._screen.warn(PHRASES["notices"]["stale-state"]())
                    return seat
            raise UserError(common.SEAT_GONE()) from None
        self._screen.warn(common.SEAT_GONE())
        state, room = watcher.state, watcher.state.room_options
        if state.result and self._stays and not room.keep_seconds:
            self._expired = saved
            return watcher
        await watcher.close()
        takes_newcomers = room.late_join or state.game_state is Phase.WAITING_ROOM
        if state.rematch or (room.keep_seconds if state.result else takes_newcomers):
            code = (state.rematch or state).entry_code
            self._screen.say(common.STILL_PLAYING())
            if not self._screen.live:
                suggest(self.app, common.TO_JOIN_AGAIN, console_command(self.app, "join", code))
            elif await self._screen.confirm(common.ASK_JOIN_AGAIN(), default=True):
                return await self.client.join(code, saved.name, user_id=saved.user_id)
        raise Abandoned

    def _save(self, seat: Seat) -> None:
        if seat.resume_token and seat.user_id and not self.app.is_private:
            state, url = seat.state, self.app.broker_url
            name = next((member.name for member in state.members if member.user_id == seat.user_id), "")
            self._saved = SavedSeat(
                url, seat.resume_token, seat.user_id, name, state.game, state.entry_code, state.session_id
            )
            self._seats.remember(self._saved)

    def _release(self, seat: Seat, *, keep: bool = False) -> SavedSeat | None:
        """The saved seat becomes a recent one, under its last game. With `keep`, it can still be resumed."""
        saved, self._saved = self._saved, None
        if saved:
            self._retire(saved, seat.state.game, keep)
        return saved

    def _retire(self, saved: SavedSeat, game: str | None = None, keep: bool = False) -> None:
        if not keep:
            self._seats.forget(saved)
        self._recent.remember(replace(saved, game=game or saved.game, pid=0))


def has_expired(refusal: Refused) -> bool:
    return refusal.code in SEAT_LOST and refusal.reason != "kicked"
