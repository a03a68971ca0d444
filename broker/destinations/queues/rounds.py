"""Gathers what connections do to queues, and stores it in rounds of one transaction each.

Rounds never overlap. A frame is settled, with its RECEIPT or an ERROR, once its round is stored.
"""

import asyncio
from collections.abc import Iterable
from itertools import islice
from typing import Protocol

from broker.destinations.handler import Connection
from broker.stomp.frames import Fault
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store, StoreError
from game.store.queues import Exchange, ExchangeResult, Held, Put, QueueLimits

# One round's share, so that no game waits long for it.
ROUND_BYTES = 2 * 1024 * 1024
ROUND_QUEUES = 128
FRAME_OVERHEAD_BYTES = 512

# After a turn of the loop that brought this many frames, a round waits a turn for more.
BUSY_TURN_FRAMES = 8
MOST_BUSY_TURNS = 8
RETRY_SECONDS = 0.5

Frames = list[Put | None]  # one connection's deferred frames: for each, what it puts on a queue


class Dealer(Protocol):
    """Hands out what the rounds take."""

    def demand(self, queue: str) -> int: ...

    def deal(self, queue: str, wanted: int, result: ExchangeResult) -> None: ...


class Rounds:
    """Callers add to `removals`, `returns` and `moves`, and then call `defer` or `look_at`."""

    def __init__(self, store: Store, limits: QueueLimits, clock: Clock, dealer: Dealer, log: Logger) -> None:
        self.removals: list[Held] = []
        self.returns: list[Held] = []
        self.moves: list[tuple[Held, str]] = []
        self.pause = asyncio.Lock()  # no round starts while this is held
        self._store = store
        self._limits = limits
        self._clock = clock
        self._dealer = dealer
        self._log = log
        self._frames: dict[Connection, Frames] = {}
        self._arrivals = 0
        self._to_look_at: dict[str, None] = {}
        self._now = 0
        self._work = asyncio.Event()
        self._is_failing = False

    def now(self) -> int:
        """The next round's time. A message that expires at once can still be delivered in it."""
        self._now = self._now or self._clock.now()
        self._work.set()
        return self._now

    def defer(self, connection: Connection, put: Put | None = None) -> None:
        """Settle the connection's current frame after the next round."""
        connection.defer(len(put.payload) if put else 0)
        self._arrivals += 1
        if frames := self._frames.get(connection):
            frames.append(put)
        else:
            self._frames[connection] = [put]
            self._work.set()

    def look_at(self, queue: str) -> None:
        """Have the next round take from a queue for its consumers."""
        self._to_look_at[queue] = None
        self._work.set()

    def wake(self) -> None:
        self._work.set()

    async def run(self) -> None:
        while True:
            await self._work.wait()
            for _ in range(MOST_BUSY_TURNS):
                if self._arrivals < BUSY_TURN_FRAMES:
                    break
                self._arrivals = 0
                await asyncio.sleep(0)
            self._arrivals = 0
            self._work.clear()
            async with self.pause:
                await self.run_one()
            await asyncio.sleep(0)

    async def run_one(self) -> None:
        senders = self._next_senders()
        sends = [[put for put in frames if put] for frames in senders.values()]
        wants = self._next_wants(put.queue for puts in sends for put in puts)
        now, self._now = self._now or self._clock.now(), 0
        if not (senders or wants or self.removals or self.returns or self.moves):
            return
        exchange = Exchange(now, self._limits, self.removals, self.returns, self.moves, sends, wants)
        self.removals, self.returns, self.moves = [], [], []
        try:
            result = await self._store.queues.exchange(exchange)
        except asyncio.CancelledError:
            self._keep_for_retry(exchange)
            raise
        except StoreError as error:
            self._fail(exchange, senders, error)
            return
        self._is_failing = False
        for queue, wanted in wants.items():
            self._dealer.deal(queue, wanted, result)
        for number, (connection, frames) in enumerate(senders.items()):
            if refusal := result.refusals.get(number):
                stored, limit = refusal
                put = sends[number][stored]
                self._refuse(connection, frames, _place_of(put, frames), self._full(put.queue, limit))
            else:
                for _ in frames:
                    connection.settle()

    def _next_senders(self) -> dict[Connection, Frames]:
        senders: dict[Connection, Frames] = {}
        size = 0
        for connection, frames in self._frames.items():
            if size > ROUND_BYTES:
                self._work.set()
                break
            senders[connection] = frames
            size += FRAME_OVERHEAD_BYTES * len(frames) + sum(len(put.payload) for put in frames if put)
        for connection in senders:
            del self._frames[connection]
        return senders

    def _next_wants(self, added_to: Iterable[str]) -> dict[str, int]:
        self._to_look_at.update(dict.fromkeys(added_to))
        wants = {queue: self._dealer.demand(queue) for queue in islice(self._to_look_at, ROUND_QUEUES)}
        for queue in wants:
            del self._to_look_at[queue]
        if self._to_look_at:
            self._work.set()
        return wants

    def _refuse(self, connection: Connection, frames: Frames, at: int, fault: Fault) -> None:
        """What the connection sent after the refused frame is dropped, so that no gap is left."""
        for number in range(len(frames) + len(self._frames.pop(connection, ()))):
            connection.settle(fault if number == at else None)

    def _full(self, queue: str, limit: str) -> Fault:
        if not hasattr(self._limits, limit):
            return Fault("queue-full", f"/queue/{queue} takes no more, since the store is full.")
        detail = f"/queue/{queue} takes no more: the limit is {getattr(self._limits, limit)}"
        return Fault("queue-full", detail, limit=limit.replace("_", "-"))

    def _fail(self, exchange: Exchange, senders: dict[Connection, Frames], error: StoreError) -> None:
        if not self._is_failing:
            self._log.error("queues-down", cause=str(error))
        self._is_failing = True
        self._keep_for_retry(exchange)
        asyncio.get_running_loop().call_later(RETRY_SECONDS, self._retry, exchange.wants)
        fault = Fault(
            "store-unavailable", "The store is down, so this frame may or may not have been stored."
        )
        for connection, frames in senders.items():
            self._refuse(connection, frames, 0, fault)

    def _keep_for_retry(self, exchange: Exchange) -> None:
        self.removals += exchange.removals
        self.returns += exchange.returns
        self.moves += exchange.moves

    def _retry(self, queues: Iterable[str]) -> None:
        self._to_look_at.update(dict.fromkeys(queues))
        self._work.set()


def _place_of(put: Put, frames: Frames) -> int:
    return next(number for number, frame in enumerate(frames) if frame is put)
