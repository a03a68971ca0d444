"""A store that lasts as long as the process."""

import heapq
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence

from game.store.contract import Verdict, Write
from game.store.local import LocalStore


class MemoryStore(LocalStore):
    def __init__(self) -> None:
        super().__init__()
        self._sessions: dict[str, Write] = {}
        self._indexes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._deadlines: list[tuple[int, str]] = []  # sorted

    async def open(self, now: int) -> None:
        pass

    async def close(self, now: int) -> None:
        pass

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
        return [entries[key] for key in heapq.nsmallest(most or len(entries), entries)]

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
        for index, key in write.added:
            self._indexes[index][key] = session_id
        return Verdict.STORED
