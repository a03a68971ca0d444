"""Looks after an open store file: checkpoints its log on a thread, and notices if it is taken away.

SQLite starts its write-ahead log again only once all of it is in the main file. So a checkpoint
copies most of it while writes go on, and then has them wait, but not the event loop, for the rest.
"""

import asyncio
import os
import sqlite3
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from game.store.contract import FORMAT, Warn
from game.store.errors import StoreError
from game.store.sqlite.file import LOG_BYTES

WRITES_PER_LOOK = 16  # at the size of the log
LONG_LOG_BYTES = 3 * LOG_BYTES
FIXED_HEADER_BYTES = 20  # these say that a file is SQLite's, and in write-ahead mode
PAUSE_EVERY_SECONDS, PAUSE_SECONDS = 0.001, 0.0002
CHANGE_COUNTER = slice(24, 28)  # in the header; it only rises, unless an older copy is written over the file


class Upkeep:
    """The care of one file, through a connection that nothing else uses."""

    def __init__(self, path: Path, connection: sqlite3.Connection, warn: Warn) -> None:
        self._path = path
        self._log_path = Path(f"{path.resolve()}-wal")
        self._connection = connection
        self._warn = warn
        self._opened = {each: each.stat() for each in (path, self._log_path)}
        self._file = path.open("r+b", buffering=0)
        self.close = self._file.close
        self._header, self._changes = self._read_header()
        self._loss: str | None = None
        self._writes = 0
        self._checkpoint: asyncio.Task[None] | None = None
        self._writes_wait = False
        self._blocked = False  # the last checkpoint could not finish, so the next waits for `check`
        self._warned = False

    def before_write(self) -> Awaitable[None] | None:
        if self._loss:
            raise StoreError(self._loss)
        if self._writes_wait:
            return self.finish()
        self._writes += 1
        if not self._writes % WRITES_PER_LOOK and not self._blocked:
            self._look_at_log()
        return None

    async def finish(self) -> None:
        if self._checkpoint:
            await asyncio.wait([self._checkpoint])

    async def check(self) -> None:
        """Raise unless the next broker would find what this one writes."""
        header, changes = self._read_header()
        self._changes = max(self._changes, changes)
        if header != self._header or changes < self._changes:
            self._loss = f"{self._path} has been overwritten: stop the broker, and restore a backup"
        elif moved := next((path for path in self._opened if not self._is_in_place(path)), None):
            self._loss = f"{moved} has been deleted or replaced: put it back, or restart the broker"
            await self.empty_log()  # or the next start would apply it to the wrong file
        else:
            self._loss = None
            self._look_at_log()
        if self._loss:
            raise StoreError(self._loss)

    async def empty_log(self) -> None:
        await self.finish()
        self._writes_wait = True
        self._checkpoint = asyncio.create_task(self._empty_log())
        await self.finish()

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
            self._writes_wait = True  # they are outrunning the disk
        if size > LONG_LOG_BYTES and self._blocked and not self._warned:
            self._warned = True
            cause = f"{self._log_path} has grown to {size >> 20} MiB: another process may be in a long read"
            self._warn("store-log-growing", cause=cause)

    async def _run_checkpoint(self) -> None:
        try:
            await asyncio.to_thread(self._copy_most)
            self._writes_wait = True
            self._blocked = not await _run_urgently(self._copy_rest)
        except (OSError, sqlite3.Error):  # a full disk shows when a write fails
            self._blocked = True
        finally:
            self._checkpoint, self._writes_wait = None, False

    async def _empty_log(self) -> None:
        try:
            with suppress(sqlite3.Error):
                await asyncio.to_thread(self._copy, "TRUNCATE")
        finally:
            self._checkpoint, self._writes_wait = None, False

    def _copy(self, mode: str = "PASSIVE") -> int:
        """Returns how many of the log's pages a reader kept from being copied."""
        _, pages, copied = self._connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        return int(pages - copied)

    def _copy_most(self) -> None:
        """The second pass takes what was written during the first, so that little is left."""
        for _ in range(2):
            self._copy()
            os.fsync(self._file.fileno())  # SQLite would leave this for the last pass

    def _copy_rest(self) -> bool:
        if self._copy():
            return False
        # The write that starts the log again also syncs and truncates it, so make that one here.
        self._connection.execute(f"PRAGMA user_version = {FORMAT}")
        return True


async def _run_urgently(work: Callable[[], bool]) -> bool:
    """On a thread. A busy loop takes the GIL back before a thread can, so it pauses until this is done."""
    done = asyncio.get_running_loop().run_in_executor(None, work)
    while not (await asyncio.wait([done], timeout=PAUSE_EVERY_SECONDS))[0]:
        time.sleep(PAUSE_SECONDS)  # noqa: ASYNC251
    return done.result()
