"""Reads the frames that concern queues."""

import asyncio
from functools import lru_cache

from broker.destinations.handler import Connection, Handler
from broker.destinations.queues.browsing import Browsers
from broker.destinations.queues.delivery import QueueDelivery
from broker.destinations.queues.headers import (
    QUEUE,
    check_headers,
    check_name,
    declaration_in,
    flag_in,
    prefetch_in,
)
from broker.destinations.queues.replies import ReplyHandler
from broker.settings import LONGEST_QUEUE_NAME, Settings
from broker.stomp.actions import Ack, Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.queues import DEAD_LETTERS, PRIVATE, SUBSCRIPTION, Declaration, Deletion, Put

PUTS_PER_TURN = 256


class QueueHandler(Handler):
    """Serves `/queue/…`, and lets the admin browse `/subscription/…`. Its `run` must be running."""

    defers = True

    def __init__(self, store: Store, settings: Settings, clock: Clock, log: Logger) -> None:
        self.delivery = QueueDelivery(store, settings, clock, log)
        self.replies = ReplyHandler(self.delivery, settings.max_subscriptions)
        self._store = store
        self._clock = clock
        self._results = settings.results
        self._only_results = settings.no_relay
        self._rounds = self.delivery.rounds
        self._browsers = Browsers(store.queues, self._rounds)

    async def run(self) -> None:
        await self._rounds.run()

    async def close(self) -> None:
        """Store what the last connections left, once `run` has ended."""
        await self._rounds.flush()

    async def catch_up(self) -> None:
        """Bring the queues up to the clock's time."""
        await self._rounds.catch_up()

    async def reset(self) -> None:
        """Delete every message, the unacknowledged too, and every queue that has no consumer."""
        rounds, queues = self._rounds, self._store.queues
        async with rounds.pause:
            await rounds.flush()
            for summary in await queues.summaries(0):
                async for _ in queues.purge(summary.name):
                    pass
            for declaration in await queues.declarations():
                rounds.change(Deletion(declaration.queue))
            self.delivery.drop_unacknowledged()
            await rounds.flush()
        self.delivery.on_subscription_ended()

    def accepts_send(self, destination: str) -> bool:
        name = destination.removeprefix(QUEUE)
        return name == self._results if self._only_results else name not in ("", destination)

    def accepts_subscription(self, destination: str) -> bool:
        return destination.startswith(SUBSCRIPTION) or self.accepts_send(destination)

    def send(self, connection: Connection, send: Send) -> None:
        self._rounds.defer(connection, self._put_for(connection, send))

    def send_together(self, connection: Connection, sends: list[Send]) -> None:
        connection.wait_for(self._store_together(connection, sends))

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        destination = subscription.destination
        check_headers("SUBSCRIBE", destination, headers)
        if not connection.is_admin:  # who can so drain a queue that an earlier release let have such a name
            check_name(destination)
        if destination.startswith(SUBSCRIPTION):
            if not (connection.is_admin and flag_in(headers, "browser")):
                raise Fault("admin-only", f"Only the admin may use {SUBSCRIPTION}…, with `browser:true`.")
            self._browsers.start(connection, subscription, destination)
            return
        queue = self._queue_of(connection, destination)
        if flag_in(headers, "browser"):
            self._browsers.start(connection, subscription, queue)
            return
        declaration = self._declaration_in(headers, queue)
        self.delivery.add(connection, subscription, queue, prefetch_in(headers))
        if declaration:
            self._rounds.change(declaration)
            self._rounds.defer(connection)

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        if not self._browsers.stop(connection, subscription):
            self.delivery.remove(connection, subscription)

    def acknowledge(self, connection: Connection, ack: Ack) -> None:
        self.delivery.acknowledge(connection, ack)

    def holds_delivery(self, connection: Connection) -> bool:
        return self.delivery.holds_delivery(connection)

    def writable(self, connection: Connection) -> None:
        self.delivery.writable(connection)
        self._browsers.writable(connection)

    async def _store_together(self, connection: Connection, sends: list[Send]) -> None:
        puts = []
        for number, send in enumerate(sends, 1):
            puts.append(self._put_for(connection, send))
            if not number % PUTS_PER_TURN:
                await asyncio.sleep(0)
        await self._rounds.store_together(puts)

    def _put_for(self, connection: Connection, send: Send) -> Put | None:
        """None if the message has expired already."""
        destination, headers = send.destination, send.headers
        queue = self._queue_of(connection, destination)
        check_name(destination)
        if check_headers("SEND", destination, headers):
            self.replies.give_address(connection, headers)
            if declaration := self._declaration_in(headers, queue):
                connection.grants.require("SUBSCRIBE", destination)  # since a lifetime deletes messages
                self._rounds.change(declaration)
        return self.delivery.puts.make(queue, headers, send.body)

    def _declaration_in(self, headers: dict[str, str], queue: str) -> Declaration | None:
        declaration = declaration_in(headers, queue, self._clock.now())
        if declaration and queue in (DEAD_LETTERS, self._results):
            raise Fault("unsupported-header", f"{QUEUE}{queue} takes neither `auto-delete` nor `x-expires`.")
        return declaration

    def _queue_of(self, connection: Connection, destination: str) -> str:
        name = _name_in(destination)
        if name == self._results and not connection.is_admin:
            raise Fault("admin-only", f"Only the admin may use {destination}: put `admin-token` in CONNECT.")
        return name


@lru_cache(maxsize=256)
def _name_in(destination: str) -> str:
    name = destination.removeprefix(QUEUE)
    if len(name) > LONGEST_QUEUE_NAME:
        raise Fault("bad-destination", f"A queue's name may have {LONGEST_QUEUE_NAME} characters at most.")
    if name.startswith(PRIVATE):
        raise Fault("bad-destination", f"A queue's name may not start with {' or '.join(PRIVATE)}.")
    return name
