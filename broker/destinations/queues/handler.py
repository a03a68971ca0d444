"""Reads the frames that concern queues."""

import asyncio
from itertools import count
from time import time

from broker.destinations.handler import Connection, Handler
from broker.destinations.queues.delivery import QUEUE, QueueDelivery
from broker.settings import LONGEST_QUEUE_NAME, Settings
from broker.stomp.actions import Ack, Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription, relayed_headers
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.queues import Put, QueuedMessage

DEFAULT_PREFETCH = 1_000
MOST_PREFETCH = 10_000
PUTS_PER_TURN = 256
LARGEST_NUMBER = 10**14  # as milliseconds, thousands of years


class QueueHandler(Handler):
    """Serves `/queue/…`. Its `run` must be running."""

    defers = True

    def __init__(self, store: Store, settings: Settings, clock: Clock, log: Logger) -> None:
        self._store = store
        self._results = settings.results
        self._only_results = settings.no_relay
        self._delivery = QueueDelivery(store, settings, clock, log)
        self._rounds = self._delivery.rounds
        self._numbers = count(1)

    async def run(self) -> None:
        await self._rounds.run()

    async def close(self) -> None:
        """Store what the last connections left, once `run` has ended."""
        await self._rounds.flush()

    async def reset(self) -> None:
        """Delete every message, the unacknowledged too. Subscriptions stay."""
        rounds, queues = self._rounds, self._store.queues
        async with rounds.pause:
            await rounds.flush()
            for summary in await queues.summaries(0):
                await queues.purge(summary.name)
            self._delivery.drop_unacknowledged()
            await rounds.flush()

    def accepts_send(self, destination: str) -> bool:
        name = destination.removeprefix(QUEUE)
        return name == self._results if self._only_results else bool(name)

    accepts_subscription = accepts_send

    def send(self, connection: Connection, send: Send) -> None:
        self._rounds.defer(connection, self._put_for(connection, send))

    def send_together(self, connection: Connection, sends: list[Send]) -> None:
        connection.wait_for(self._store_together(connection, sends))

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        self._queue_of(connection, subscription.destination)
        if headers.get("selector", "").strip():
            raise Fault(
                "unsupported-header", "Queues have no selectors. Use a queue for each kind of message."
            )
        self._delivery.add(connection, subscription, _prefetch(headers))

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        self._delivery.remove(connection, subscription)

    def acknowledge(self, connection: Connection, ack: Ack) -> None:
        self._delivery.acknowledge(connection, ack)

    def writable(self, connection: Connection) -> None:
        self._delivery.writable(connection)

    async def _store_together(self, connection: Connection, sends: list[Send]) -> None:
        puts = []
        for number, send in enumerate(sends, 1):
            puts.append(self._put_for(connection, send))
            if not number % PUTS_PER_TURN:
                await asyncio.sleep(0)
        await self._rounds.store_together(puts)

    def _put_for(self, connection: Connection, send: Send) -> Put | None:
        """None if the message has expired already."""
        queue, headers = self._queue_of(connection, send.destination), relayed_headers(send.headers)
        headers.pop("redelivered", None)
        lifetime = _lifetime(headers) if "expiration" in headers or "expires" in headers else None
        if lifetime is not None and lifetime < 0:
            return None
        message = QueuedMessage(f"{self._store.broker_id}-{next(self._numbers)}", headers, send.body)
        return message.put_on(queue, None if lifetime is None else self._rounds.now() + lifetime)

    def _queue_of(self, connection: Connection, destination: str) -> str:
        name = destination.removeprefix(QUEUE)
        if len(name) > LONGEST_QUEUE_NAME:
            raise Fault(
                "bad-destination", f"A queue's name may have {LONGEST_QUEUE_NAME} characters at most."
            )
        if name == self._results and not connection.is_admin:
            raise Fault("admin-only", f"Only the admin may use {destination}: put `admin-token` in CONNECT.")
        return name


def _lifetime(headers: dict[str, str]) -> int | None:
    """In milliseconds, from RabbitMQ's `expiration` and ActiveMQ's `expires`, where 0 is never."""
    lifetimes = [_number(headers, "expiration")]
    if expires := _number(headers, "expires"):
        lifetimes.append(expires - int(time() * 1000))
    return min((each for each in lifetimes if each is not None), default=None)


def _prefetch(headers: dict[str, str]) -> int:
    if (asked := _number(headers, "prefetch-count")) is not None:
        return min(asked or MOST_PREFETCH, MOST_PREFETCH)  # to RabbitMQ, 0 is no limit
    if (asked := _number(headers, "activemq.prefetchSize")) is not None:
        return min(asked or 1, MOST_PREFETCH)  # to ActiveMQ, 0 is no prefetching
    return DEFAULT_PREFETCH


def _number(headers: dict[str, str], name: str) -> int | None:
    if not (text := headers.get(name, "").strip()):
        return None
    if not (text.isascii() and text.isdigit()):
        raise Fault("bad-header", f"`{name}` must be a whole number, 0 or more, not {text[:40]!r}.")
    return min(int(text.lstrip("0")[:16] or 0), LARGEST_NUMBER)
