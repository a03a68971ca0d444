"""The store in a SQLite file, whose syncs stay off the event loop.

Commits and checkpoints run on a thread. Reads meanwhile use a second connection, which sees what is synced.

One connection makes both, and must go on doing so: SQLite 3.7.0 to 3.51.2 can corrupt a file if one
connection checkpoints while another starts the log again (https://sqlite.org/wal.html#walresetbug).
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from game.store.contract import Warn
from game.store.errors import StoreError, StoreFull
from game.store.sqlite.database import Database
from game.store.sqlite.disk import StoreFiles
from game.store.sqlite.file import LOCK_SECONDS, LOG_BYTES, connect, open_file
from game.store.sqlite.migrations import format_of
from game.store.sqlite.store import SqliteStore

RETRY_SECONDS = 0.002
PAUSE_EVERY_SECONDS, PAUSE_SECONDS = 0.002, 0.0001
CHECKPOINT_COMMITS = 32  # small commits touch many different pages, and writes wait while those are copied
LONG_LOG_BYTES = 48 * 1024 * 1024
BALLAST_BYTES = 128 * 1024  # kept in the table `probe`, and dropped to make room on a full disk
# SQLite reports a quota, or a limit on a file's size, as a failed write.
NO_ROOM = "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"


class FileDatabase(Database):
    """The connections of the one broker that has the file open."""

    def __init__(self, path: Path, warn: Warn, *, fsync: bool) -> None:
        with ExitStack() as resources:
            super().__init__(resources.enter_context(open_file(path, fsync=fsync)), str(path))
            self._reader = resources.enter_context(connect(path, "ro"))
            self._page_bytes: int = self.value("PRAGMA page_size")
            self._needs_probe = not self.value("SELECT count(*) FROM probe")
            self._files = StoreFiles(path)
            self._resources = resources.pop_all()
        self._warn = warn
        self._fsync = fsync
        self._thread = ThreadPoolExecutor(1, "turtleship-store")
        self._writing = asyncio.Lock()
        self._loss: str | None = None
        self._log_is_long = False
        self._commits = 0  # since the last checkpoint
        self._changes_before = self._pages = self._reserved_pages = 0

    async def __aenter__(self) -> None:
        if self._loss:
            raise StoreError(self._loss)
        await self._writing.acquire()
        try:
            # On a nearly full disk, each transaction starts the log again, so that it need not grow.
            is_due = self._fsync and self._commits >= CHECKPOINT_COMMITS
            if is_due or self._files.is_nearly_full or self._files.log_bytes > LOG_BYTES:
                await self._on_thread(partial(self._checkpoint, "PASSIVE"))
            await self._begin()
        except BaseException as error:
            await self.__aexit__(None, error, None)
            raise

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            self._pages = 0
            if error is None and self._connection.total_changes != self._changes_before:
                # Asked here, since each statement on the thread would wait for the GIL again.
                with suppress(StoreError):  # the commit then fails too
                    self._pages = self.value("PRAGMA page_count")
            self._commits += bool(self._pages)
            if self._pages and (self._fsync or self._commits == 1):  # starting the log again takes a sync
                await self._on_thread(partial(self._end, None))
            else:
                self._end(error)
        finally:
            self._writing.release()

    async def close(self) -> None:
        async with self._writing:
            self._thread.shutdown()
            if self._files.is_nearly_full:
                # The next start needs the log's room, and a reader that closes last leaves the log there.
                with suppress(sqlite3.Error):
                    format_of(self._reader)
                self._connection.close()
            self._resources.close()
            self._files.close()

    async def check(self) -> None:
        self._loss = None
        if self._files.is_overwritten():
            self._loss = f"{self._name} has been overwritten: stop the broker, and restore a backup"
        elif moved := self._files.moved():
            self._loss = f"{moved} has been deleted or replaced: put it back, or restart the broker"
            async with self._writing:  # or the next start would apply the log to the wrong file
                await self._on_thread(partial(self._checkpoint, "TRUNCATE"))
        if self._loss:
            raise StoreError(self._loss)
        self._files.look_at_disk()
        was_long, self._log_is_long = self._log_is_long, self._files.log_bytes > LONG_LOG_BYTES
        if self._log_is_long and not was_long:
            cause = f"{self._name}-wal has grown long: another process may be in a long read"
            self._warn("store-log-growing", cause=cause)
        if self._needs_probe:  # writes work again once there is room for the ballast, and as much again
            async with self:
                self.execute("DELETE FROM probe")
                self.execute_many("INSERT INTO probe VALUES (zeroblob(?))", [(BALLAST_BYTES,)] * 2)
                self.execute("DELETE FROM probe WHERE rowid = 2")
            self._needs_probe = self.is_full = False

    async def _begin(self) -> None:
        give_up_at = time.monotonic() + LOCK_SECONDS
        while not self._connection.in_transaction:
            try:
                self.execute("BEGIN IMMEDIATE")
            except sqlite3.Error as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                    raise
                await asyncio.sleep(RETRY_SECONDS)
        self._changes_before = self._connection.total_changes
        if self.is_full:
            self.execute("DELETE FROM probe WHERE filler IS NOT NULL")

    async def _on_thread(self, work: Callable[[], None]) -> None:
        """A caller that is cancelled still waits for the end, so that it keeps its lock until then."""
        loop = asyncio.get_running_loop()
        timer: asyncio.TimerHandle

        def pause() -> None:
            """A busy loop takes the GIL back before a thread can."""
            nonlocal timer
            time.sleep(PAUSE_SECONDS)
            timer = loop.call_later(PAUSE_EVERY_SECONDS, pause)

        timer = loop.call_later(PAUSE_EVERY_SECONDS, pause)
        self._read = self._reader.execute
        # An event wakes the caller one turn of the loop sooner than a shielded future would.
        done, job = asyncio.Event(), self._thread.submit(work)
        job.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
        try:
            await done.wait()
        finally:
            timer.cancel()
            while not done.is_set():
                with suppress(asyncio.CancelledError):
                    await done.wait()
            self._read = self.execute
        job.result()

    def _checkpoint(self, mode: str) -> None:
        self._commits = self._reserved_pages = 0  # it may cut both files
        with suppress(sqlite3.Error):  # a full disk shows when a write fails
            self.execute(f"PRAGMA wal_checkpoint({mode})").fetchall()

    def _commit(self) -> None:
        if self._pages > self._reserved_pages:
            self._files.reserve(self._pages * self._page_bytes)
            self._reserved_pages = self._pages
        super()._commit()

    def _failure(self, error: OSError | sqlite3.Error) -> StoreError:
        self._needs_probe = True
        if isinstance(error, OSError) or getattr(error, "sqlite_errorname", None) in NO_ROOM:
            self.is_full = True
            self._files.note_full_disk()
            return StoreFull(f"there is no room to write {self._name}: {error}")
        return super()._failure(error)


class FileStore(SqliteStore):
    """The store of the one broker that has the file open."""

    def __init__(self, path: Path, warn: Warn, *, fsync: bool) -> None:
        super().__init__()
        self.path = path
        self._open_database = partial(FileDatabase, path, warn, fsync=fsync)

    async def open(self, now: int) -> None:
        try:
            self.use(self._open_database(), now)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot open {self.path}: {error}") from error
