"""The default store: one SQLite file, for one broker."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from game.store.contract import HELD_BY, StoreError, Verdict, Write
from game.store.local import LocalStore
from game.store.sqlite_file import open_file

PROBE_BYTES = 65_536  # more than a step needs, so that health does not flap on a nearly full disk


class SqliteStore(LocalStore):
    def __init__(self, path: Path, *, fsync: bool = False) -> None:
        super().__init__()
        self._path = path
        self._fsync = fsync
        self._resources = ExitStack()
        self._writes_fail = False

    async def open(self, now: int) -> None:
        try:
            with ExitStack() as resources:
                self._database = resources.enter_context(open_file(self._path, fsync=self._fsync))
                sizes = self._database.execute("SELECT name, count(*) FROM keys GROUP BY name").fetchall()
                self._resources = resources.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot open {self._path}: {error}") from error
        self._opened_at = now
        self._sizes = Counter(dict(sizes))
        self.outages = {name.removeprefix(HELD_BY): now for name in self._sizes if name.startswith(HELD_BY)}

    async def close(self, now: int) -> None:
        self._resources.close()

    def down_since(self, broker_id: str) -> int | None:
        return None if broker_id == self.broker_id else self._opened_at

    async def pulse(self, now: int) -> None:
        if self._writes_fail:
            with suppress(sqlite3.Error):  # on a full disk, this can free the room that the log takes
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            with self._transaction():
                self._database.execute("INSERT INTO probe VALUES (randomblob(?))", (PROBE_BYTES,))
            with self._transaction():
                self._database.execute("DELETE FROM probe")

    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        sizes = self._sizes
        if any(write.added or write.removed for write in writes):
            self._sizes = +sizes  # a copy, without the indexes that have emptied
        try:
            with self._transaction():
                return [self._write(write) for write in writes]
        except StoreError:
            self._sizes = sizes
            raise

    async def load(self, session_ids: Sequence[str]) -> list[bytes | None]:
        query = "SELECT CAST(document AS BLOB) FROM sessions WHERE id = ?"
        return [self._value(query, session_id) for session_id in session_ids]

    async def due(self, until: int) -> list[tuple[int, str]]:
        return self._rows("SELECT at, session_id FROM deadlines WHERE at <= ? ORDER BY at", until)

    async def sessions_in(self, index: str, most: int | None = None) -> list[str]:
        rows = self._rows(
            "SELECT session_id FROM keys WHERE name = ? ORDER BY key LIMIT ?", index, most or -1
        )
        return [session_id for (session_id,) in rows]

    def _version(self, session_id: str) -> int:
        return self._value("SELECT version FROM sessions WHERE id = ?", session_id) or 0

    def _find(self, index: str, key: str) -> str | None:
        found: str | None = self._value("SELECT session_id FROM keys WHERE name = ? AND key = ?", index, key)
        return found

    def _write(self, write: Write) -> Verdict:
        execute, session_id = self._database.execute, write.session_id
        if write.added or write.removed or write.caps or not write.follows or write.document is None:
            if (verdict := self._admit(write)) is not Verdict.STORED:
                return verdict
            self._write_keys(write)
        if write.document is None:
            execute("DELETE FROM sessions WHERE id = ?", (session_id,))
            execute("DELETE FROM deadlines WHERE session_id = ?", (session_id,))
            return Verdict.STORED
        if not write.follows:
            execute("INSERT INTO sessions VALUES (?, ?, ?)", (session_id, write.version, write.document))
        elif not execute(
            "UPDATE sessions SET version = ?, document = ? WHERE id = ? AND version = ?",
            (write.version, write.document, session_id, write.follows),
        ).rowcount:
            return Verdict.STALE
        if write.rescheduled:
            execute("INSERT OR REPLACE INTO deadlines VALUES (?, ?)", (session_id, write.wake_at))
        return Verdict.STORED

    def _write_keys(self, write: Write) -> None:
        self._database.executemany("DELETE FROM keys WHERE name = ? AND key = ?", write.removed)
        rows = [(index, key, write.session_id) for index, key in write.added]
        self._database.executemany("INSERT INTO keys VALUES (?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._writes_fail = True
        try:
            self._database.execute("BEGIN IMMEDIATE")
            yield
            self._database.execute("COMMIT")
            self._writes_fail = False
        except sqlite3.Error as error:
            raise StoreError(f"cannot write {self._path}: {error}") from error
        finally:
            if self._writes_fail:
                with suppress(sqlite3.Error):
                    self._database.rollback()

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self._database.execute(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"cannot read {self._path}: {error}") from error

    def _value(self, query: str, *parameters: object) -> Any:
        rows = self._rows(query, *parameters)
        return rows[0][0] if rows else None
