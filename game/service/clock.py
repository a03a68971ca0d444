"""The time of games and messages."""

import time
from contextlib import suppress

from game.store.contract import Store
from game.store.errors import StoreError

JUMP_MS = 500  # the least change of the time that counts as a jump
HOLD_MS = 30_000  # how long a jump must last before it is believed


class Clock:
    """Milliseconds since the epoch, which a test or an embedding program can move ahead.

    It runs on the monotonic clock, and is set by the engine's clock or else the system's. It follows a jump
    of that clock only once it has lasted, since a moment of wrong time would end games and expire messages.
    """

    def __init__(self) -> None:
        self.ahead = 0
        self.jumped_at = 0  # the time just after the last jump forward
        self._offset = self.system_time() - self.monotonic_time()
        self._jump: tuple[int, int] | None = None  # one that is not believed yet: its size, and since when

    def system_time(self) -> int:
        return time.time_ns() // 1_000_000

    def monotonic_time(self) -> int:
        return time.monotonic_ns() // 1_000_000

    def now(self) -> int:
        return self.monotonic_time() + self._offset + self.ahead

    def reset(self) -> None:
        """Undo every move ahead."""
        self.ahead = self.jumped_at = 0

    async def set_by(self, store: Store) -> None:
        """Take the right time at once, before anything depends on this clock."""
        with suppress(StoreError):  # opening the store reports it
            self._offset += await self._error(store)

    async def check(self, store: Store) -> int:
        """Called a few times a second. Returns the size of the jump that it has just followed, or 0."""
        error, at = await self._error(store), self.monotonic_time()
        if abs(error) < JUMP_MS:
            self._jump = None
        elif not self._jump or abs(error - self._jump[0]) >= JUMP_MS:
            self._jump = error, at
        elif at - self._jump[1] >= HOLD_MS:
            self._offset += error
            self._jump = None
            self.jumped_at = self.now() if error > 0 else 0
            return error
        return 0

    async def _error(self, store: Store) -> int:
        """The least that this clock is behind by, given that the answer takes time."""
        asked_at = self.monotonic_time() + self._offset
        right = await store.time() or self.system_time()
        answered_at = self.monotonic_time() + self._offset
        return right - min(max(right, asked_at), answered_at)
