"""One limit on the memory that all connections hold between them."""

from typing import Protocol

FREE_BYTES = 16_384  # of each connection's own, which are not counted
PART_OVERHEAD_BYTES = 128
RELIEF = 0.9  # the share of the budget that shedding goes down to, so that it is seldom needed


class Holder(Protocol):
    """A connection's socket and all that is kept for it."""

    @property
    def unsent_bytes(self) -> int: ...

    def shed(self) -> None:
        """Close, and release its parts at once."""


class MemoryBudget:
    """Counts each holder's own bytes, and each unsent part once, however many wait to read it."""

    def __init__(self, most: int) -> None:
        self.total = 0
        self._most = most
        self._own: dict[Holder, int] = {}
        self._readers: dict[int, int] = {}  # by the part's id()

    def hold(self, part: bytes) -> None:
        readers = self._readers[id(part)] = self._readers.get(id(part), 0) + 1
        if readers == 1:
            self.total += len(part) + PART_OVERHEAD_BYTES

    def release(self, part: bytes) -> None:
        self._readers[id(part)] -= 1
        if not self._readers[id(part)]:
            del self._readers[id(part)]
            self.total -= len(part) + PART_OVERHEAD_BYTES

    def update(self, holder: Holder, own_bytes: int) -> bool:
        """Note what one holds, and shed the largest if the total is too much. Returns whether it counts."""
        self.forget(holder)
        if own_bytes > FREE_BYTES or holder.unsent_bytes:
            self._own[holder] = max(0, own_bytes - FREE_BYTES)
            self.total += self._own[holder]
        if self.total > self._most > 0:
            self._shed()
        return holder in self._own

    def forget(self, holder: Holder) -> None:
        self.total -= self._own.pop(holder, 0)

    def _shed(self) -> None:
        most, self._most = self._most, 0  # a holder that is shed reports again as it closes
        holders = sorted(self._own, key=lambda each: self._own[each] + each.unsent_bytes)
        try:
            while holders and self.total > RELIEF * most:
                holders[-1].shed()
                self.forget(holders.pop())
        finally:
            self._most = most
