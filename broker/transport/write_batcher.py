"""Writes each connection's output once, at the end of a turn of the loop."""

import asyncio
from time import monotonic
from typing import Protocol


class Flushable(Protocol):
    """A socket with output to write."""

    def flush(self, now: float) -> None: ...


class WriteBatcher(list[Flushable]):
    """The sockets to flush at the end of this turn. Whoever appends the first also calls `start`."""

    def start(self) -> None:
        asyncio.get_running_loop().call_soon(self.flush)

    def flush(self) -> None:
        sockets, now = self.copy(), monotonic()
        self.clear()
        for each in sockets:
            each.flush(now)
