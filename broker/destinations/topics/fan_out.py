"""Delivers a message to many subscribers without holding up anyone else.

Work is counted in units of one small delivery. A little is done at once, and the rest in the work queue.
"""

import asyncio
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from broker.destinations.handler import Connection
from broker.runtime.work_queue import WorkQueue
from broker.stomp.messages import OutgoingMessage, StompSubscription

UNIT_BYTES = 1_024  # writing this much costs about as much as one more delivery
STEP_UNITS = 128
MESSAGE_UNITS = 2_000  # done at once for one message
BURST_UNITS = 10_000  # done at once for all messages in one turn of the loop
BACKLOG_BYTES = 64 << 20  # of messages from the bus, whose senders this broker cannot slow down

Group = Mapping[StompSubscription, Connection]
Steps = Iterator[int]  # does a little work each time, and gives its cost in units


class _Job(NamedTuple):
    """A message that has yet to reach all its subscribers."""

    steps: Steps
    size: int
    done: asyncio.Future[None]


class FanOut:
    """The deliveries in progress. Those with one key keep their order, and keys take turns."""

    def __init__(self, work: WorkQueue) -> None:
        self._work = work
        self.jobs: dict[str, deque[_Job]] = {}
        self._backlog_bytes = 0
        self._credit = BURST_UNITS

    def deliver(self, key: str, group: Group, message: OutgoingMessage) -> None:
        cost = len(group) * (1 + len(message.body) // UNIT_BYTES)
        if key in self.jobs or cost > MESSAGE_UNITS or cost > self._credit:
            self.run(key, deliveries(group, message), len(message.body))
            return
        self._spend(cost)
        for subscription, connection in group.items():
            connection.transport.deliver(subscription, message)

    def run(self, key: str, steps: Steps, size: int) -> None:
        if key not in self.jobs:
            floor = max(0, self._credit - MESSAGE_UNITS)
            while self._credit > floor:
                if (cost := next(steps, None)) is None:
                    return
                self._spend(cost)
            self.jobs[key] = deque()
            self._work.add(partial(self._step, key))
        self.jobs[key].append(_Job(steps, size + UNIT_BYTES, asyncio.get_running_loop().create_future()))
        self._backlog_bytes += size + UNIT_BYTES

    async def delivered(self, key: str) -> None:
        """Return once this key's latest message has reached everyone."""
        if jobs := self.jobs.get(key):
            await asyncio.shield(jobs[-1].done)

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

    def _step(self, key: str) -> None:
        jobs = self.jobs[key]
        try:
            if jobs and next(jobs[0].steps, None) is None:
                self._finish(jobs.popleft())
        finally:  # after a bug, the next step finds that message finished
            if jobs:
                self._work.add(partial(self._step, key))
            else:
                del self.jobs[key]

    def _finish(self, job: _Job) -> None:
        self._backlog_bytes -= job.size
        job.done.set_result(None)


def deliveries(group: Group, message: OutgoingMessage) -> Steps:
    """Deliver to those in the group at the first step, unless they have left it by their own."""
    cost = 1 + len(message.body) // UNIT_BYTES
    subscriptions, per_step = list(group), max(1, STEP_UNITS // cost)
    for start in range(0, len(subscriptions), per_step):
        batch = subscriptions[start : start + per_step]
        for subscription in batch:
            if connection := group.get(subscription):
                connection.transport.deliver(subscription, message)
        yield cost * len(batch)
