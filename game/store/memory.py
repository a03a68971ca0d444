"""A store that lasts as long as the process."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from game.store.local import LocalStore
from game.store.sessions import Verdict, Write

if TYPE_CHECKING:
    from game.store.sqlite.queues import SqliteQueues


class MemoryStore(LocalStore):
    """Sessions in dictionaries, and queues in an in-memory SQLite database that is made on first use."""

    def __init__(self) -> None:
        super().__init__()
        self._sessions: dict[str, Write] = {}
        self._indexes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._deadlines: list[tuple[int, str]] = []  # sorted
        self._ordered: dict[str, list[str]] = {}  # the sorted keys of each index that has been listed
        self._queues: SqliteQueues | None = None

    @property
    def queues(self) -> "SqliteQueues":
        if self._queues is None:
            from game.store.sqlite.queues import queues_in_memory

            self._queues = queues_in_memory()
        return self._queues

    async def open(self, now: int) -> None:
        pass

    async def close(self, now: int) -> None:
        if self._queues:
            self._queues.database.close()

    async def pulse(self, now: int) -> None:
        pass

    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        return [self._write(write) for write in writes]

    async def load(self, session_ids: Sequence[str]) -> list[bytes | None]:
        return [stored.document if stored else None for stored in map(self._sessions.get, session_ids)]

    async def due(self, until: int) -> list[tuple[int, str]]:
        return self._deadlines[: bisect_left(self._deadlines, (until + 1,))]

    async def sessions_in(self, index: str, most: int | None = None) -> list[str]:
        entries = self._indexes[index]
        if index not in self._ordered:
            self._ordered[index] = sorted(entries)
        return [entries[key] for key in self._ordered[index][: most or None]]

    def _version(self, session_id: str) -> int:
        stored = self._sessions.get(session_id)
        return stored.version if stored else 0

    def _find(self, index: str, key: str) -> str | None:
        return self._indexes[index].get(key)

    def _write(self, write: Write) -> Verdict:
        if (verdict := self._admit(write)) is not Verdict.STORED:
            return verdict
        session_id = write.session_id
        if stored := self._sessions.pop(session_id, None):
            del self._deadlines[bisect_left(self._deadlines, (stored.wake_at, session_id))]
        if write.document is not None:
            self._sessions[session_id] = write
            insort(self._deadlines, (write.wake_at, session_id))
        for index, key in write.removed:
            del self._indexes[index][key]
            if (ordered := self._ordered.get(index)) is not None:
                del ordered[bisect_left(ordered, key)]
        for index, key in write.added:
            self._indexes[index][key] = session_id
            if (ordered := self._ordered.get(index)) is not None:
                insort(ordered, key)
        if write.messages:
            self.queues.add(write.messages)
        return Verdict.STORED
