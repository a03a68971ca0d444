"""Queues on an engine, as streams. `messages.lua` lists the keys."""

import asyncio

import msgspec

from game.store.base_queues import BaseQueues
from game.store.queues import (
    EXPIRE_MESSAGES,
    RECOVER_MESSAGES,
    TAKE_BYTES,
    TAKE_OVERHEAD_BYTES,
    Exchange,
    ExchangeResult,
    QueueSummary,
)
from game.store.valkey.engine import Engine


class ValkeyQueues(BaseQueues):
    """One broker's use of the queues that all share."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        # Exchanges are numbered, so that the engine can take back what an unanswered one took.
        self._number = self._answered = 0
        self._one_at_a_time = asyncio.Lock()

    async def exchange(self, exchange: Exchange) -> ExchangeResult:
        async with self._one_at_a_time:
            self._number += 1
            outline = msgspec.structs.asdict(exchange) | {
                "sends": [
                    [(put.queue, put.expires_at, len(put.payload)) for put in puts] for puts in exchange.sends
                ],
                "wants": list(exchange.wants.items()),
                "number": self._number,
                "answered": self._answered,
                "take_bytes": TAKE_BYTES,
                "take_overhead": TAKE_OVERHEAD_BYTES,
                "expire": EXPIRE_MESSAGES,
                "recover": RECOVER_MESSAGES,
            }
            payloads = b"".join(put.payload for puts in exchange.sends for put in puts)
            answer = await self._engine.run("exchange", msgspec.json.encode(outline), payloads)
            self._answered = self._number
        refusals, taken, drained, unfinished = answer
        return ExchangeResult(
            {sender: (stored, limit.decode()) for sender, stored, limit in refusals},
            {
                queue.decode(): list(zip(flat[::3], flat[1::3], flat[2::3], strict=True))
                for queue, flat in taken
            },
            {queue.decode() for queue in drained},
            bool(unfinished),
        )

    async def _list(self) -> list[QueueSummary]:
        return [QueueSummary(*each) for each in msgspec.json.decode(await self._engine.run("summaries"))]
