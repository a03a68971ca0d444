"""Writes each connection's gathered output once, at the end of a turn of the loop."""

import asyncio
from time import monotonic
from typing import Protocol

CROWD = 128  # connections with output waiting


class Gatherer(Protocol):
    spoke_at: float

    def flush(self) -> None: ...


class Outbox:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._links: list[Gatherer] = []
        self._now = 0.0

    def add(self, link: Gatherer) -> None:
        if not self._links:
            self._loop.call_soon(self._flush)
            self._now = monotonic()
        self._links.append(link)
        link.spoke_at = self._now

    def flush_if_crowded(self) -> None:
        """For when no more is expected for those waiting: writing is cheaper while it is all in the cache."""
        if len(self._links) >= CROWD:
            self._flush()

    def _flush(self) -> None:
        links, self._links = self._links, []
        for link in links:
            link.flush()
