"""Resume tokens: of games under way, to rejoin them, and of recent ones, to replay them."""

import os
import re
import time
from collections.abc import Callable

from msgspec import Struct, field

from client.console.messages import common
from client.console.saved.json_file import JsonFile, Versioned, is_running
from client.console.ui.typed import normalize

KEEP_SECONDS = 31 * 24 * 3600  # longer than a broker keeps a room
MOST_SEATS = 100
UNDER_WAY, RECENT = "seats.json", "recent.json"


class SavedSeat(Struct, rename="camel"):
    """What it takes to resume a seat, and the process that holds it."""

    url: str
    resume_token: str
    user_id: str
    name: str
    game: str
    entry_code: str
    session_id: str = ""  # the first release did not save it
    pid: int = field(default_factory=os.getpid)
    saved_at: int = field(default_factory=lambda: int(time.time()))

    @property
    def in_use(self) -> bool:
        return is_running(self.pid)

    def label(self) -> str:
        title = common.GAMES[self.game]() if self.game in common.GAMES else self.game
        when = time.strftime("%m-%d %H:%M", time.localtime(self.saved_at))
        details = [title, self.entry_code, self.name, self.url, when]
        return " · ".join(details + [common.SEAT_IN_USE()] * self.in_use)


class SeatsFile(Versioned):
    """The content of `seats.json`, or of `recent.json`."""

    seats: list[SavedSeat] = []


class SeatStore:
    """Reads and writes a file of seats."""

    def __init__(self, name: str, warn: Callable[[str], None]) -> None:
        self._file = JsonFile(name, SeatsFile, warn)

    def newest_first(self, typed_code: str = "") -> list[SavedSeat]:
        code = typed_code and re.sub(r"[\s-]", "", normalize(typed_code)).zfill(6)
        return [seat for seat in reversed(self._file.read().seats) if not code or seat.entry_code == code]

    def remember(self, seat: SavedSeat) -> None:
        with self._file.editing() as saved:
            oldest = seat.saved_at - KEEP_SECONDS
            others = [
                old for old in saved.seats if old.saved_at > oldest and old.resume_token != seat.resume_token
            ]
            saved.seats = [*others, seat][-MOST_SEATS:]

    def forget(self, seat: SavedSeat) -> None:
        """Drop this very entry. One that another console has since taken over is no longer it."""
        with self._file.editing() as saved:
            saved.seats = [old for old in saved.seats if old != seat]
