"""Gathers what connections do to queues, and stores it in rounds of one transaction each.

Rounds never overlap. A frame is settled, with its RECEIPT or an ERROR, once its round is stored.
"""

import asyncio
from collections.abc import Iterable
from itertools import islice
from typing import Protocol, TypeVar

from broker.destinations.handler import Connection
from broker.stomp.frames import Fault
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.queues import Exchange, ExchangeResult, Held, Put, QueueLimits

# One round's share, so that no game waits long for it.
ROUND_BYTES = 2 * 1024 * 1024
ROUND_QUEUES = 128
FRAME_OVERHEAD_BYTES = 2_048  # a message costs the store about as much as writing this many bytes

# After a turn of the loop that brought this many frames, a round waits a turn for more.
BUSY_TURN_FRAMES = 8
MOST_BUSY_TURNS = 8
RETRY_SECONDS = 0.5

Item = TypeVar("Item")
Frames = list[Put | None]  # one connection's deferred frames: for each, what it puts on a queue


class Dealer(Protocol):
    """Hands out what the rounds take."""

    def demand(self, queue: str) -> int: ...

    def deal(self, queue: str, wanted: int, result: ExchangeResult) -> None: ...


class _Transaction:
    """Stands in for a connection, as the sender of frames that are stored all or none."""

    def __init__(self, frames: int) -> None:
        self.stored = asyncio.Future[None]()
        self._unsettled = frames

    def settle(self, fault: Fault | None = None) -> None:
        self._unsettled -= 1
        if self.stored.done():
            return
        if fault:
            self.stored.set_exception(fault)
        elif not self._unsettled:
            self.stored.set_result(None)


Sender = Connection | _Transaction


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
        self._frames: dict[Sender, Frames] = {}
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

    async def store_together(self, frames: Frames) -> None:
        """Store all of these in one round, or none and raise a Fault."""
        transaction = _Transaction(len(frames))
        self._frames[transaction] = frames
        self._work.set()
        await transaction.stored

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
                await self._run_one()
            await asyncio.sleep(0)

    async def flush(self) -> None:
        """Run rounds until no held message is left to store, or the store fails."""
        await self._run_one()
        while self._has_held() and not self._is_failing:
            await self._run_one()

    async def _run_one(self) -> None:
        exchange = Exchange(self._now or self._clock.now(), self._limits)
        exchange.removals = _take_share(self.removals, self.removals)
        exchange.returns = _take_share(self.returns, self.returns)
        exchange.moves = _take_share(self.moves, (held for held, _ in self.moves))
        senders: dict[Sender, Frames] = {}
        if self._has_held():
            # The rest go first: an ACK's RECEIPT needs its removal, and a returned message keeps its place.
            self._work.set()
        else:
            senders, self._now = self._next_senders(), 0
            exchange.sends = [[put for put in frames if put] for frames in senders.values()]
            exchange.atomic = [at for at, each in enumerate(senders) if isinstance(each, _Transaction)]
            exchange.wants = self._next_wants(put.queue for puts in exchange.sends for put in puts)
        if senders or exchange.wants or exchange.removals or exchange.returns or exchange.moves:
            await self._store_round(exchange, senders)

    def _has_held(self) -> bool:
        return bool(self.removals or self.returns or self.moves)

    async def _store_round(self, exchange: Exchange, senders: dict[Sender, Frames]) -> None:
        try:
            result = await self._store.queues.exchange(exchange)
        except asyncio.CancelledError:
            self._keep_for_retry(exchange)
            raise
        except StoreError as error:
            self._fail(exchange, senders, error)
            return
        self._is_failing = False
        for queue, wanted in exchange.wants.items():
            self._dealer.deal(queue, wanted, result)
        for number, (sender, frames) in enumerate(senders.items()):
            if refusal := result.refusals.get(number):
                refused, limit = refusal
                put = exchange.sends[number][refused]
                self._refuse(sender, frames, _place_of(put, frames), self._full(put.queue, limit))
            else:
                for _ in frames:
                    sender.settle()

    def _next_senders(self) -> dict[Sender, Frames]:
        senders: dict[Sender, Frames] = {}
        size = 0
        for sender, frames in self._frames.items():
            if size > ROUND_BYTES:
                self._work.set()
                break
            senders[sender] = frames
            size += FRAME_OVERHEAD_BYTES * len(frames) + sum(len(put.payload) for put in frames if put)
        for sender in senders:
            del self._frames[sender]
        return senders

    def _next_wants(self, added_to: Iterable[str]) -> dict[str, int]:
        self._to_look_at.update(dict.fromkeys(added_to))
        wants = {queue: self._dealer.demand(queue) for queue in islice(self._to_look_at, ROUND_QUEUES)}
        for queue in wants:
            del self._to_look_at[queue]
        if self._to_look_at:
            self._work.set()
        return wants

    def _refuse(self, sender: Sender, frames: Frames, at: int, fault: Fault) -> None:
        """What it sent after the refused frame is dropped, so that no gap is left."""
        for number in range(len(frames) + len(self._frames.pop(sender, ()))):
            sender.settle(fault if number == at else None)

    def _full(self, queue: str, limit: str) -> Fault:
        if not hasattr(self._limits, limit):
            return Fault("queue-full", f"/queue/{queue} takes no more, since the store is full.")
        detail = f"/queue/{queue} takes no more: the limit is {getattr(self._limits, limit)}"
        return Fault("queue-full", detail, limit=limit.replace("_", "-"))

    def _fail(self, exchange: Exchange, senders: dict[Sender, Frames], error: StoreError) -> None:
        if not self._is_failing:
            self._log.error("queues-down", cause=str(error))
        self._is_failing, behind_backlog = True, not senders and self._has_held()
        self._keep_for_retry(exchange)
        asyncio.get_running_loop().call_later(RETRY_SECONDS, self._retry, exchange.wants)
        fault = Fault(
            "store-unavailable", "The store is down, so this frame may or may not have been stored."
        )
        for sender, frames in senders.items():
            self._refuse(sender, frames, 0, fault)
        if behind_backlog:
            self._work.clear()  # the retry is soon enough
            for sender in list(self._frames):
                self._refuse(sender, [], 0, fault)

    def _keep_for_retry(self, exchange: Exchange) -> None:
        self.removals += exchange.removals
        self.returns += exchange.returns
        self.moves += exchange.moves

    def _retry(self, queues: Iterable[str]) -> None:
        self._to_look_at.update(dict.fromkeys(queues))
        self._work.set()


def _take_share(backlog: list[Item], its_messages: Iterable[Held]) -> list[Item]:
    """Remove and return as many of the first items as one round has room for."""
    count = size = 0
    for held in its_messages:
        if size > ROUND_BYTES:
            break
        count, size = count + 1, size + held.size + FRAME_OVERHEAD_BYTES
    share = backlog[:count]
    del backlog[:count]
    return share


def _place_of(put: Put, frames: Frames) -> int:
    return next(number for number, frame in enumerate(frames) if frame is put)
