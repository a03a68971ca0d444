"""Gathers what connections do to queues, and stores it in rounds of one transaction each.

Rounds never overlap. A frame is settled, with its RECEIPT or an ERROR, once its round is stored.
"""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, islice
from time import monotonic, thread_time

import msgspec

from broker.destinations.handler import Connection
from broker.destinations.queues.consumers import ConsumedQueue
from broker.settings import Settings
from broker.stomp.frames import Fault
from game.logger import Logger
from game.service.clock import Clock
from game.store.base_queues import Queues
from game.store.errors import StoreError
from game.store.queues import FOREVER, PACING, Exchange, ExchangeResult, Put, QueueChange, QueueLimits

# One round's share, so that no game waits long for it.
ROUND_BYTES = 2 * 1024 * 1024
ROUND_QUEUES = 128
FRAME_OVERHEAD_BYTES = 2_048  # a message costs the store about as much as writing this many bytes

# On a slow disk, a round gets one share for each such period that the last one spent waiting.
SHARE_SECONDS = 0.025
MOST_SHARES = 8

# After a turn of the loop that brought this many frames, a round waits a turn for more.
BUSY_TURN_FRAMES = 8
MOST_BUSY_TURNS = 8
RETRY_SECONDS = 0.5
SPARE_SHARE = 0.01  # of --max-queues: what each client may start in a minute beyond it
CLOCK_SECONDS = 0.25  # how often to read the clock while something is due later, since it may be moved

Frames = list[Put | None]  # one connection's deferred frames: for each, what it puts on a queue
Dealer = Callable[[dict[str, int], ExchangeResult], None]  # hands out what a round took for its wants


class Settlement(asyncio.Future[None]):
    """Is settled as a connection's frames are, for a sender that awaits them all."""

    client = ""

    def settle(self, fault: Fault | None = None) -> None:
        if fault and not self.done():
            self.set_exception(fault)
        elif not self.done():
            self.set_result(None)


Sender = Connection | Settlement  # a settlement's frames are stored all or none


