"""Writes each connection's output once, at the end of a turn of the loop."""

import asyncio
from collections.abc import Callable
from time import monotonic


class WriteBatcher:
    """The flushes that are due at the end of this turn."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._flushes: list[Callable[[float], None]] = []

    def add(self, flush: Callable[[float], None]) -> None:
        if not self._flushes:
            self._loop.call_soon(self._flush_all)
        self._flushes.append(flush)

    def _flush_all(self) -> None:
        flushes, self._flushes = self._flushes, []
        now = monotonic()
        for flush in flushes:
            flush(now)
