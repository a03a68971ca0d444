"""What the queue handler needs of a store, with the steps that all stores share."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable

from msgspec import Struct, field
from msgspec.msgpack import encode

from game.store.queues import DEAD_LETTERS, PACING, SUBSCRIPTION, Declaration, Exchange, ExchangeResult, Put


class QueueSummary(Struct):
    """A queue that holds messages, or a durable subscription."""

    name: str
    messages: int = 0  # with the unacknowledged and the delayed
    unacknowledged: int = 0
    size: int = field(default=0, name="bytes")
    delayed: int = 0
    dropped: int = 0


class QueuePage(Struct):
    """A part of an export. Backup files hold these, so a change here or in what it holds is a new format."""

    declarations: list[Declaration] = []
    puts: list[Put] = []


class Queues(ABC):
    """The queues of a store. It lists, purges and exports them in short steps, so that games go on."""

    # Is told when a drained queue, or any, may have gained messages other than by its own puts.
    listener: Callable[[str | None], None] | None = None

    def announce(self, queue: str | None = None) -> None:
        if self.listener:
            self.listener(queue)

    @abstractmethod
    async def exchange(self, exchange: Exchange) -> ExchangeResult:
        """If it raises, it has taken nothing, and all but its offers and sends may be repeated."""

    @abstractmethod
    async def declarations(self) -> list[Declaration]: ...

    @abstractmethod
    async def read(self, queue: str, after: int) -> tuple[list[tuple[int, bool, Put]], bool]:
        """A page of the messages after a position, in order, and whether those are all.

        Each has its position, whether it is held, and the attempts that it would have if its holder died.
        """

    @abstractmethod
    async def restore(self, page: bytes) -> None:
        """Add an exported page, whatever the limits."""

    @abstractmethod
    async def _list(self) -> list[QueueSummary]:
        """The queues that hold messages."""

    async def declared(self) -> set[str]:
        return {each.queue for each in await self.declarations()}

    async def summaries(self, now: int) -> list[QueueSummary]:
        """Every queue, by name."""
        while (result := await self.exchange(Exchange(now))).unfinished or result.next_due <= now:  # noqa: ASYNC110
            await asyncio.sleep(0)
        summaries = {each.name: each for each in await self._list()}
        for each in await self.declarations():
            if each.queue.startswith(SUBSCRIPTION):
                summaries.setdefault(each.queue, QueueSummary(each.queue)).dropped = each.dropped
        return [summaries[name] for name in sorted(summaries)]

    async def purge(self, queue: str) -> AsyncIterator[int]:
        """Delete as many messages as are waiting or delayed now, in parts. Yields the size of each."""
        left = sum(each.messages - each.unacknowledged for each in await self._list() if each.name == queue)
        while left:
            result = await self.exchange(Exchange(0, purges={queue: min(left, PACING.upkeep)}))
            if not (result.purged or result.unfinished):
                return  # consumers took the rest
            left -= result.purged
            yield result.purged
            await asyncio.sleep(0)

    async def export(self) -> AsyncIterator[bytes]:
        """All that is stored, in pages that any store can restore. Brokers may go on meanwhile."""
        # A message only ever moves to a later position or to the dead letters, so none is missed.
        names = [each.name for each in await self._list() if each.name != DEAD_LETTERS]
        declarations = await self.declarations()
        for start in range(0, len(declarations), PACING.upkeep):
            yield encode(QueuePage(declarations[start : start + PACING.upkeep]))
        for name in [*names, DEAD_LETTERS]:
            position, is_all = 0, False
            while not is_all:
                messages, is_all = await self.read(name, position)
                if messages:
                    position = messages[-1][0]
                    yield encode(QueuePage(puts=[put for _, _, put in messages]))
