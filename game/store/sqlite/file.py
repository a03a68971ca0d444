"""Opens a store file: ours, whole, of a format that we know, and used by no other broker."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from game.store.contract import FORMAT
from game.store.errors import StoreError
from game.store.sqlite.migrations import APPLICATION_ID, format_of, migrate

LOCK_SECONDS = 2  # how long another process may hold the write lock before that counts as an outage
LOG_BYTES = 8 * 1024 * 1024  # a longer write-ahead log is copied to the file, and cut to this size
# A backlog must not slow the start, so damage to the other tables shows when they are read.
CHECKED_TABLES = "sessions", "deadlines", "keys", "queues"


@contextmanager
def open_file(path: Path, *, fsync: bool) -> Iterator[sqlite3.Connection]:
    with sole_use(path):
        require_readable(path)
        with connect(path, timeout=LOCK_SECONDS) as database:
            migrate(database)
            database.execute("PRAGMA journal_mode = WAL")
            database.execute(f"PRAGMA synchronous = {'FULL' if fsync else 'NORMAL'}")
            database.execute(f"PRAGMA fullfsync = {fsync}")  # macOS's plain sync stops at the drive's cache
            database.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")
            # Each of these would have the event loop wait.
            database.execute("PRAGMA wal_autocheckpoint = 0")
            database.execute("PRAGMA cache_spill = OFF")
            database.execute("PRAGMA busy_timeout = 0")
            yield database


def connect(path: Path, mode: str = "rwc", timeout: float = 0) -> AbstractContextManager[sqlite3.Connection]:
    """By URI, so that a name such as `:memory:` is a file like any other."""
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    return closing(
        sqlite3.connect(uri, uri=True, isolation_level=None, timeout=timeout, check_same_thread=False)
    )


@contextmanager
def sole_use(path: Path, if_taken: str = "is in use by another broker") -> Iterator[None]:
    """Lock a file beside the store, so that a backup can still read the store itself."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock_path = Path(f"{path.resolve()}-lock")
    if not lock_path.exists():
        require_ours(path)  # leave nothing beside a file that was named by mistake
    with connect(lock_path) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StoreError(f"{path} {if_taken}") from error
            raise
        require_ours(path)
        yield


def require_ours(path: Path) -> None:
    """Read the header as plain bytes, since SQLite may write to a file that it merely opens."""
    if not path.exists():
        path.touch(mode=0o600)
    if not path.is_file():
        raise StoreError(f"{path} is not a file")
    with path.open("rb") as file:
        header = file.read(100)
    if header and (not header.startswith(b"SQLite format 3\0") or header[68:72] != APPLICATION_ID):
        raise StoreError(f"{path} is not a Turtleship store")


def require_readable(path: Path) -> None:
    try:
        # Read-only, or closing would fold a killed broker's log into a file that we then refuse.
        with connect(path, "ro", LOCK_SECONDS) as database:
            if (found := format_of(database)) > FORMAT:
                raise StoreError(
                    f"{path} has format {found}, newer than this release's {FORMAT}: upgrade Turtleship"
                )
            damage = _damage_in(database, found)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK":
            return  # its creation was cut short, and opening it undoes that
        raise
    except sqlite3.DatabaseError as error:
        damage = str(error)
    if damage:
        raise StoreError(f"{path} is corrupt ({damage}): restore a backup or move it away")


def _tables_in(database: sqlite3.Connection) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def _damage_in(database: sqlite3.Connection, found_format: int) -> str | None:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as model:
        migrate(model, found_format)
        expected = _tables_in(model)
    present = _tables_in(database)
    for table in expected:
        if table not in present:
            return f"it has no table {table}"
        if table in CHECKED_TABLES:
            health: str = database.execute(f"PRAGMA quick_check({table})").fetchone()[0]
            if health != "ok":
                return health.splitlines()[-1]
    return None