class Rounds:
    """Callers add removals and returns to `pending`, and then call `defer` or `look_at`."""

    def __init__(self, queues: Queues, settings: Settings, clock: Clock, deal: Dealer, log: Logger) -> None:
        self.pending = Exchange(0)  # its backlog is stored before any later frame is settled
        self.consumed: dict[str, ConsumedQueue] = {}
        self.growth = 1  # how many shares a round gets
        self.on_doubt: Callable[[], None] = lambda: None  # the durable subscriptions may have changed
        self._queues = queues
        self._limits = msgspec.convert(settings, QueueLimits, from_attributes=True)
        self._clock = clock
        self._deal = deal
        self._log = log
        self._frames: OrderedDict[Sender, Frames] = OrderedDict()
        self._arrivals = 0
        self._to_look_at: OrderedDict[str, None] = OrderedDict()
        self._due_at = FOREVER
        self._timer: asyncio.TimerHandle | None = None
        self._work = asyncio.Event()
        self._is_failing = False
        self._spares_used = Counter[str]()  # by client
        self._spares_back_at = 0
        queues.listener = self._look_again

    def change(self, change: QueueChange) -> None:
        self.pending.changes.append(change)
        self._work.set()

    def offer(self, puts: list[Put], connection: Connection | None = None) -> None:
        """Add to private queues, and settle the connection's current frame after that."""
        self.pending.offers += puts
        if connection:
            self.defer(connection, size=sum(put.size + FRAME_OVERHEAD_BYTES for put in puts))

    def defer(self, connection: Connection, put: Put | None = None, size: int = 0) -> None:
        """Settle the connection's current frame after the next round."""
        connection.defer(len(put.payload) if put else size)
        self._arrivals += 1
        if frames := self._frames.get(connection):
            frames.append(put)
        else:
            self._frames[connection] = [put]
            self._work.set()

    async def stored(self, puts: Iterable[Put | None] = (), client: str = "") -> None:
        """Return once all that was added before is stored, and these in one round. Or raise a Fault."""
        settlement = Settlement()
        settlement.client, self._frames[settlement] = client, [*puts] or [None]
        self._work.set()
        await settlement

    async def catch_up(self) -> None:
        """Store what is pending, do what has become due, and deal it out."""
        with suppress(Fault):
            await self.stored()
            while self._due_at <= self._clock.now():
                await self.stored()
            await self.stored()

    def look_at(self, queue: str) -> None:
        """Have the next round take from a queue for its consumers."""
        self._to_look_at[queue] = None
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
            await self._run_one()
            await asyncio.sleep(0)

    async def flush(self) -> None:
        """After `run` has ended: store the backlog, unless the store fails."""
        await self._run_one()
        while any(self.pending.backlog) and not self._is_failing:
            await self._run_one()
        self._watch_for(FOREVER)

    async def _run_one(self) -> None:
        exchange = Exchange(self._clock.now(), self._limits)
        senders: dict[Sender, Frames] = {}
        # The backlog goes first: an ACK's RECEIPT needs its removal, and a return keeps its place.
        if self._add_backlog(exchange):
            senders = self._next_senders()
            exchange.sends = [[put for put in frames if put] for frames in senders.values()]
            exchange.atomic = [at for at, each in enumerate(senders) if isinstance(each, Settlement)]
            exchange.spares = self._spares_left(senders, exchange.now)
            self._add_wants(exchange)
        if self._frames or self._to_look_at or any(self.pending.backlog):
            self._work.set()
        if senders or exchange.wants or any(exchange.backlog) or self._due_at <= exchange.now:
            await self._store_round(exchange, senders)

    def _add_backlog(self, exchange: Exchange) -> bool:
        """Move as much as one round has room for, in order. Returns whether that was all."""
        room, most_queues, queues = ROUND_BYTES * self.growth, ROUND_QUEUES * self.growth, set[str]()
        for waiting, share in zip(self.pending.backlog, exchange.backlog, strict=True):
            for item in waiting:
                if item.queue not in queues and len(queues) < most_queues:
                    queues.add(item.queue)
                if room < 0 or item.queue not in queues:
                    room = -1  # so that no later part overtakes this one
                    break
                share.append(item)
                room -= getattr(item, "size", 0) + FRAME_OVERHEAD_BYTES
            del waiting[: len(share)]
        self._to_look_at |= {put.queue: None for put in exchange.offers if put.queue in self.consumed}
        return not any(self.pending.backlog)

    async def _store_round(self, exchange: Exchange, senders: dict[Sender, Frames]) -> None:
        idle_before = monotonic() - thread_time()
        try:
            result = await self._queues.exchange(exchange)
        except asyncio.CancelledError:
            self._keep_for_retry(exchange)
            raise
        except StoreError as error:
            self._fail(exchange, senders, error)
            return
        waited = monotonic() - thread_time() - idle_before
        self.growth = min(max(int(waited / SHARE_SECONDS), 1), MOST_SHARES)
        if self._is_failing:
            self._is_failing = False
            self._look_again(None)  # an exchange that was not answered may have ended a delay
        if result.next_due != self._due_at or result.next_due <= exchange.now:
            self._watch_for(result.next_due)
        if result.has_lost_subscription:
            self.on_doubt()
        self._deal(exchange.wants, result)
        for name in self._to_look_at.keys() & result.taken:  # or one backlog would fill every round
            self._to_look_at.move_to_end(name)
        if self.pending.removals:  # of what needs no acknowledgement
            self._work.set()
        self._answer(senders, exchange, result)

    def _answer(self, senders: dict[Sender, Frames], exchange: Exchange, result: ExchangeResult) -> None:
        for number, (sender, frames) in enumerate(senders.items()):
            if number in result.spares_used:
                self._spares_used[sender.client] += result.spares_used[number]
            if number in result.refusals:
                refused, limit = result.refusals[number]
                put = exchange.sends[number][refused]
                at = 0 if number in exchange.atomic else frames.index(put)
                self._settle(sender, frames, self._full(put.queue, limit), at)
            else:
                self._settle(sender, frames)

    def _spares_left(self, senders: dict[Sender, Frames], now: int) -> dict[int, int]:
        """So one client that uses up --max-queues cannot keep the others from starting a queue."""
        if not 0 < self._spares_back_at - now <= PACING.quiet_ms:
            self._spares_used.clear()
            self._spares_back_at = now + PACING.quiet_ms
        most = int(self._limits.max_queues * SPARE_SHARE)
        return {number: most - self._spares_used.get(each.client, 0) for number, each in enumerate(senders)}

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
        room = ROUND_BYTES * self.growth
        while self._frames and room >= 0:
            sender, frames = self._frames.popitem(last=False)
            senders[sender] = frames
            room -= FRAME_OVERHEAD_BYTES * len(frames) + sum([len(put.payload) for put in frames if put])
        return senders

    def _look_again(self, queue: str | None) -> None:
        """At one queue or at all, if they have consumers here."""
        if queue is None:  # as after an outage
            self.on_doubt()
        for name in self.consumed if queue is None else self.consumed.keys() & {queue}:
            self.look_at(name)

    def _add_wants(self, exchange: Exchange) -> None:
        """A message that can expire is offered in its own round, so that it never expires for our pacing."""
        urgent: dict[str, int] = {}
        exchange.take_bytes *= self.growth
        for put in chain(exchange.offers, *exchange.sends):
            if put.queue in self.consumed:
                self._to_look_at[put.queue] = None
                if put.expires_at is not None:
                    urgent[put.queue] = urgent.get(put.queue, 0) + 1
                    exchange.take_bytes += put.size + PACING.take_overhead
        for name in [*urgent, *islice(self._to_look_at, ROUND_QUEUES * self.growth)]:
            queue = self.consumed.get(name)
            exchange.wants[name] = queue.demand(urgent.get(name, 0)) if queue else 0
            self._to_look_at.pop(name, None)

    def _settle(self, sender: Sender, frames: Frames, fault: Fault | None = None, at: int = 0) -> None:
        """What it sent after a refused frame is dropped, so that no gap is left."""
        later = self._frames.pop(sender, []) if fault else []
        for number in range(len(frames) + len(later)):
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
        behind_backlog = bool(exchange.offers) or (not senders and any(self.pending.backlog))
        self._keep_for_retry(exchange)
        self._to_look_at |= dict.fromkeys(exchange.wants)
        asyncio.get_running_loop().call_later(RETRY_SECONDS, self._work.set)
        fault = Fault("store-unavailable", "The store is down, so this frame may or may not be stored.")
        for sender, frames in senders.items():
            self._settle(sender, frames, fault)
        if behind_backlog:
            self._work.clear()  # the retry is soon enough
            self.pending.offers.clear()
            for sender in list(self._frames):
                self._settle(sender, [], fault)

    def _keep_for_retry(self, exchange: Exchange) -> None:
        self.pending.removals += exchange.removals
        self.pending.returns += exchange.returns
        self.pending.changes[:0] = exchange.changes
