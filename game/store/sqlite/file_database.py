"""Transactions on a file: synced off the event loop, and able to free room on a full disk.

A commit and its sync run on a thread. Reads meanwhile use a second connection, which sees what is synced.

On a full disk, deleting needs room too. So the file always has room for all that its log holds, the log
has room for one transaction, and the `probe` table holds ballast to drop.
"""

import asyncio
import sqlite3
from functools import partial
from time import monotonic
from types import TracebackType

from game.store.errors import StoreError, StoreFull
from game.store.sqlite.database import Database
from game.store.sqlite.file import LOCK_SECONDS
from game.store.sqlite.upkeep import Upkeep
from game.store.sqlite.worker import Worker

RETRY_SECONDS = 0.002
BALLAST_BYTES = 128 * 1024
# SQLite reports a quota, or a limit on a file's size, as a failed write.
NO_ROOM = "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"


class FileDatabase(Database):
    """The two connections through which a broker writes and reads its file."""

    def __init__(
        self, writer: sqlite3.Connection, reader: sqlite3.Connection, upkeep: Upkeep, *, fsync: bool
    ) -> None:
        super().__init__(writer, str(upkeep.path))
        self._reader = reader
        self._upkeep = upkeep
        self._fsync = fsync
        self._worker = Worker()
        self._page_bytes: int = self.value("PRAGMA page_size")
        self._needs_probe = not self.value("SELECT count(*) FROM probe")
        self._changes_before = self._pages = 0

    async def __aenter__(self) -> None:
        await self._upkeep.take_turn()
        try:
            await self._upkeep.make_room()
            await self._begin()
        except BaseException as error:
            await self.__aexit__(None, error, None)
            raise

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            self._pages = 0
            if error is None and self._connection.total_changes != self._changes_before:
                # Asked here, since each statement on the thread would wait for the GIL again.
                try:
                    self._pages = self.execute("PRAGMA page_count").fetchone()[0]
                except sqlite3.Error as failure:
                    error = failure
            if self._pages and self._fsync:
                self._read = self._reader.execute
                await self._worker.run(partial(self._end, None))
            else:
                self._end(error)
        finally:
            self._read = self.execute
            self._upkeep.writing.release()

    async def close(self) -> None:
        await self._upkeep.stop()
        self._worker.shutdown()

    async def probe(self) -> None:
        """After a failure, raise unless writes work, with room for the ballast and as much again."""
        if self._needs_probe:
            async with self:
                self.execute("DELETE FROM probe")
                self.execute_many("INSERT INTO probe VALUES (zeroblob(?))", [(BALLAST_BYTES,)] * 2)
                self.execute("DELETE FROM probe WHERE rowid = 2")
            self._needs_probe = self.is_full = False

    async def _begin(self) -> None:
        give_up_at = monotonic() + LOCK_SECONDS
        while True:
            try:
                self.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.Error as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or monotonic() > give_up_at:
                    raise
            await asyncio.sleep(RETRY_SECONDS)
        self._changes_before = self._connection.total_changes
        if self.is_full:
            self.execute("DELETE FROM probe WHERE filler IS NOT NULL")

    def _commit(self) -> None:
        self._upkeep.reserve(self._pages * self._page_bytes)
        super()._commit()

    def _failure(self, error: OSError | sqlite3.Error) -> StoreError:
        self._needs_probe = True
        if isinstance(error, OSError) or getattr(error, "sqlite_errorname", None) in NO_ROOM:
            self.is_full = True
            self._upkeep.note_full_disk()
            return StoreFull(f"there is no room to write {self._name}: {error}")
        return super()._failure(error)
