"""What waits for a connection that reads more slowly than the broker writes."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import groupby

from broker.runtime.memory_budget import MemoryBudget

SHARED_BYTES = 256  # a part this long is kept by reference, so that its recipients share one copy


class Backlog:
    """Unsent bytes in order, and after them the frames that a newer one may still replace."""

    def __init__(self, budget: MemoryBudget) -> None:
        self.size = 0
        self._budget = budget
        self._parts: deque[bytes] = deque()
        self._taken = 0  # of the first part
        self._replaceable: dict[object, Sequence[bytes]] = {}

    def add(self, parts: Iterable[bytes]) -> None:
        self._settle_replaceable()
        for is_shared, run in groupby(filter(None, parts), key=lambda part: len(part) >= SHARED_BYTES):
            for part in run if is_shared else [b"".join(run)]:
                self._hold([part])
                self._parts.append(part)

    def replace(self, key: object, parts: Sequence[bytes]) -> None:
        """Add a frame in place of the last with this key, unless another kind of frame has followed that."""
        self._release(self._replaceable.pop(key, ()))
        self._hold(parts)
        self._replaceable[key] = parts

    def take(self, most: int) -> bytes:
        if not self._parts:
            self._settle_replaceable()
        pieces = []
        while self._parts and most:
            pieces.append(piece := self._parts[0][self._taken : self._taken + most])
            self._taken += len(piece)
            self.size -= len(piece)
            most -= len(piece)
            if self._taken == len(self._parts[0]):
                self._budget.release(self._parts.popleft())
                self._taken = 0
        return b"".join(pieces)

    def clear(self) -> None:
        self._settle_replaceable()
        self._release(self._parts)
        self._parts.clear()
        self.size = self._taken = 0

    def _settle_replaceable(self) -> None:
        for parts in self._replaceable.values():
            self._parts += parts
        self._replaceable.clear()

    def _hold(self, parts: Iterable[bytes]) -> None:
        for part in parts:
            self._budget.hold(part)
            self.size += len(part)

    def _release(self, parts: Iterable[bytes]) -> None:
        for part in parts:
            self._budget.release(part)
            self.size -= len(part)
