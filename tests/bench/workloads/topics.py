"""The workloads on plain topics, which any broker can run: rooms, fanout and idle."""

import asyncio
from functools import partial

from tests.bench.load.crowd import Crowd, in_batches
from tests.bench.load.ledger import Ledger, settle
from tests.bench.load.meter import closed_loop_cost, resident_kib

BODY_BYTES = 500
IDLE_CONNECTIONS = 5_000
QUIET_SECONDS = 2


class Topic:
    """A publisher and its subscribers. They are apart because one peer never echoes to the sender."""

    def __init__(self, name, publisher, subscribers, in_flight=1):
        self.name, self.publisher, self.size, self.in_flight = name, publisher, len(subscribers), in_flight
        self.ledger = Ledger(self.size, self._delivered)
        self.sent = self.done = 0
        self.running = False
        for number, subscriber in enumerate(subscribers):
            subscriber.on_message = partial(self.ledger.receive, number)

    def start(self):
        self.running = True
        for _ in range(self.in_flight):
            self.publish()

    def publish(self):
        self.sent += 1
        body = f"{self.name} {self.sent} ".encode().ljust(BODY_BYTES, b".")
        self.ledger.expect([body] * self.size)
        self.publisher.publish(self.name, body)

    def _delivered(self, _):
        self.done += self.size
        if self.running:
            self.publish()


async def rooms(server, seconds):
    async def open_room(number):
        name = f"/topic/room-{number}"
        return Topic(name, await crowd.connect(), [await crowd.subscriber(name) for _ in range(4)])

    async with Crowd(server) as crowd:
        return await closed_loop_cost(server, await in_batches(open_room, range(250)), seconds)


async def fanout(server, seconds):
    name = "/topic/everyone"
    async with Crowd(server) as crowd:
        subscribers = await in_batches(crowd.subscriber, [name] * 1_000)
        topic = Topic(name, await crowd.connect(), subscribers, in_flight=8)
        return await closed_loop_cost(server, [topic], seconds)


async def idle(server, _seconds):
    async def open_room(number):
        name = f"/topic/room-{number}"
        return name, [await crowd.subscriber(name, f"{name}-errors") for _ in range(4)]

    async def resident_when_quiet():
        await asyncio.sleep(QUIET_SECONDS)
        return resident_kib(server.pids)

    async with Crowd(server) as crowd:
        publisher = await crowd.subscriber("/topic/first")  # loads whatever the server loads lazily
        empty = await resident_when_quiet()
        audiences = await in_batches(open_room, range(IDLE_CONNECTIONS // 4))
        full = await resident_when_quiet()

        # Subscriptions that cost nothing because they were forgotten would not count.
        sample = [Topic(name, publisher, subscribers) for name, subscribers in audiences[::25]]
        for topic in sample:
            topic.publish()
        await settle([topic.ledger for topic in sample])
    return {"memory": (full - empty) / IDLE_CONNECTIONS, "empty_memory": empty / 1024}
