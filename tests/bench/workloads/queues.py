"""The workloads on stored queues: a steady flow, and a start on a large backlog."""

import re
import time

from tests.bench.load.crowd import Crowd, in_batches
from tests.bench.load.ledger import Ledger, RunFailed
from tests.bench.load.meter import closed_loop_cost, resident_kib
from tests.bench.load.wire import frame
from tests.bench.workloads.topics import BODY_BYTES

QUEUES = 20
IN_FLIGHT = 50  # for each queue
BACKLOG_QUEUE = "/queue/backlog"
ACK_ID = re.compile(rb"\nack:([^\n]*)")


class Queue:
    """A producer and a consumer. Each message is persistent, has a receipt, and is acknowledged alone."""

    def __init__(self, name, producer, consumer):
        self.name, self.producer, self.consumer = name, producer, consumer
        self.ledger = Ledger(2, self._finished)
        self.sent = self.done = 0
        self.running = False
        producer.on_frame, consumer.on_frame = self._confirmed, self._delivered

    def start(self):
        self.running = True
        for _ in range(IN_FLIGHT):
            self.send()

    def send(self):
        self.sent += 1
        body = f"{self.name} {self.sent} ".encode().ljust(BODY_BYTES, b".")
        self.ledger.expect([b"RECEIPT", body])
        headers = {"destination": self.name, "persistent": "true", "receipt": self.sent}
        self.producer.write(frame("SEND", headers, body))

    def _confirmed(self, head, _):
        self.ledger.receive(0, head[:7])

    def _delivered(self, head, body):
        if not (ack := ACK_ID.search(head)):
            raise RunFailed(f"MESSAGE was due, got {head!r} {body!r:.300}")
        self.consumer.write(frame("ACK", {"id": ack[1].decode()}))
        self.ledger.receive(1, body)

    def _finished(self, _):
        self.done += 1
        if self.running:
            self.send()


async def open_queue(crowd, name):
    consumer = await crowd.connect()
    headers = {"id": 0, "destination": name, "ack": "client-individual", "prefetch-count": 100}
    await consumer.confirm("SUBSCRIBE", headers)
    return Queue(name, await crowd.connect(), consumer)


async def queues(server, seconds):
    async with Crowd(server) as crowd:
        names = [f"/queue/work-{number}" for number in range(QUEUES)]
        return await closed_loop_cost(
            server, await in_batches(lambda name: open_queue(crowd, name), names), seconds
        )


async def fill_backlog(server, messages):
    async with Crowd(server) as crowd:
        wire, headers, body = await crowd.connect(), {"destination": BACKLOG_QUEUE}, b"." * 100
        for _ in range(messages // 1_000):
            wire.write(frame("SEND", headers, body) * 999)
            await wire.confirm("SEND", headers, body)


async def first_message(server, _seconds):
    async with Crowd(server) as crowd:
        wire, headers = await crowd.connect(), {"destination": BACKLOG_QUEUE}
        await wire.confirm("SEND", headers)
        await wire.confirm("SUBSCRIBE", headers | {"id": 0, "ack": "client", "prefetch-count": 1})
        await wire.read(b"MESSAGE")
        elapsed = time.monotonic() - server.launched_at
        return {"first_message": elapsed * 1e3, "total_memory": resident_kib(server.pids) / 1024}
