"""What the console keeps between runs: small JSON files, shared by every console of one user."""

import codecs
import os
import re
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Generic, TypeVar

import msgspec
import platformdirs
from filelock import FileLock
from msgspec import Struct, field

from client.console.messages import TITLES, common
from client.console.ui.screen import Screen
from client.console.ui.typed import normalize
from game import Refusal
from game.wire.text import visible_text

PROFILE, UNDER_WAY, RECENT = "profile.json", "seats.json", "recent.json"
MOST_ENTRIES = 100  # seats or games, in one file
KEEP_SECONDS = 31 * 24 * 3600  # longer than a broker keeps a room
LOCK_TIMEOUT_SECONDS = 2  # its holder may be suspended
DAMAGE = (msgspec.DecodeError, UnicodeError, RecursionError)


class Versioned(Struct, rename="camel", kw_only=True):
    """Every field of a subclass has a default. Raise `format` when an older console would misread it."""

    format: int = 1


Content = TypeVar("Content", bound=Versioned)


class JsonFile(Generic[Content]):
    """Never raises: a damaged file is renamed and reported, and a failed write is reported once."""

    def __init__(self, name: str, content_type: type[Content], warn: Callable[[str], None]) -> None:
        self._path = platformdirs.user_state_path("turtleship", appauthor=False) / name
        self._content_type = content_type
        self._warn = warn
        self._warned = False

    def read(self) -> Content:
        try:
            return self._load()
        except DAMAGE:
            with self.editing() as fresh:
                return fresh
        except OSError:
            return self._content_type()

    @contextmanager
    def editing(self) -> Iterator[Content]:
        """Edit what the file holds now, under a lock, so that other consoles' entries stay."""
        with ExitStack() as locked:
            content = None
            with self._reporting_failure():
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                locked.enter_context(FileLock(self._path.with_suffix(".lock"), LOCK_TIMEOUT_SECONDS))
                content = self._load_or_set_aside()
            yield content or self._content_type()
            if content:
                with self._reporting_failure():
                    self._write(content)

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self._warned:
                self._warn(common.NOT_SAVED(path=self._path, cause=error.strerror or error))
            self._warned = True

    def _load_or_set_aside(self) -> Content:
        try:
            return self._load()
        except DAMAGE:
            kept = self._path.replace(self._path.with_name(f"{self._path.name}.damaged"))
            self._warn(common.DAMAGED_FILE(name=self._path.name, kept=kept))
            return self._content_type()

    def _load(self) -> Content:
        empty = self._content_type()
        try:
            stored = self._path.read_bytes().removeprefix(codecs.BOM_UTF8)
            if msgspec.json.decode(stored, type=Versioned).format > empty.format:
                raise OSError(common.NEWER_FILE())
            return msgspec.json.decode(stored, type=self._content_type)
        except FileNotFoundError:
            return empty

    def _write(self, content: Content) -> None:
        temporary = self._path.with_suffix(".new")
        temporary.touch(mode=0o600)  # resume tokens are for their owner alone
        temporary.write_bytes(msgspec.json.encode(content) + b"\n")
        temporary.replace(self._path)


def is_running(pid: int) -> bool:
    """Whether another console may still be using the entry that it signed with this id."""
    if pid <= 0 or pid == os.getpid() or sys.platform == "win32":  # there, os.kill would end the process
        return False
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


class ProfileFile(Versioned):
    """The content of `profile.json`."""

    name: str = ""


def saved_name(warn: Callable[[str], None]) -> str | None:
    try:
        return visible_text(JsonFile(PROFILE, ProfileFile, warn).read().name, "name", 64)
    except Refusal:
        return None


def save_name(name: str, warn: Callable[[str], None]) -> None:
    with JsonFile(PROFILE, ProfileFile, warn).editing() as profile:
        profile.name = name


class ScoresFile(Versioned):
    """The content of `scores.json`."""

    minesweeper_ms: dict[str, int] = {}
    best_2048: int = 0


class Scores:
    """The best Minesweeper time for each difficulty, and the best 2048 score."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = JsonFile("scores.json", ScoresFile, warn)
        self.best = self._file.read()

    def record_time(self, level: str, ms: int) -> bool:
        """Keep a time if it is the best, and say whether it is."""
        with self._file.editing() as self.best:
            if is_best := ms < self.best.minesweeper_ms.get(level, ms + 1):
                self.best.minesweeper_ms[level] = ms
        return is_best

    def record_score(self, score: int) -> None:
        if score > self.best.best_2048:
            with self._file.editing() as self.best:
                self.best.best_2048 = max(score, self.best.best_2048)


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
        title = TITLES[self.game]() if self.game in TITLES else self.game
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
            unexpired = [old for old in saved.seats if old.saved_at > seat.saved_at - KEEP_SECONDS]
            others = [old for old in unexpired if old.resume_token != seat.resume_token]
            saved.seats = [*others, seat][-MOST_ENTRIES:]

    def forget(self, seat: SavedSeat) -> None:
        """Drop this very entry. One that another console has since taken over is no longer it."""
        with self._file.editing() as saved:
            saved.seats = [old for old in saved.seats if old != seat]


class SavedGame(Struct, kw_only=True, rename="camel"):
    """An unfinished game, and the process that is playing it. A subclass adds the board."""

    pid: int = 0

    def is_playable(self) -> bool:
        """False for a board that is finished or damaged."""
        raise NotImplementedError


Saved = TypeVar("Saved", bound=SavedGame)


class GamesFile(Versioned, Generic[Saved]):
    """The content of `2048.json` or `minesweeper.json`."""

    games: dict[str, Saved] = {}  # the one played last comes last

    def latest_free(self) -> str | None:
        """The id of the latest game that no running console is playing."""
        free = [key for key, game in self.games.items() if game.is_playable() and not is_running(game.pid)]
        return free[-1] if free else None


class SaveSlot(Generic[Saved]):
    """This console's entry in a file of unfinished games."""

    def __init__(self, name: str, content_type: type[GamesFile[Saved]], screen: Screen) -> None:
        self._file = JsonFile(name, content_type, screen.warn)
        self._screen = screen
        self._id = secrets.token_hex(4)

    def has_game(self) -> bool:
        return self._file.read().latest_free() is not None

    def take_over(self) -> Saved | None:
        with self._file.editing() as saved:
            if (game_id := saved.latest_free()) is None:
                return None
            self._id, saved.games[game_id].pid = game_id, os.getpid()
        self._screen.say(common.CONTINUING())
        return saved.games[game_id]

    def save(self, game: Saved | None, *, playing: bool = True) -> None:
        """None empties the slot. A stopped game names no process, since process ids are reused."""
        with self._file.editing() as saved:
            saved.games.pop(self._id, None)
            if game and game.is_playable():
                game.pid = os.getpid() if playing else 0
                saved.games = dict([*saved.games.items(), (self._id, game)][-MOST_ENTRIES:])
