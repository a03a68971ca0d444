"""Opens a store file: ours, whole, of a format that we know, and used by no other broker."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from game.store.contract import StoreError

FORMAT = 1
APPLICATION_ID = b"TURT"

SCHEMA = f"""
BEGIN;
PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};
PRAGMA user_version = {FORMAT};
CREATE TABLE sessions (id TEXT PRIMARY KEY, version INTEGER NOT NULL, document BLOB NOT NULL);
CREATE TABLE deadlines (session_id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX deadlines_by_time ON deadlines (at);
CREATE TABLE keys (name TEXT, key TEXT, session_id TEXT NOT NULL, PRIMARY KEY (name, key)) WITHOUT ROWID;
CREATE TABLE probe (filler BLOB);
COMMIT;
"""


@contextmanager
def open_file(path: Path, *, fsync: bool) -> Iterator[sqlite3.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with _sole_use(path):
        _require_ours(path)
        with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as database:
            _require_readable(database, path)
            database.execute("PRAGMA journal_mode = WAL")
            database.execute(f"PRAGMA synchronous = {'FULL' if fsync else 'NORMAL'}")
            database.execute("PRAGMA journal_size_limit = 16777216")
            yield database


@contextmanager
def _sole_use(path: Path) -> Iterator[None]:
    """Lock a file beside the store, so that a backup can still read the store itself."""
    with closing(sqlite3.connect(f"{path.resolve()}-lock", isolation_level=None, timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StoreError(f"{path} is in use by another broker") from error
            raise
        yield


def _require_ours(path: Path) -> None:
    """Read the header as plain bytes, since SQLite may write to a file that it merely opens."""
    if not path.exists():
        path.touch(mode=0o600)
    with path.open("rb") as file:
        header = file.read(100)
    if header and (not header.startswith(b"SQLite format 3\0") or header[68:72] != APPLICATION_ID):
        raise StoreError(f"{path} is not a Turtleship store")


def _require_readable(database: sqlite3.Connection, path: Path) -> None:
    try:
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise StoreError(
                f"{path} has format {found}, newer than this release's {FORMAT}: upgrade Turtleship"
            )
        (health,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        health = str(error)
    if health != "ok":
        raise StoreError(f"{path} is corrupt ({health.splitlines()[-1]}): restore a backup or move it away")
    if found == 0:
        database.executescript(SCHEMA)
