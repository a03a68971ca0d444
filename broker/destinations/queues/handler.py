"""Reads the frames that concern queues."""

import asyncio

from broker.access.grants import FrameCommand
from broker.destinations.handler import Connection
from broker.destinations.queues import headers as rules
from broker.destinations.queues.delivery import QueueDelivery
from broker.destinations.queues.headers import QUEUE
from broker.destinations.queues.messages import message_for
from broker.destinations.queues.replies import ReplyHandler
from broker.settings import Settings
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import OutgoingMessage, StompSubscription
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.queues import DEAD_LETTERS, SUBSCRIPTION, Declaration, Deletion, Held, Put

MESSAGES_PER_TURN = 128
REST_SECONDS = 0.02  # while a browser's connection is behind


class QueueHandler(QueueDelivery):
    """Serves `/queue/…`, and lets the admin browse `/subscription/…`."""

    def __init__(self, store: Store, settings: Settings, clock: Clock, log: Logger) -> None:
        super().__init__(store, settings, clock, log)
        self.admin_only = [QUEUE + settings.results] if settings.results else []
        self.replies = ReplyHandler(self)
        self._browsers: dict[StompSubscription, asyncio.Task[None]] = {}
        self._browsing = asyncio.Lock()

    async def reset(self) -> None:
        """Delete every message, the unacknowledged too, and every queue that has no consumer."""
        rounds, queues = self.rounds, self.store.queues
        await rounds.stored()
        for summary in await queues.summaries(0):
            async for _ in queues.purge(summary.name):
                pass
        rounds.pending.changes += map(Deletion, await queues.declared())
        self.drop_unacknowledged()
        await rounds.stored()

    def accepts_send(self, destination: str) -> bool:
        name = destination.removeprefix(QUEUE)
        return name == self.settings.results if self.settings.no_relay else name not in ("", destination)

    def accepts_subscription(self, destination: str) -> bool:
        return destination.startswith(SUBSCRIPTION) or self.accepts_send(destination)

    def needs_grant(self, command: FrameCommand, destination: str) -> bool:
        return not destination.startswith(SUBSCRIPTION)  # no grant would open it

    def send(self, connection: Connection, send: Send) -> None:
        self.rounds.defer(connection, self._put_for(connection, send))

    async def send_together(self, connection: Connection, sends: list[Send]) -> None:
        """Store all of a transaction's SENDs, or none."""
        puts = []
        for number, send in enumerate(sends, 1):
            puts.append(self._put_for(connection, send))
            if not number % MESSAGES_PER_TURN:
                await asyncio.sleep(0)
        await self.rounds.stored(puts, connection.client)

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        queue = subscription.destination.removeprefix(QUEUE)
        is_browser = rules.flag_in(headers, "browser")
        if subscription.destination.startswith(SUBSCRIPTION) and not (connection.is_admin and is_browser):
            raise Fault("admin-only", f"Only the admin may use {SUBSCRIPTION}…, with `browser:true`.")
        if not connection.is_admin:  # who can so drain a queue that an earlier release let have such a name
            rules.check_name(subscription.destination)
        if is_browser:
            self._browsers[subscription] = asyncio.create_task(self._browse(connection, subscription, queue))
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

    async def _browse(self, connection: Connection, browser: StompSubscription, queue: str) -> None:
        """Goes as fast as the connection reads. Browsers take turns, so that many hold up nobody else."""
        shown, is_all, end = 0, False, {"browser": "end"}
        if queue.startswith(SUBSCRIPTION):  # its messages name their topics
            browser.omit_destination()
            end["destination"] = queue
        try:
            await self.rounds.stored()  # so that what was given back, or is due, is waiting
            while not is_all:
                while not connection.has_room:  # noqa: ASYNC110
                    await asyncio.sleep(REST_SECONDS)
                async with self._browsing:
                    messages, is_all = await self.store.queues.read(queue, shown)
                    for shown, is_held, put in messages:
                        if not (is_held or put.not_before):
                            held = Held(queue, shown, put.size, put.attempts)
                            connection.transport.deliver(browser, message_for(held, put.payload))
                        if not connection.has_room:
                            is_all = False
                            break
                    await asyncio.sleep(0)
            connection.transport.deliver(browser, OutgoingMessage(end, b""))
        except (Fault, StoreError):
            connection.fail(Fault("store-unavailable", "The store is down, so the queue cannot be browsed."))

    def _put_for(self, connection: Connection, send: Send) -> Put | None:
        """None if the message has expired already."""
        destination, headers = send.destination, send.headers
        queue = destination.removeprefix(QUEUE)
        rules.check_name(destination)
        if "reply-to" in headers:
            self.replies.give_address(connection, headers)
        has_lifetime = "x-expires" in headers or "auto-delete" in headers
        if has_lifetime and (declaration := self._declaration_in(headers, queue)):
            connection.grants.require("SUBSCRIBE", destination)  # since a lifetime deletes messages
            self.rounds.change(declaration)
        return self.puts.make(queue, headers, send.body)

    def _declaration_in(self, headers: dict[str, str], queue: str) -> Declaration | None:
        declaration = rules.declaration_in(headers, queue, self.clock.now())
        if declaration and queue in (DEAD_LETTERS, self.settings.results):
            raise Fault("unsupported-header", f"{QUEUE}{queue} takes neither `auto-delete` nor `x-expires`.")
        return declaration
