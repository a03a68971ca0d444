"""Saves a seat's token while its game lasts, so that another console can resume it."""

from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from client import Client, ConnectionFailed, Refused, Seat
from client.console.games.view import game_title
from client.console.messages import common
from client.console.messages.phrase import UserError, printable
from client.console.online.failures import Abandoned
from client.console.online.invitation import console_command, suggest
from client.console.saved.seats import SavedSeat, SeatStore
from client.console.settings import Settings
from client.console.ui.keyboard import normalize
from client.console.ui.prompts import choose
from client.console.ui.screen import Screen
from game.errors import ErrorType


class SeatKeeper:
    """Saves a seat while it is played, and finds it again for `resume`."""

    def __init__(self, screen: Screen, settings: Settings) -> None:
        self._screen = screen
        self._settings = settings
        self._seats = SeatStore(screen.warn)

    @contextmanager
    def keeping(self, seat: Seat) -> Iterator[None]:
        """Keep the seat's token on disk until the seat is of no more use."""
        if not (seat.resume_token and seat.user_id):
            yield
            return
        state = seat.state
        name = next((member.name for member in state.members if member.user_id == seat.user_id), "")
        url = self._settings.broker_url
        saved = SavedSeat(url, seat.resume_token, seat.user_id, name, state.game, state.entry_code)
        self._seats.remember(saved)
        try:
            yield
        except (ConnectionFailed, CancelledError):
            suggest(self._screen, common.SEAT_KEPT, console_command(self._settings, "resume"))
            raise
        except Refused:
            self._seats.forget(saved)
            raise UserError(common.SEAT_GONE()) from None
        if seat.resume_token:  # otherwise whoever resumed the seat has a use for it
            self._seats.forget(saved)

    async def choose_seat(self) -> SavedSeat:
        seats = self._seats.newest_first()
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
            if refusal.code not in (ErrorType.PLAYER_NOT_FOUND, ErrorType.SESSION_NOT_FOUND):
                raise
            if self._settings.url == saved.url:  # another broker's word proves nothing
                self._seats.forget(saved)
            raise UserError(common.SEAT_GONE()) from None


def describe(seat: SavedSeat) -> str:
    details = [game_title(seat.game), seat.entry_code, seat.name, seat.url]
    return printable(" · ".join(details + [common.SEAT_IN_USE()] * seat.in_use))
