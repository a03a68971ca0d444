"""The store in a SQLite file."""

import sqlite3
from contextlib import ExitStack, suppress
from pathlib import Path

from game.store.contract import Warn
from game.store.errors import StoreError
from game.store.sqlite.file import connect, open_again, open_file
from game.store.sqlite.file_database import FileDatabase
from game.store.sqlite.migrations import format_of
from game.store.sqlite.store import SqliteStore
from game.store.sqlite.upkeep import Upkeep


class FileStore(SqliteStore):
    """The store of the one broker that has the file open."""

    starts_empty = False
    _database: FileDatabase

    def __init__(self, path: Path, warn: Warn, *, fsync: bool) -> None:
        super().__init__()
        self.path = path
        self._warn = warn
        self._fsync = fsync

    async def open(self, now: int) -> None:
        path, fsync = self.path, self._fsync
        try:
            with ExitStack() as resources:
                writer = resources.enter_context(open_file(path, fsync=fsync))
                reader = resources.enter_context(open_again(path, fsync=fsync))
                checkpointer = resources.enter_context(open_again(path, fsync=fsync))
                self._upkeep = Upkeep(path, checkpointer, self._warn)
                self._use(FileDatabase(writer, reader, self._upkeep, fsync=fsync), now)
                self._resources = resources.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot open {path}: {error}") from error

    async def close(self, now: int) -> None:
        await self._database.close()
        with ExitStack() as last:
            if self._upkeep.is_nearly_full:
                # The next start needs the log's room, and a reader that closes last leaves the log there.
                with suppress(sqlite3.Error):
                    format_of(last.enter_context(connect(self.path, "ro")))
            self._resources.close()
        self._upkeep.close()  # last, since closing any handle on the file drops SQLite's locks

    async def pulse(self, now: int) -> None:
        await self._upkeep.check()
        await self._database.probe()
