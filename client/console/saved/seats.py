"""The resume tokens of games under way, so that a console that was killed can rejoin."""

import os
import time
from collections.abc import Callable

from msgspec import Struct, field

from client.console.saved.document import Document, Versioned, is_running

KEEP_SECONDS = 7 * 24 * 3600


class SavedSeat(Struct, rename="camel"):
    url: str
    resume_token: str
    user_id: str
    name: str
    game: str
    entry_code: str
    pid: int = field(default_factory=os.getpid)
    saved_at: int = field(default_factory=lambda: int(time.time()))

    @property
    def in_use(self) -> bool:
        return is_running(self.pid)


class SavedSeats(Versioned):
    seats: list[SavedSeat] = []


class Seats:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = Document("seats.json", SavedSeats, warn)

    def newest_first(self) -> list[SavedSeat]:
        return self._file.read().seats[::-1]

    def remember(self, seat: SavedSeat) -> None:
        def add(saved: SavedSeats) -> None:
            recent = (old for old in saved.seats if old.saved_at > seat.saved_at - KEEP_SECONDS)
            saved.seats = [*(old for old in recent if old.resume_token != seat.resume_token), seat]

        self._file.change(add)

    def forget(self, seat: SavedSeat) -> None:
        """Drop this very entry. One that another console has since taken over is no longer it."""

        def drop(saved: SavedSeats) -> None:
            saved.seats = [old for old in saved.seats if old != seat]

        self._file.change(drop)
