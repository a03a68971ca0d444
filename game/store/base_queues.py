"""What every store's queues have in common."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable

import msgspec

from game.store.queues import (
    DEAD_LETTERS,
    SUBSCRIPTION,
    TAKE_BYTES,
    TAKE_OVERHEAD_BYTES,
    UPKEEP_MESSAGES,
    Declaration,
    Exchange,
    Put,
    Queues,
    QueueSummary,
)

PAGE_DECLARATIONS = 1_000


class QueuePage(msgspec.Struct):
    """A part of an export. Backup files hold these, so a change here or in what it holds is a new format."""

    declarations: list[Declaration] = []
    puts: list[Put] = []


class BaseQueues(Queues):
    """Lists, purges and exports queues in short steps, so that games go on meanwhile."""

    def __init__(self) -> None:
        self._listeners: set[Callable[[str | None], None]] = set()

    def listen(self, receive: Callable[[str | None], None]) -> None:
        self._listeners.add(receive)

    def announce(self, queue: str | None = None) -> None:
        """Tell the listeners that a queue, or any, may have gained messages."""
        for receive in self._listeners:
            receive(queue)

    @abstractmethod
    async def _list(self) -> list[QueueSummary]:
        """The queues that hold messages."""

    @abstractmethod
    async def _restore(self, page: QueuePage) -> None: ...

    async def summaries(self, now: int) -> list[QueueSummary]:
        while (result := await self.exchange(Exchange(now))).unfinished or result.next_due <= now:  # noqa: ASYNC110
            await asyncio.sleep(0)
        summaries = {each.name: each for each in await self._list()}
        for each in await self.declarations():
            if each.queue.startswith(SUBSCRIPTION):
                summaries.setdefault(each.queue, QueueSummary(each.queue)).dropped = each.dropped
        return [summaries[name] for name in sorted(summaries)]

    async def purge(self, queue: str) -> AsyncIterator[int]:
        left = sum(each.messages - each.unacknowledged for each in await self._list() if each.name == queue)
        while left:
            result = await self.exchange(Exchange(0, purges={queue: min(left, UPKEEP_MESSAGES)}))
            if not (result.purged or result.unfinished):
                return  # consumers took the rest
            left -= result.purged
            yield result.purged
            await asyncio.sleep(0)

    async def export(self) -> AsyncIterator[bytes]:
        # A message only ever moves to a later position or to the dead letters, so none is missed.
        names = [each.name for each in await self._list() if each.name != DEAD_LETTERS]
        declarations = await self.declarations()
        for start in range(0, len(declarations), PAGE_DECLARATIONS):
            yield msgspec.msgpack.encode(QueuePage(declarations[start : start + PAGE_DECLARATIONS]))
        page, size = QueuePage(), 0
        for name in [*names, DEAD_LETTERS]:
            position, is_all = 0, False
            while not is_all:
                messages, is_all = await self.read(name, position)
                for message in messages:
                    position = message.position
                    page.puts.append(message.put)
                    size += len(message.put.payload) + TAKE_OVERHEAD_BYTES
                if size >= TAKE_BYTES:
                    yield msgspec.msgpack.encode(page)
                    page, size = QueuePage(), 0
        if page.puts:
            yield msgspec.msgpack.encode(page)

    async def restore(self, page: bytes) -> None:
        await self._restore(msgspec.msgpack.decode(page, type=QueuePage))
