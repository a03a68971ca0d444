"""A connection that uses one queue."""

import json
from collections import deque

from tests.support.players import Wire

ADMIN_TOKEN = "a-long-enough-admin-token"
REMOTE = {"additional_headers": {"X-Forwarded-For": "203.0.113.7"}}  # so that grants and rate limits apply


def ask_admin(broker, verb, **body):
    with Wire(broker.url).connect({"admin-token": ADMIN_TOKEN}) as wire:
        wire.subscribe("/app/admin/replies")
        return wire.ask("SEND", {"destination": f"/app/admin/{verb}"}, json.dumps(body))[0].json


def listed(broker, part):
    """The admin's rows for the queues that have this in their names."""
    return [each for each in ask_admin(broker, "queues")["queues"] if part in each["name"]]


def marked_bodies(messages):
    """With a "!" after each that is redelivered."""
    return [each.body.decode() + "!" * (each.headers.get("redelivered") == "true") for each in messages]


class QueueClient:
    """Messages that arrive while it waits for a receipt are kept for `take`."""

    def __init__(self, broker, queue, version="1.2", connect_headers=None, **options):
        self.wire = Wire(broker.url, **options).connect({"accept-version": version} | (connect_headers or {}))
        self.queue, self.version, self.inbox = queue, version, deque()

    def ask(self, command, headers, body=b""):
        self.inbox += self.wire.ask(command, headers, body)
        return self

    def send(self, *bodies, **headers):
        """Waits only for the last one's receipt."""
        headers = {"destination": self.queue} | headers
        for body in bodies[:-1]:
            self.wire.send("SEND", headers, body)
        return self.ask("SEND", headers, bodies[-1])

    def subscribe(self, ack="client-individual", prefetch=None, **headers):
        headers |= {} if prefetch is None else {"prefetch-count": prefetch}
        return self.ask("SUBSCRIBE", {"id": "s", "destination": self.queue, "ack": ack} | headers)

    def unsubscribe(self, **headers):
        return self.ask("UNSUBSCRIBE", {"id": "s"} | headers)

    def refused(self, command, **headers):
        """The ERROR that this frame must get."""
        self.wire.send(command, {"id": "s", "destination": self.queue} | headers)
        return self.wire.fault()

    def take(self, count=1):
        return [self.inbox.popleft() if self.inbox else self.wire.frame() for _ in range(count)]

    def due(self):
        """All the messages that it can get now: a SEND's receipt follows the deliveries of its round."""
        self.ask("SEND", {"destination": "/queue/nowhere", "expires": 1})
        return self.take(len(self.inbox))

    def bodies(self, count):
        return marked_bodies(self.take(count))

    def rest(self):
        return marked_bodies(self.due())

    def ack(self, message, command="ACK", **headers):
        return self.ask(command, self.naming(message) | headers)

    def nack(self, message, **headers):
        return self.ack(message, "NACK", **headers)

    def naming(self, message):
        if self.version == "1.2":
            return {"id": message.headers["ack"]}
        subscription = {"subscription": "s"} if self.version == "1.1" else {}
        return {"message-id": message.headers["message-id"]} | subscription
