"""Sessions in a SQLite file."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from game.store.contract import Warn
from game.store.errors import StoreError
from game.store.local import LocalStore
from game.store.sessions import HELD_BY, Verdict, Write
from game.store.sqlite.database import Database
from game.store.sqlite.file import open_again, open_file
from game.store.sqlite.queues import SqliteQueues
from game.store.sqlite.upkeep import Upkeep

PROBE_BYTES = 65_536  # more than a step needs, so that health does not flap on a nearly full disk
UPDATE = "UPDATE sessions SET version = ?, document = ? WHERE id = ? AND version = ?"
SCHEDULE = "INSERT OR REPLACE INTO deadlines VALUES (?, ?)"


class SqliteStore(LocalStore):
    """The store of the one broker that has the file open."""

    def __init__(self, path: Path, warn: Warn, *, fsync: bool = False) -> None:
        super().__init__()
        self._path = path
        self._warn = warn
        self._fsync = fsync

    @property
    def queues(self) -> SqliteQueues:
        return self._queues

    async def open(self, now: int) -> None:
        path = self._path
        try:
            with ExitStack() as resources:
                connection = resources.enter_context(open_file(path, fsync=self._fsync))
                second = resources.enter_context(open_again(path, fsync=self._fsync))
                self._upkeep = Upkeep(path, second, self._warn)
                self._database = Database(connection, str(path), self._upkeep.before_write)
                sizes = self._database.rows("SELECT name, count(*) FROM keys GROUP BY name")
                self._queues = SqliteQueues(self._database)
                self._resources = resources.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot open {path}: {error}") from error
        self._opened_at = now
        self._sizes = Counter(dict(sizes))
        self.outages = {name.removeprefix(HELD_BY): now for name in self._sizes if name.startswith(HELD_BY)}

    async def close(self, now: int) -> None:
        await self._upkeep.finish()
        self._resources.close()
        self._upkeep.close()  # last, since closing any handle on the file drops SQLite's locks

    def down_since(self, broker_id: str) -> int | None:
        return None if broker_id == self.broker_id else self._opened_at

    async def pulse(self, now: int) -> None:
        await self._upkeep.check()
        if self._database.writes_fail:
            await self._upkeep.empty_log()  # on a full disk, this can free the room that the log takes
            await self._database.write("INSERT INTO probe VALUES (randomblob(?))", (PROBE_BYTES,))
            await self._database.write("DELETE FROM probe")
            self._database.writes_fail = False

    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        if len(writes) == 1 and not (write := writes[0]).rescheduled and _is_plain(write):
            # One statement is a transaction by itself.
            row = write.version, write.document, write.session_id, write.follows
            return [Verdict.STORED if await self._database.write(UPDATE, row) else Verdict.STALE]
        sizes = None
        try:
            async with self._database:
                if all(map(_is_plain, writes)):
                    return list(map(self._replace, writes))
                sizes, self._sizes = self._sizes, +self._sizes  # a copy, without emptied indexes
                return list(map(self._write, writes))
        except StoreError:
            if sizes is not None:
                self._sizes = sizes
            raise

    async def load(self, session_ids: Sequence[str]) -> list[bytes | None]:
        query = "SELECT CAST(document AS BLOB) FROM sessions WHERE id = ?"
        return [self._database.value(query, session_id) for session_id in session_ids]

    async def due(self, until: int) -> list[tuple[int, str]]:
        return self._database.rows("SELECT at, session_id FROM deadlines WHERE at <= ? ORDER BY at", until)

    async def sessions_in(self, index: str, most: int | None = None) -> list[str]:
        rows = self._database.rows(
            "SELECT session_id FROM keys WHERE name = ? ORDER BY key LIMIT ?", index, most or -1
        )
        return [session_id for (session_id,) in rows]

    def _version(self, session_id: str) -> int:
        return self._database.value("SELECT version FROM sessions WHERE id = ?", session_id) or 0

    def _find(self, index: str, key: str) -> str | None:
        found: str | None = self._database.value(
            "SELECT session_id FROM keys WHERE name = ? AND key = ?", index, key
        )
        return found

    def _write(self, write: Write) -> Verdict:
        execute, session_id = self._database.execute, write.session_id
        if _is_plain(write):
            return self._replace(write)
        if (verdict := self._admit(write)) is not Verdict.STORED:
            return verdict
        self._write_keys(write)
        if write.messages:
            self._queues.add(write.messages)
        if write.document is None:
            execute("DELETE FROM sessions WHERE id = ?", (session_id,))
            execute("DELETE FROM deadlines WHERE session_id = ?", (session_id,))
        elif write.follows:
            self._replace(write)
        else:
            execute("INSERT INTO sessions VALUES (?, ?, ?)", (session_id, write.version, write.document))
            execute(SCHEDULE, (session_id, write.wake_at))
        return Verdict.STORED

    def _replace(self, write: Write) -> Verdict:
        execute = self._database.execute
        if not execute(UPDATE, (write.version, write.document, write.session_id, write.follows)).rowcount:
            return Verdict.STALE
        if write.rescheduled:
            execute(SCHEDULE, (write.session_id, write.wake_at))
        return Verdict.STORED

    def _write_keys(self, write: Write) -> None:
        self._database.execute_many("DELETE FROM keys WHERE name = ? AND key = ?", write.removed)
        rows = [(index, key, write.session_id) for index, key in write.added]
        self._database.execute_many("INSERT INTO keys VALUES (?, ?, ?)", rows)


def _is_plain(write: Write) -> bool:
    """Whether it only replaces a document, and perhaps its deadline."""
    return not (
        write.added
        or write.removed
        or write.caps
        or write.messages
        or not write.follows
        or write.document is None
    )
