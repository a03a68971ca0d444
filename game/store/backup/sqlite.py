"""A SQLite file as the source or the target of a backup. Both work on a private copy."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from game.store.backup.archive import whole_file
from game.store.backup.sides import SESSIONS_PER_PAGE, Source, require_empty
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.sessions import Write
from game.store.sqlite.database import Database
from game.store.sqlite.file import connect, require_ours, require_readable, sole_use
from game.store.sqlite.migrations import migrate
from game.store.sqlite.store import SqliteStore


class _Copy(SqliteStore):
    """A store in a file that nothing else uses, and that is thrown away after a failure."""

    async def sessions(self) -> AsyncIterator[list[Write]]:
        database, after = self._database, ""
        async with database:
            database.execute("CREATE INDEX keys_by_session ON keys (session_id)")
        keys = "SELECT name, key FROM keys WHERE session_id = ?"
        page = (
            "SELECT id, version, CAST(document AS BLOB), coalesce(at, 0) FROM sessions "
            "LEFT JOIN deadlines ON session_id = id WHERE id > ? ORDER BY id LIMIT ?"
        )
        while rows := database.rows(page, after, SESSIONS_PER_PAGE):
            after = rows[-1][0]
            yield [
                Write(name, 0, version, document, at, added=database.rows(keys, name))
                for name, version, document, at in rows
            ]

    @classmethod
    @asynccontextmanager
    async def at(cls, path: Path, original: Path | None = None) -> AsyncIterator["_Copy"]:
        with connect(path) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            if original:
                with connect(original, "ro", timeout=10) as source:
                    source.backup(connection)  # in one read, so of one moment
            migrate(connection)
            store = cls()
            store._use(Database(connection, str(original or path)), 0)
            yield store


@asynccontextmanager
async def source(path: Path, scratch: Path) -> AsyncIterator[Source]:
    if not _has_store(path):
        raise StoreError(f"there is no store at {path}: give the broker's own --store or --port")
    require_ours(path)
    require_readable(path)
    with TemporaryDirectory(prefix=".turtleship-", dir=scratch) as folder:
        async with _Copy.at(Path(folder, "copy"), path) as store:
            yield store, store.sessions()


@asynccontextmanager
async def target(path: Path, *, replace: bool) -> AsyncIterator[Store]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with sole_use(path, if_taken="is in use by a broker: stop it first"):
        require_ours(path)
        if _has_store(path) and not replace:
            async with source(path, path.parent) as (store, _):
                await require_empty(store, str(path))
        with whole_file(path) as draft:
            async with _Copy.at(draft) as store:
                yield store
            _remove_logs(path)


def _remove_logs(path: Path) -> None:
    """Or SQLite would apply them to the file that takes this one's place."""
    for suffix in "-wal", "-shm", "-journal":
        Path(f"{path.resolve()}{suffix}").unlink(missing_ok=True)


def _has_store(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
