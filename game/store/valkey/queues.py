"""Queues on an engine, as streams. `messages.lua` and `declarations.lua` list the keys."""

import asyncio
from collections import Counter
from itertools import chain

import msgspec

from game.store.base_queues import QueuePage, Queues, QueueSummary
from game.store.queues import FOREVER, PACING, Declaration, Exchange, ExchangeResult, Put
from game.store.valkey.engine import PREFIX, Engine

CONSTANTS = msgspec.structs.asdict(PACING) | {"forever": FOREVER}


class ValkeyQueues(Queues):
    """One broker's use of the queues that all share."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        for name in "exchange", "summaries", "page", "restore":
            engine.register(name, "shared", "messages", "queue_scripts/declarations", f"queue_scripts/{name}")
        # Exchanges are numbered, so that the engine can take back what an unanswered one took.
        self._number = self._answered = 0
        self._one_at_a_time = asyncio.Lock()

    async def exchange(self, exchange: Exchange) -> ExchangeResult:
        async with self._one_at_a_time:
            self._number += 1
            outline = msgspec.structs.asdict(exchange) | {
                "offers": _outline(exchange.offers),
                "sends": list(map(_outline, exchange.sends)),
                "wants": list(exchange.wants.items()),
                "number": self._number,
                "answered": self._answered,
            }
            payloads = b"".join(put.payload for put in chain(exchange.offers, *exchange.sends))
            answer = await self._engine.run("exchange", msgspec.json.encode(CONSTANTS | outline), payloads)
            self._answered = self._number
        refusals, taken, drained, unfinished, purged, has_lost, dropped, spares, next_due, fed = answer
        for queue in fed:
            self.announce(queue.decode())
        return ExchangeResult(
            {sender: (stored, limit.decode()) for sender, stored, limit in refusals},
            {
                queue.decode(): list(zip(flat[::3], flat[1::3], flat[2::3], strict=True))
                for queue, flat in taken
            },
            {queue.decode() for queue in drained},
            bool(unfinished),
            purged,
            bool(has_lost),
            {queue.decode(): count for queue, count in dropped},
            Counter(spares),
            next_due,
        )

    async def declarations(self) -> list[Declaration]:
        stored = await self._engine.call("HGETALL", f"{PREFIX}declarations")
        return [Declaration(queue.decode(), *msgspec.json.decode(fields)) for queue, fields in stored.items()]

    async def read(self, queue: str, after: int) -> tuple[list[tuple[int, bool, Put]], bool]:
        is_all, rows = await self._engine.run("page", queue, after, PACING.take_bytes, PACING.page)
        return [(position, bool(held), Put(queue, *rest)) for position, held, *rest in rows], bool(is_all)

    async def _list(self) -> list[QueueSummary]:
        return [QueueSummary(*each) for each in msgspec.json.decode(await self._engine.run("summaries"))]

    async def restore(self, page: bytes) -> None:
        stored = msgspec.msgpack.decode(page, type=QueuePage)
        outlines = map(msgspec.json.encode, (stored.declarations, _outline(stored.puts)))
        await self._engine.run("restore", *outlines, b"".join(put.payload for put in stored.puts))


def _outline(puts: list[Put]) -> list[object]:
    """The payloads are not JSON. Most puts have nothing else to say, and the engine reads slowly."""
    return [
        (put.queue, put.size, put.expires_at or False, put.not_before or False, put.attempts)
        if put.expires_at or put.not_before or put.attempts
        else (put.queue, put.size)
        for put in puts
    ]
