"""Gathers what connections do to queues, and stores it in rounds of one transaction each.

Rounds never overlap. A frame is settled, with its RECEIPT or an ERROR, once its round is stored.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice, repeat
from operator import attrgetter
from time import monotonic
from typing import Protocol, TypeVar

from broker.destinations.handler import Connection
from broker.stomp.frames import Fault
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.queues import (
    FOREVER,
    TAKE_BYTES,
    TAKE_OVERHEAD_BYTES,
    Exchange,
    ExchangeResult,
    Held,
    Put,
    QueueChange,
    QueueLimits,
)

# One round's share, so that no game waits long for it.
ROUND_BYTES = 2 * 1024 * 1024
ROUND_QUEUES = 128
FRAME_OVERHEAD_BYTES = 2_048  # a message costs the store about as much as writing this many bytes

# On a slow disk, a round gets one share for each such period that the last one took.
SHARE_SECONDS = 0.025
MOST_SHARES = 8

# After a turn of the loop that brought this many frames, a round waits a turn for more.
BUSY_TURN_FRAMES = 8
MOST_BUSY_TURNS = 8
RETRY_SECONDS = 0.5
CLOCK_SECONDS = 0.25  # how often to read the clock while something is due later, since it may be moved

Item = TypeVar("Item")
Frames = list[Put | None]  # one connection's deferred frames: for each, what it puts on a queue


class Dealer(Protocol):
    """Hands out what the rounds take."""

    def is_consumed(self, queue: str) -> bool: ...

    def demand(self, queue: str, urgent: int) -> int: ...

    def deal(self, wants: dict[str, int], result: ExchangeResult) -> None: ...

    def look_again(self, queue: str | None) -> None: ...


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
        self.growth = 1  # how many shares a round gets
        self.pause = asyncio.Lock()  # no round starts while this is held
        self._store = store
        self._limits = limits
        self._clock = clock
        self._dealer = dealer
        self._log = log
        self._changes: list[QueueChange] = []
        self._offers: list[Put] = []
        self._frames: dict[Sender, Frames] = {}
        self._arrivals = 0
        self._to_look_at: dict[str, None] = {}
        self._due_at = FOREVER
        self._timer: asyncio.TimerHandle | None = None
        self._work = asyncio.Event()
        self._is_failing = False

    def change(self, change: QueueChange) -> None:
        """This is stored before any later frame is settled."""
        self._changes.append(change)
        self._work.set()

    def offer(self, puts: list[Put], connection: Connection | None = None) -> None:
        """Add to private queues before any later frame, or the connection's current one, is settled."""
        self._offers += puts
        if connection:
            self.defer(connection, size=sum(len(put.payload) + FRAME_OVERHEAD_BYTES for put in puts))

    def defer(self, connection: Connection, put: Put | None = None, size: int = 0) -> None:
        """Settle the connection's current frame after the next round."""
        connection.defer(len(put.payload) if put else size)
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

    async def stored(self) -> None:
        """Return once all that was added before is stored, or raise a Fault."""
        await self.store_together([None])

    async def catch_up(self) -> None:
        """Store what is pending, do what has become due, and deal it out."""
        with suppress(Fault):
            if self._has_backlog() or self.pause.locked():
                await self.stored()
            while self._due_at <= self._clock.now():
                await self.stored()
                await self.stored()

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
        """Run rounds until no backlog is left, or the store fails."""
        await self._run_one()
        while self._has_backlog() and not self._is_failing:
            await self._run_one()
        self._watch_for(FOREVER)  # until the next round, if there is one

    async def _run_one(self) -> None:
        exchange = Exchange(self._clock.now(), self._limits)
        had_backlog = self._has_backlog()
        if had_backlog:
            self._add_backlog(exchange)
        senders: dict[Sender, Frames] = {}
        if had_backlog and self._has_backlog():
            # The rest go first: an ACK's RECEIPT needs its removal, and a returned message keeps its place.
            self._work.set()
        else:
            senders = self._next_senders()
            exchange.sends = [[put for put in frames if put] for frames in senders.values()]
            exchange.atomic = [at for at, each in enumerate(senders) if isinstance(each, _Transaction)]
            self._add_wants(exchange)
        if senders or had_backlog or exchange.wants or self._due_at <= exchange.now:
            await self._store_round(exchange, senders)

    def _has_backlog(self) -> bool:
        return bool(self.removals or self.returns or self.moves or self._changes or self._offers)

    def _add_backlog(self, exchange: Exchange) -> None:
        if self.removals:
            exchange.removals = self._share_of(self.removals, map(attrgetter("size"), self.removals))
        if self.returns or self.moves:
            exchange.returns = self._share_of(self.returns, map(attrgetter("size"), self.returns))
            exchange.moves = self._share_of(self.moves, (held.size for held, _ in self.moves))
        if self._changes:
            exchange.changes = self._share_of(self._changes, repeat(0, len(self._changes)))
        if self._offers and not self._changes:  # an offer needs its queue's declaration
            exchange.offers = self._share_of(self._offers, (len(put.payload) for put in self._offers))
            self._look_at_consumed(exchange.offers)

    def _share_of(self, backlog: list[Item], sizes: Iterable[int]) -> list[Item]:
        """Remove and return as many of the first items as one round has room for."""
        count, room = 0, ROUND_BYTES * self.growth
        for size in sizes:
            if room < 0:
                break
            count, room = count + 1, room - size - FRAME_OVERHEAD_BYTES
        share = backlog[:count]
        del backlog[:count]
        return share

    async def _store_round(self, exchange: Exchange, senders: dict[Sender, Frames]) -> None:
        started_at = monotonic()
        try:
            result = await self._store.queues.exchange(exchange)
        except asyncio.CancelledError:
            self._keep_for_retry(exchange)
            raise
        except StoreError as error:
            self._fail(exchange, senders, error)
            return
        self.growth = min(max(int((monotonic() - started_at) / SHARE_SECONDS), 1), MOST_SHARES)
        if self._is_failing:
            self._is_failing = False
            self._dealer.look_again(None)  # an exchange that was not answered may have ended a delay
        if result.next_due != self._due_at or result.next_due <= exchange.now:
            self._watch_for(result.next_due)
        self._dealer.deal(exchange.wants, result)
        for number, (sender, frames) in enumerate(senders.items()):
            if refusal := result.refusals.get(number):
                refused, limit = refusal
                put = exchange.sends[number][refused]
                self._refuse(sender, frames, _place_of(put, frames), self._full(put.queue, limit))
            else:
                for _ in frames:
                    sender.settle()

    def _watch_for(self, due_at: int) -> None:
        self._due_at = due_at
        if self._timer:
            self._timer.cancel()
        if (seconds := min((due_at - self._clock.now()) / 1000, CLOCK_SECONDS)) <= 0:
            self._work.set()
        elif due_at < FOREVER:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._watch_for, due_at)

    def _next_senders(self) -> dict[Sender, Frames]:
        senders: dict[Sender, Frames] = {}
        size = 0
        for sender, frames in self._frames.items():
            if size > ROUND_BYTES * self.growth:
                self._work.set()
                break
            senders[sender] = frames
            size += FRAME_OVERHEAD_BYTES * len(frames) + sum([len(put.payload) for put in frames if put])
        for sender in senders:
            del self._frames[sender]
        return senders

    def _look_at_consumed(self, puts: Iterable[Put]) -> None:
        for queue in {put.queue: None for put in puts}:
            if self._dealer.is_consumed(queue):
                self._to_look_at[queue] = None

    def _add_wants(self, exchange: Exchange) -> None:
        """A message that can expire is offered in its own round, so that it never expires for our pacing."""
        self._look_at_consumed(chain(*exchange.sends))
        expiring = [put for put in chain(exchange.offers, *exchange.sends) if put.expires_at is not None]
        urgent: dict[str, int] = {}
        exchange.take_bytes = TAKE_BYTES * self.growth
        for put in expiring:
            if put.queue in self._to_look_at:
                urgent[put.queue] = urgent.get(put.queue, 0) + 1
                exchange.take_bytes += len(put.payload) + TAKE_OVERHEAD_BYTES
        for queue in [*urgent, *islice(self._to_look_at, ROUND_QUEUES * self.growth)]:
            exchange.wants[queue] = self._dealer.demand(queue, urgent.get(queue, 0))
            self._to_look_at.pop(queue, None)
        if self._to_look_at:
            self._work.set()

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
        self._is_failing = True
        # An offer is not tried again, and any waiting frame may have made it.
        behind_backlog = bool(exchange.offers) or (not senders and self._has_backlog())
        self._keep_for_retry(exchange)
        asyncio.get_running_loop().call_later(RETRY_SECONDS, self._retry, exchange.wants)
        fault = Fault(
            "store-unavailable", "The store is down, so this frame may or may not have been stored."
        )
        for sender, frames in senders.items():
            self._refuse(sender, frames, 0, fault)
        if behind_backlog:
            self._work.clear()  # the retry is soon enough
            self._offers.clear()
            for sender in list(self._frames):
                self._refuse(sender, [], 0, fault)

    def _keep_for_retry(self, exchange: Exchange) -> None:
        self.removals += exchange.removals
        self.returns += exchange.returns
        self.moves += exchange.moves
        self._changes[:0] = exchange.changes

    def _retry(self, queues: Iterable[str]) -> None:
        self._to_look_at.update(dict.fromkeys(queues))
        self._work.set()


def _place_of(put: Put, frames: Frames) -> int:
    return next(number for number, frame in enumerate(frames) if frame is put)
