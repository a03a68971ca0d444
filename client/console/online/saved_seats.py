"""Saves a seat's token while its game lasts, so that another console can resume it."""

import re
import time
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from client import Client, ConnectionFailed, Refused, Seat
from client.connection.tokens import claims_of
from client.console.messages import common
from client.console.messages.phrase import UserError, printable
from client.console.online.invitation import console_command, suggest
from client.console.saved.seats import SavedSeat, SeatStore
from client.console.settings import ConsoleSettings
from client.console.ui.keyboard import normalize
from client.console.ui.prompts import Abandoned, choose
from client.console.ui.screen import Screen
from game import ErrorType

SEAT_LOST = (ErrorType.PLAYER_NOT_FOUND, ErrorType.SESSION_NOT_FOUND)


class SeatExpired(Exception):
    """The broker no longer has a saved seat."""

    def __init__(self, seat: SavedSeat) -> None:
        self.seat = seat


class SeatKeeper:
    """Saves a seat while it is played, and finds it again for `resume`."""

    def __init__(self, screen: Screen, settings: ConsoleSettings) -> None:
        self._screen = screen
        self._settings = settings
        self._seats = SeatStore("seats.json", screen.warn)
        self.recent = SeatStore("recent.json", screen.warn)
        self._held: tuple[Seat, SavedSeat] | None = None

    def save(self, seat: Seat) -> None:
        """In place of the seat saved before it, as after a rematch."""
        state, held = seat.state, None
        if seat.resume_token and seat.user_id:
            name = next((member.name for member in state.members if member.user_id == seat.user_id), "")
            url, game, code = self._settings.broker_url, state.game, state.entry_code
            saved = SavedSeat(url, seat.resume_token, seat.user_id, name, game, code, state.session_id)
            self._seats.remember(saved)
            self.recent.remember(saved)
            held = seat, saved
        self._forget()
        self._held = held

    @contextmanager
    def keeping(self) -> Iterator[None]:
        """A seat saved in this block stays saved only if the player may want to resume it."""
        try:
            yield
        except (ConnectionFailed, CancelledError):
            state = self._held and self._held[0].state
            if state and (state.room_options.keep_seconds or not state.result):
                suggest(self._screen, common.SEAT_KEPT, console_command(self._settings, "resume"))
            else:
                self._forget()
            raise
        except Refused as refusal:
            if (saved := self._forget()) and has_expired(refusal):
                raise SeatExpired(saved) from None
            raise
        if self._held and self._held[0].resume_token:  # otherwise whoever resumed the seat has a use for it
            self._forget()

    def seats_with_code(self, typed: str) -> list[SavedSeat]:
        return with_code(typed, self._seats)

    async def join(self, client: Client, code: str) -> Seat:
        """Joining again gives the same seat back. Failing that, the same id, which has the standings."""
        for saved in filter(self._is_own, self.seats_with_code(code)):
            with suppress(SeatExpired):
                seat = await self.resume(client, saved)
                if seat.state.result and seat.state.room_options.keep_seconds:
                    seat = await seat.rematch()
                    self._seats.forget(saved)
                return seat
        name, earlier = (
            self._settings.player_name,
            next(filter(self._is_own, with_code(code, self.recent)), None),
        )
        try:
            return await client.join(code, name, user_id=earlier.user_id if earlier else None)
        except Refused as refusal:
            if not earlier or refusal.code != ErrorType.PLAYER_ALREADY_JOINED:
                raise
            return await client.join(code, name)  # a namesake has that seat

    def _is_own(self, saved: SavedSeat) -> bool:
        settings = self._settings
        subject = claims_of(settings.token or settings.passcode).get("sub", saved.user_id)
        ours = settings.broker_url, settings.player_name, subject
        return (saved.url, saved.name, saved.user_id) == ours and not saved.in_use

    async def choose_seat(self, code: str | None = None) -> SavedSeat:
        seats = self.seats_with_code(code) if code else self._seats.newest_first()
        if not seats:
            raise UserError(common.NOTHING_TO_RESUME())
        if name := self._settings.name:
            others = ", ".join(dict.fromkeys(seat.name for seat in seats))
            if not (seats := [seat for seat in seats if normalize(seat.name) == normalize(name)]):
                raise UserError(common.NO_SEAT_FOR_NAME(name=name, others=others))
        seats = [seat for seat in seats if seat.url == self._settings.url] or seats
        if len(abandoned := [seat for seat in seats if not seat.in_use]) == 1:
            return abandoned[0]
        with suppress(EOFError):
            if (index := await choose(self._screen, [describe(seat) for seat in seats])) is not None:
                return seats[index]
        raise Abandoned

    async def resume(self, client: Client, saved: SavedSeat) -> Seat:
        try:
            return await client.resume(saved.resume_token, user_id=saved.user_id)
        except Refused as refusal:
            # Another broker's refusal proves nothing.
            if refusal.code in SEAT_LOST and self._settings.broker_url == saved.url:
                self._seats.forget(saved)
            raise (SeatExpired(saved) if has_expired(refusal) else refusal) from None

    def _forget(self) -> SavedSeat | None:
        held, self._held = self._held, None
        if not held:
            return None
        seat, saved = held
        self._seats.forget(saved)
        self.recent.remember(
            replace(saved, game=seat.state.game, pid=0)
        )  # its waiting room may have switched
        return saved


def with_code(typed: str, store: SeatStore) -> list[SavedSeat]:
    code = re.sub(r"[\s-]", "", normalize(typed)).zfill(6)
    return [seat for seat in store.newest_first() if seat.entry_code == code]


def has_expired(refusal: Refused) -> bool:
    return refusal.code in SEAT_LOST and refusal.reason != "kicked"


def describe(seat: SavedSeat) -> str:
    title = common.GAMES[seat.game]() if seat.game in common.GAMES else seat.game
    details = [
        title,
        seat.entry_code,
        seat.name,
        seat.url,
        time.strftime("%m-%d %H:%M", time.localtime(seat.saved_at)),
    ]
    return printable(" · ".join(details + [common.SEAT_IN_USE()] * seat.in_use))
