"""A SQLite file as the source or the target of a backup. Both work on a private copy."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from game.store.backup import NOT_EMPTY, SESSIONS_PER_PAGE, SessionPage, Source
from game.store.backup.archive import whole_file
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.sqlite.database import Database
from game.store.sqlite.file import connect, require_ours, require_readable, sole_use
from game.store.sqlite.file_store import FileStore
from game.store.sqlite.migrations import migrate
from game.store.sqlite.store import SqliteStore


@asynccontextmanager
async def source(store: FileStore, scratch: Path) -> AsyncIterator[Source]:
    if not _has_store(store.path):
        raise StoreError(f"there is no store at {store.path}: give the broker's own --store or --port")
    require_ours(store.path)
    with TemporaryDirectory(prefix=".turtleship-", dir=scratch) as folder:  # noqa: SIM117
        with _copy_at(Path(folder, "copy"), store.path) as copy:
            yield copy, _sessions(copy.database)


@asynccontextmanager
async def target(store: FileStore, *, replace: bool) -> AsyncIterator[Store]:
    with sole_use(store.path, if_taken="is in use by a broker: stop it first"):
        if _has_store(store.path) and not replace:
            async with source(store, store.path.parent) as (old, _):
                if not await old.is_empty():
                    raise StoreError(f"{store.path} {NOT_EMPTY}")
        with whole_file(store.path) as draft:
            with _copy_at(draft) as copy:
                yield copy
            for suffix in "-wal", "-shm", "-journal":  # or SQLite would apply them to the new file
                Path(f"{store.path.resolve()}{suffix}").unlink(missing_ok=True)  # noqa: ASYNC240


@contextmanager
def _copy_at(path: Path, original: Path | None = None) -> Iterator[SqliteStore]:
    """A store in a file that nothing else uses, and that is thrown away after a failure."""
    with connect(path) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        if original:
            require_readable(original)
            with connect(original, "ro", timeout=10) as reader:
                reader.backup(connection)  # in one read, so of one moment
        migrate(connection)
        store = SqliteStore()
        store.use(Database(connection, str(original or path)), 0)
        yield store


async def _sessions(database: Database) -> AsyncIterator[SessionPage]:
    database.rows("CREATE INDEX keys_by_session ON keys (session_id)")
    keys = "SELECT name, key FROM keys WHERE session_id = ?"
    page = (
        "SELECT id, version, CAST(document AS BLOB), coalesce(at, 0) FROM sessions "
        "LEFT JOIN deadlines ON session_id = id WHERE id > ? ORDER BY id LIMIT ?"
    )
    after = ""
    while rows := database.rows(page, after, SESSIONS_PER_PAGE):
        after = rows[-1][0]
        yield [
            (name, version, document, at, database.rows(keys, name)) for name, version, document, at in rows
        ]


def _has_store(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
