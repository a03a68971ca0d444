"""Reads the frames that concern queues."""

import asyncio
from functools import lru_cache

from broker.destinations.handler import Connection
from broker.destinations.queues import headers as rules
from broker.destinations.queues.browsing import browse
from broker.destinations.queues.delivery import QueueDelivery
from broker.destinations.queues.headers import QUEUE
from broker.destinations.queues.replies import ReplyHandler
from broker.settings import LONGEST_QUEUE_NAME, Settings
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.queues import DEAD_LETTERS, PRIVATE, SUBSCRIPTION, Declaration, Deletion, Put

PUTS_PER_TURN = 256


class QueueHandler(QueueDelivery):
    """Serves `/queue/…`, and lets the admin browse `/subscription/…`."""

    defers = True

    def __init__(self, store: Store, settings: Settings, clock: Clock, log: Logger) -> None:
        super().__init__(store, settings, clock, log)
        self.replies = ReplyHandler(self)
        self._browsers: dict[StompSubscription, asyncio.Task[None]] = {}
        self._browsing = asyncio.Lock()

    async def reset(self) -> None:
        """Delete every message, the unacknowledged too, and every queue that has no consumer."""
        rounds, queues = self.rounds, self.store.queues
        async with rounds.pause:
            await rounds.flush()
            for summary in await queues.summaries(0):
                async for _ in queues.purge(summary.name):
                    pass
            rounds.pending.changes += [Deletion(each.queue) for each in await queues.declarations()]
            self.drop_unacknowledged()
            await rounds.flush()

    def accepts_send(self, destination: str) -> bool:
        name = destination.removeprefix(QUEUE)
        return name == self.settings.results if self.settings.no_relay else name not in ("", destination)

    def accepts_subscription(self, destination: str) -> bool:
        return destination.startswith(SUBSCRIPTION) or self.accepts_send(destination)

    def send(self, connection: Connection, send: Send) -> None:
        self.rounds.defer(connection, self._put_for(connection, send))

    def send_together(self, connection: Connection, sends: list[Send]) -> None:
        connection.wait_for(self._store_together(connection, sends))

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        queue, is_browser = subscription.destination, rules.flag_in(headers, "browser")
        if not queue.startswith(SUBSCRIPTION):
            queue = self._queue_of(connection, queue)
        elif not (connection.is_admin and is_browser):
            raise Fault("admin-only", f"Only the admin may use {SUBSCRIPTION}…, with `browser:true`.")
        if not connection.is_admin:  # who can so drain a queue that an earlier release let have such a name
            rules.check_name(subscription.destination)
        if is_browser:
            work = browse(self, self._browsing, connection, subscription, queue)
            self._browsers[subscription] = asyncio.create_task(work)
            return
        declaration = self._declaration_in(headers, queue)
        self.add(connection, subscription, queue, rules.prefetch_in(headers))
        if declaration:
            self.rounds.change(declaration)
            self.rounds.defer(connection)

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        if browser := self._browsers.pop(subscription, None):
            browser.cancel()
        else:
            self.remove(connection, subscription)

    async def _store_together(self, connection: Connection, sends: list[Send]) -> None:
        puts = []
        for number, send in enumerate(sends, 1):
            puts.append(self._put_for(connection, send))
            if not number % PUTS_PER_TURN:
                await asyncio.sleep(0)
        await self.rounds.store_together(puts)

    def _put_for(self, connection: Connection, send: Send) -> Put | None:
        """None if the message has expired already."""
        destination, headers = send.destination, send.headers
        queue = self._queue_of(connection, destination)
        rules.check_name(destination)
        if not rules.RULED["SEND"].isdisjoint(headers):
            self.replies.give_address(connection, headers)
            if declaration := self._declaration_in(headers, queue):
                connection.grants.require("SUBSCRIBE", destination)  # since a lifetime deletes messages
                self.rounds.change(declaration)
        return self.puts.make(queue, headers, send.body)

    def _declaration_in(self, headers: dict[str, str], queue: str) -> Declaration | None:
        declaration = rules.declaration_in(headers, queue, self.clock.now())
        if declaration and queue in (DEAD_LETTERS, self.settings.results):
            raise Fault("unsupported-header", f"{QUEUE}{queue} takes neither `auto-delete` nor `x-expires`.")
        return declaration

    def _queue_of(self, connection: Connection, destination: str) -> str:
        name = _name_in(destination)
        if name == self.settings.results and not connection.is_admin:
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
