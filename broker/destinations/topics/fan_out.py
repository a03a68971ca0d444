"""Delivers a message to many subscribers without holding up anyone else.

Work is counted in units of one small delivery. Some is done at once. The rest gets a much smaller share of
each turn of the loop, since a turn ends by writing every socket, which costs ten times as much.
"""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping

from msgspec import Struct, field

from broker.destinations.handler import Connection
from broker.stomp.messages import OutgoingMessage, StompSubscription

UNIT_BYTES = 1_024  # writing this much costs about as much as one more delivery
STEP_UNITS = 128
MESSAGE_UNITS = 2_000  # done at once for one message
MOST_AT_ONCE = 1_024  # subscribers of one message
BURST_UNITS = 10_000  # done at once for all messages in one turn of the loop
TURN_UNITS = 256  # done in one turn for the messages that wait
SHARED_WRITE = 16  # so many waiting messages go to a subscriber together
BACKLOG_BYTES = 64 << 20  # of messages from the bus, whose senders this broker cannot slow down

Group = Mapping[StompSubscription, Connection]
Steps = Iterator[int]  # does a little work each time, and gives its cost in units


class _Job(Struct):
    """Messages that have yet to reach all their subscribers. Until it starts, more for its group may join."""

    steps: Steps
    size: int
    group: Group | None = None
    messages: list[OutgoingMessage] = []
    done: asyncio.Event = field(default_factory=asyncio.Event)


class FanOut:
    """The deliveries in progress. Those with one key keep their order, and keys take turns."""

    def __init__(self) -> None:
        self.jobs: OrderedDict[str, deque[_Job]] = OrderedDict()
        self._backlog_bytes = 0
        self._credit = BURST_UNITS

    def deliver(self, key: str, group: Group, message: OutgoingMessage) -> None:
        cost = len(group) * (1 + len(message.body) // UNIT_BYTES)
        is_small = cost <= MESSAGE_UNITS and len(group) <= MOST_AT_ONCE
        if is_small and cost <= self._credit and key not in self.jobs:
            self._spend(cost)
            for subscription, connection in group.items():
                connection.transport.deliver(subscription, message)
            return
        jobs, size = self.jobs.get(key), len(message.body) + UNIT_BYTES
        last = jobs[-1] if jobs and len(jobs) > 1 else None
        if last and last.group is group and len(last.messages) < SHARED_WRITE:
            last.messages.append(message)
            last.size += size
            self._backlog_bytes += size
        else:
            self._add(key, _Job(deliveries(group, messages := [message]), size, group, messages))

    def run(self, key: str, steps: Steps, size: int) -> None:
        floor = max(0, self._credit - MOST_AT_ONCE)
        while key not in self.jobs and self._credit > floor:
            if (cost := next(steps, None)) is None:
                return
            self._spend(cost)
        self._add(key, _Job(steps, size + UNIT_BYTES))

    async def delivered(self, key: str) -> None:
        """Return once this key's latest message has reached everyone."""
        if jobs := self.jobs.get(key):
            await jobs[-1].done.wait()

    def limit_backlog(self, key: str) -> None:
        """If too much is waiting, finish this key's oldest message now: a delay is better than a loss."""
        if self._backlog_bytes > BACKLOG_BYTES and (jobs := self.jobs.get(key)):
            deque(jobs[0].steps, maxlen=0)
            self._finish(jobs.popleft())

    def _spend(self, cost: int) -> None:
        if self._credit >= BURST_UNITS - MESSAGE_UNITS > self._credit - cost:
            asyncio.get_running_loop().call_soon(self._refill)
        self._credit -= cost

    def _refill(self) -> None:
        self._credit = BURST_UNITS

    def _add(self, key: str, job: _Job) -> None:
        if not self.jobs:
            asyncio.get_running_loop().call_soon(self._take_turn)
        self.jobs.setdefault(key, deque()).append(job)
        self._backlog_bytes += job.size

    def _take_turn(self) -> None:
        spent = 0
        try:
            while self.jobs and spent < TURN_UNITS:
                key, jobs = next(iter(self.jobs.items()))
                self.jobs.move_to_end(key)
                if not jobs:
                    del self.jobs[key]
                elif (cost := next(jobs[0].steps, None)) is None:
                    self._finish(jobs.popleft())
                else:
                    spent += cost
        finally:  # after a bug, the next turn finds that message finished
            if self.jobs:
                asyncio.get_running_loop().call_soon(self._take_turn)

    def _finish(self, job: _Job) -> None:
        self._backlog_bytes -= job.size
        job.done.set()


def deliveries(group: Group, messages: list[OutgoingMessage]) -> Steps:
    """Deliver to those in the group at the first step, unless they have left it by their own."""
    cost = 1 + sum(len(each.body) for each in messages) // UNIT_BYTES
    subscriptions, per_step = list(group), max(1, STEP_UNITS // cost)
    for start in range(0, len(subscriptions), per_step):
        batch = subscriptions[start : start + per_step]
        for subscription in batch:
            if connection := group.get(subscription):
                for message in messages:
                    connection.transport.deliver(subscription, message)
        yield cost * len(batch)
