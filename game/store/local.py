"""What the stores that serve a single broker have in common."""

from abc import abstractmethod
from collections import Counter, OrderedDict

from game.store.contract import Store
from game.store.sessions import TALLY_MS, Verdict, Write


class LocalStore(Store):
    """Judges writes, and keeps the sizes of indexes and the tallies in memory."""

    def __init__(self) -> None:
        super().__init__()
        self._sizes: Counter[str] = Counter()
        self._tallies: OrderedDict[str, tuple[int, int]] = OrderedDict()  # oldest first: its end, its count

    @abstractmethod
    def _version(self, session_id: str) -> int: ...

    @abstractmethod
    def _find(self, index: str, key: str) -> str | None: ...

    async def find(self, index: str, key: str) -> str | None:
        return self._find(index, key)

    async def count(self, index: str) -> int:
        return self._sizes[index]

    async def tally(self, name: str, add: int, now: int) -> int:
        while self._tallies and next(iter(self._tallies.values()))[0] <= now:
            self._tallies.popitem(last=False)
        ends_at, count = self._tallies.get(name, (now + TALLY_MS, 0))
        if add:
            self._tallies[name] = ends_at, count + add
        return count + add

    def _admit(self, write: Write) -> Verdict:
        """Judge a write, and count its keys if it may go in."""
        if self._version(write.session_id) != write.follows:
            return Verdict.STALE
        if any(self._sizes[index] >= cap for index, cap in write.caps):
            return Verdict.FULL
        if any(self._find(*key) for key in write.added):
            return Verdict.TAKEN
        self._sizes.update(index for index, _ in write.added)
        self._sizes.subtract(index for index, _ in write.removed)
        return Verdict.STORED
