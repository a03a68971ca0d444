"""Looks after an open store file: checkpoints its log on a thread, and notices if it is taken away.

SQLite starts its write-ahead log again only once all of it is in the main file. So a checkpoint
copies most of it while writes go on, and then has them wait, but not the event loop, for the rest.

SQLite 3.7.0 to 3.51.2 can corrupt the file if a write starts the log again just as a checkpoint begins
(https://sqlite.org/wal.html#walresetbug). That takes a log which is wholly copied already. So a checkpoint
runs beside writes only if the last thing done here was a write, and every other one holds `writing`.
"""

import asyncio
import errno
import os
import shutil
import sqlite3
import sys
from contextlib import suppress
from functools import partial
from io import FileIO
from pathlib import Path
from time import monotonic

from game.store.contract import FORMAT, Warn
from game.store.errors import StoreError
from game.store.sqlite.file import LOG_BYTES
from game.store.sqlite.worker import Worker

WRITES_PER_LOOK = 16  # at the size of the log
LONG_LOG_BYTES = 3 * LOG_BYTES
RESERVED_LOG_BYTES = 4 * 1024 * 1024  # enough for one transaction that takes or deletes messages
TIGHT_SECONDS = 60  # how long the log is kept from growing, after the disk was found nearly full
FIXED_HEADER_BYTES = 20  # these say that a file is SQLite's, and in write-ahead mode
CHANGE_COUNTER = slice(24, 28)  # in the header; it only rises, unless an older copy is written over the file


class Upkeep:
    """The care of one file, through a connection that nothing else uses."""

    def __init__(self, path: Path, connection: sqlite3.Connection, warn: Warn) -> None:
        self.path = path
        self.writing = asyncio.Lock()
        self._log_path = Path(f"{path.resolve()}-wal")
        self._connection = connection
        self._warn = warn
        self._worker = Worker()
        self._opened = {each: each.stat() for each in (path, self._log_path)}
        self._file = FileIO(path, "r+")
        self._log = FileIO(self._log_path, "r+")
        os.fsync(self._log.fileno())  # a killed broker's last commit may be written, and not synced
        self._header, self._changes = self._read_header()
        self._loss: str | None = None
        self._writes = 0
        self._reserved = 0  # the file's size, as far as is known
        self._tight_until = 0.0
        self._checkpoint: asyncio.Task[None] | None = None
        self._is_outrun = False  # writes are faster than the checkpoint, so they wait for all of it
        self._may_be_all_copied = False
        self._blocked = False  # the last checkpoint could not finish, so the next waits for `check`
        self._warned = False

    @property
    def is_nearly_full(self) -> bool:
        return monotonic() < self._tight_until

    async def take_turn(self) -> None:
        """Acquire `writing`, once the log is ready for one more transaction."""
        if self._loss:
            raise StoreError(self._loss)
        self._writes += 1
        if not self._writes % WRITES_PER_LOOK and not self._blocked:
            self._look_at_log()
        if self._checkpoint and self._is_outrun:
            await asyncio.wait([self._checkpoint])
        await self.writing.acquire()

    async def make_room(self) -> None:
        """On a nearly full disk, have each transaction start the log again, so that it need not grow."""
        if self.is_nearly_full:
            await self._copy_all("PASSIVE")

    def reserve(self, size: int) -> None:
        """Raise unless a checkpoint will have room for a file of this size."""
        if size > self._reserved:
            _allocate(self._file, size)
            self._reserved = size
            with suppress(OSError):
                _allocate(self._log, RESERVED_LOG_BYTES)

    def note_full_disk(self) -> None:
        self._tight_until = monotonic() + TIGHT_SECONDS

    async def stop(self) -> None:
        """Wait for the checkpoint and the commit in progress."""
        if self._checkpoint:
            await asyncio.wait([self._checkpoint])
        async with self.writing:
            self._worker.shutdown()

    def close(self) -> None:
        self._file.close()
        self._log.close()

    async def check(self) -> None:
        """Raise unless the next broker would find what this one writes."""
        header, changes = self._read_header()
        self._changes = max(self._changes, changes)
        if header != self._header or changes < self._changes:
            self._loss = f"{self.path} has been overwritten: stop the broker, and restore a backup"
        elif moved := next((path for path in self._opened if not self._is_in_place(path)), None):
            self._loss = f"{moved} has been deleted or replaced: put it back, or restart the broker"
            async with self.writing:
                await self._copy_all("TRUNCATE")  # or the next start would apply the log to the wrong file
        else:
            self._loss = None
            self._look_at_log()
            with suppress(OSError):
                if shutil.disk_usage(self.path).free < 2 * LOG_BYTES:
                    self.note_full_disk()
        if self._loss:
            raise StoreError(self._loss)

    def _is_in_place(self, path: Path) -> bool:
        try:
            return os.path.samestat(path.stat(), self._opened[path])
        except OSError:
            return False

    def _read_header(self) -> tuple[bytes, int]:
        """Its fixed part, and its change counter."""
        self._file.seek(0)
        header = self._file.read(CHANGE_COUNTER.stop)
        return header[:FIXED_HEADER_BYTES], int.from_bytes(header[CHANGE_COUNTER])

    def _look_at_log(self) -> None:
        try:
            size = self._log_path.stat().st_size
        except OSError:  # `check` reports it
            return
        if size <= LOG_BYTES:
            self._blocked = self._warned = False
        elif not self._checkpoint:
            self._checkpoint = asyncio.create_task(self._run_checkpoint())
        elif size > LONG_LOG_BYTES and not self._blocked:
            self._is_outrun = True
        if size > LONG_LOG_BYTES and self._blocked and not self._warned:
            self._warned = True
            cause = f"{self._log_path} has grown to {size >> 20} MiB: another process may be in a long read"
            self._warn("store-log-growing", cause=cause)

    async def _run_checkpoint(self) -> None:
        try:
            if not self._may_be_all_copied:
                self._may_be_all_copied = True
                await asyncio.get_running_loop().run_in_executor(self._worker, self._copy_most)
            async with self.writing:
                self._blocked = not await self._worker.run(self._copy_rest)
                self._may_be_all_copied = self._blocked
        except (OSError, sqlite3.Error):  # a full disk shows when a write fails
            self._blocked = True
        finally:
            self._checkpoint, self._is_outrun = None, False

    async def _copy_all(self, mode: str) -> None:
        self._may_be_all_copied = True
        with suppress(sqlite3.Error):
            await self._worker.run(partial(self._copy, mode))

    def _copy(self, mode: str = "PASSIVE") -> int:
        """Returns how many of the log's pages a reader kept from being copied."""
        _, pages, copied = self._connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        self._reserved = 0  # a checkpoint may cut the file, and the log
        return int(pages - copied)

    def _copy_most(self) -> None:
        self._copy()
        os.fsync(self._file.fileno())  # SQLite would leave this for the last pass

    def _copy_rest(self) -> bool:
        if self._copy():
            return False
        # The write that starts the log again also syncs and truncates it, so make that one here.
        self._connection.execute(f"PRAGMA user_version = {FORMAT}")
        return True


def _allocate(file: FileIO, size: int) -> None:
    """Make a file at least this long, on the systems that can promise the room."""
    if sys.platform == "linux" and size > (has := os.fstat(file.fileno()).st_size):
        try:
            os.posix_fallocate(file.fileno(), has, size - has)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
