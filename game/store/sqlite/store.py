"""Sessions in SQLite."""

import sqlite3
from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence

from game.store.contract import Store
from game.store.errors import StoreError, StoreFull
from game.store.sessions import HELD_BY, TALLY_MS, Key, Verdict, Write
from game.store.sqlite.database import Database
from game.store.sqlite.history import SqliteHistoryLog
from game.store.sqlite.migrations import migrate
from game.store.sqlite.queues import SqliteQueues

VERSION = "SELECT version FROM sessions WHERE id = ?"
FIND = "SELECT session_id FROM keys WHERE name = ? AND key = ?"
UPDATE = "UPDATE sessions SET version = ?, document = ? WHERE id = ? AND version = ?"
SCHEDULE = "INSERT OR REPLACE INTO deadlines VALUES (?, ?)"


class SqliteStore(Store):
    """The store of a single broker. It is in memory, unless a subclass opens a file."""

    queues: SqliteQueues
    history: SqliteHistoryLog

    async def open(self, now: int) -> None:
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        migrate(connection)
        self.use(Database(connection, "the store in memory"), now)

    def use(self, database: Database, now: int) -> None:
        self.database = database
        self._opened_at = now
        self._sizes = Counter[str](dict(database.rows("SELECT name, count(*) FROM keys GROUP BY name")))
        self._tallies: OrderedDict[str, tuple[int, int]] = OrderedDict()  # oldest first: its end, its count
        self.outages = {name.removeprefix(HELD_BY): now for name in self._sizes if name.startswith(HELD_BY)}
        self.queues = SqliteQueues(database)
        self.history = SqliteHistoryLog(database)

    async def close(self, now: int) -> None:
        await self.database.close()

    def down_since(self, broker_id: str) -> int | None:
        return None if broker_id == self.broker_id else self._opened_at

    async def pulse(self, now: int) -> None:
        await self.database.check()

    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        sizes = None
        try:
            async with self.database:
                if self.database.is_full and not any(write.frees_room for write in writes):
                    raise StoreFull("the store's disk is full")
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
        return [self.database.value(query, session_id) for session_id in session_ids]

    async def due(self, until: int) -> list[tuple[int, str]]:
        return self.database.rows("SELECT at, session_id FROM deadlines WHERE at <= ? ORDER BY at", until)

    async def sessions_in(self, index: str, most: int | None = None) -> list[str]:
        rows = self.database.rows(
            "SELECT session_id FROM keys WHERE name = ? ORDER BY key LIMIT ?", index, most or -1
        )
        return [session_id for (session_id,) in rows]

    async def find(self, index: str, key: str) -> str | None:
        found: str | None = self.database.value(FIND, index, key)
        return found

    async def count(self, index: str) -> int:
        return self._sizes[index]

    async def tally(self, name: str, add: int, now: int) -> int:
        while self._tallies and next(iter(self._tallies.values()))[0] <= now:
            self._tallies.popitem(last=False)
        ends_at, count = self._tallies.get(name, (now + TALLY_MS, 0))
        if add:
            self._tallies[name] = ends_at, count + add
        return count + add

    def forget_tallies(self) -> None:
        self._tallies.clear()

    async def _deletion_of(self, session_id: str) -> Write | None:
        if (version := self.database.value(VERSION, session_id)) is None:
            return None
        keys = self.database.rows("SELECT name, key FROM keys WHERE session_id = ?", session_id)
        return Write(session_id, version, 0, None, removed=keys)

    def _write(self, write: Write) -> Verdict:
        execute, session_id = self.database.execute, write.session_id
        if _is_plain(write):
            return self._replace(write)
        if (self.database.value(VERSION, session_id) or 0) != write.follows:
            return Verdict.STALE
        if any(self._sizes[index] >= cap for index, cap in write.caps):
            return Verdict.FULL
        if any(self.database.value(FIND, *key) not in (None, write.takes_from) for key in write.added):
            return Verdict.TAKEN
        self._write_keys(write)
        if write.messages:
            self.queues.add(write.messages)
        if write.document is None:
            execute("DELETE FROM sessions WHERE id = ?", (session_id,))
            execute("DELETE FROM deadlines WHERE session_id = ?", (session_id,))
        elif write.follows:
            return self._replace(write)
        else:
            execute("INSERT INTO sessions VALUES (?, ?, ?)", (session_id, write.version, write.document))
            execute(SCHEDULE, (session_id, write.wake_at))
        if write.history:
            self.history.append(write.history)
        return Verdict.STORED

    def _replace(self, write: Write) -> Verdict:
        execute = self.database.execute
        if not execute(UPDATE, (write.version, write.document, write.session_id, write.follows)).rowcount:
            return Verdict.STALE
        if write.rescheduled:
            execute(SCHEDULE, (write.session_id, write.wake_at))
        if write.history:
            self.history.append(write.history)
        return Verdict.STORED

    def _write_keys(self, write: Write) -> None:
        self._remove_keys(write.removed, write.session_id)
        if write.takes_from:
            self._remove_keys(write.added, write.takes_from)
        rows = [(index, key, write.session_id) for index, key in write.added]
        self.database.execute_many("INSERT INTO keys VALUES (?, ?, ?)", rows)
        self._sizes.update(index for index, _ in write.added)

    def _remove_keys(self, keys: Iterable[Key], holder: str) -> None:
        statement = "DELETE FROM keys WHERE name = ? AND key = ? AND session_id = ?"
        for index, key in keys:
            self._sizes[index] -= self.database.execute(statement, (index, key, holder)).rowcount


def _is_plain(write: Write) -> bool:
    """Whether it only replaces a document, and perhaps its deadline and history."""
    has_more = write.added or write.removed or write.caps or write.messages
    return write.follows > 0 and write.document is not None and not has_more
