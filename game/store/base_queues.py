"""What every store's queues have in common."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable

from game.store.queues import Exchange, Held, Queues, QueueSummary

PURGE_MESSAGES = 500  # in one exchange


class BaseQueues(Queues):
    """Lists and purges queues by a series of short exchanges, so that games go on meanwhile."""

    def __init__(self) -> None:
        self._listeners: set[Callable[[str | None], None]] = set()

    def listen(self, receive: Callable[[str | None], None]) -> None:
        self._listeners.add(receive)

    def announce(self, queue: str | None = None) -> None:
        """Tell the listeners that a queue, or any, may have gained messages."""
        for receive in self._listeners:
            receive(queue)

    @abstractmethod
    async def _list(self) -> list[QueueSummary]: ...

    async def summaries(self, now: int) -> list[QueueSummary]:
        while (await self.exchange(Exchange(now))).unfinished:  # noqa: ASYNC110
            await asyncio.sleep(0)
        return sorted(await self._list(), key=lambda summary: summary.name)

    async def purge(self, queue: str) -> int:
        waiting = sum(
            each.messages - each.unacknowledged for each in await self._list() if each.name == queue
        )
        purged = 0
        removals: list[Held] = []
        while True:
            want = min(waiting - purged, PURGE_MESSAGES)
            result = await self.exchange(Exchange(0, removals=removals, wants={queue: want}))
            removals = [Held(queue, at, len(payload), 0) for at, _, payload in result.taken.get(queue, ())]
            if not (removals or result.unfinished):
                await self.exchange(Exchange(0, wants={queue: 0}))
                self.announce(queue)  # so that a consumer's want is made again
                return purged
            purged += len(removals)
            await asyncio.sleep(0)
