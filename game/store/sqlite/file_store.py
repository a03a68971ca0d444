"""The store in a SQLite file."""

import sqlite3
from contextlib import ExitStack
from pathlib import Path

from game.store.contract import Warn
from game.store.errors import StoreError
from game.store.sqlite.database import Database
from game.store.sqlite.file import open_again, open_file
from game.store.sqlite.store import SqliteStore
from game.store.sqlite.upkeep import Upkeep

PROBE_BYTES = 65_536  # more than a step needs, so that health does not flap on a nearly full disk


class FileStore(SqliteStore):
    """The store of the one broker that has the file open."""

    def __init__(self, path: Path, warn: Warn, *, fsync: bool) -> None:
        super().__init__()
        self._path = path
        self._warn = warn
        self._fsync = fsync

    async def open(self, now: int) -> None:
        path = self._path
        try:
            with ExitStack() as resources:
                connection = resources.enter_context(open_file(path, fsync=self._fsync))
                second = resources.enter_context(open_again(path, fsync=self._fsync))
                self._upkeep = Upkeep(path, second, self._warn)
                self._use(Database(connection, str(path), self._upkeep.before_write), now)
                self._resources = resources.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot open {path}: {error}") from error

    async def close(self, now: int) -> None:
        await self._upkeep.finish()
        self._resources.close()
        self._upkeep.close()  # last, since closing any handle on the file drops SQLite's locks

    async def pulse(self, now: int) -> None:
        await self._upkeep.check()
        if self._database.writes_fail:
            await self._upkeep.empty_log()  # on a full disk, this can free the room that the log takes
            await self._database.write("INSERT INTO probe VALUES (randomblob(?))", (PROBE_BYTES,))
            await self._database.write("DELETE FROM probe")
            self._database.writes_fail = False
