"""Topics: a SEND goes to whoever is subscribed at that moment, and to the durable subscriptions."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

import msgspec
from websockets.frames import CloseCode

from broker.destinations.handler import Connection, Handler
from broker.destinations.queues.handler import QueueHandler
from broker.destinations.queues.headers import RULED, TOPIC, check_name
from broker.destinations.subscribers import Subscribers
from broker.destinations.topics.fan_out import FanOut, Steps, deliveries
from broker.stomp import wildcards
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import OutgoingMessage, StompSubscription, relayed_headers
from game.store.bus import Bus
from game.store.errors import StoreError

if TYPE_CHECKING:
    from broker.destinations.topics.durable import DurableSubscriptions

Relay = Callable[[str, dict[str, str], bytes], None]


class RelayHandler(Handler):
    """Passes messages to the subscribers of a channel, through the bus if there are several brokers."""

    def __init__(self, fan_out: FanOut, queues: QueueHandler) -> None:
        self._bus = queues.store.topic_bus
        self._fan_out = fan_out
        self._queues = queues
        self._subscribers = Subscribers()
        self._by_pattern = Subscribers()
        self._patterns = wildcards.Patterns()
        if self._bus:
            self._bus.listen_for_gaps(self._close_after_gap)

    def _close_after_gap(self) -> None:
        """They may have missed messages, and a client that reconnects knows to expect that."""
        groups = [*self._subscribers.values(), *self._by_pattern.values()]
        for connection in {each for group in groups for each in group.values()}:
            connection.close_after_frame(CloseCode.SERVICE_RESTART, "messages-missed")

    def _publish(self, connection: Connection, channel: str, send: Send, *, is_slow: bool = False) -> None:
        headers = send.headers
        awaits_reply = "reply-to" in headers and self._queues.replies.give_address(connection, headers)
        if self._bus or is_slow:
            connection.wait_for(self._publish_slowly(channel, send, awaits_reply))
            return
        self._relay(channel, headers, send.body)
        if channel in self._fan_out.jobs:
            connection.wait_for(self._fan_out.delivered(channel))

    def _listen(self, connection: Connection, subscription: StompSubscription, channel: str) -> None:
        is_first = self._subscribers.add(subscription, connection, channel)
        if self._bus:
            if is_first:
                self._bus.listen(channel, partial(self._receive, self._relay_by_name, channel))
            connection.wait_for(confirm_listening(self._bus))

    def _unlisten(self, subscription: StompSubscription, channel: str) -> None:
        if self._subscribers.remove(subscription, channel) and self._bus:
            self._bus.unlisten(channel)

    def _relay_by_name(self, channel: str, headers: dict[str, str], body: bytes) -> None:
        if group := self._subscribers.get(channel):
            self._fan_out.deliver(channel, group, OutgoingMessage(relayed_headers(headers), body))

    _relay = _relay_by_name

    def _receive(self, relay: Relay, channel: str, message: bytes) -> None:
        with suppress(msgspec.DecodeError):  # not from a broker
            relay(channel, *msgspec.msgpack.decode(message, type=tuple[dict[str, str], bytes]))
        self._fan_out.limit_backlog(channel)

    async def _publish_slowly(self, channel: str, send: Send, awaits_reply: bool) -> None:
        try:
            if awaits_reply:  # the address must work on every broker first
                await self._queues.rounds.stored()
            if self._bus:  # this broker's own subscribers get it from the bus too, so all see one order
                await self._bus.publish(channel, msgspec.msgpack.encode((send.headers, send.body)))
                await self._bus.catch_up()
            else:
                self._relay(channel, send.headers, send.body)
            await self._store(send)
        except StoreError:
            raise Fault("store-unavailable", "The store is down, so the message may be lost.") from None
        await self._fan_out.delivered(channel)

    async def _store(self, send: Send) -> None:
        """Keep a published message for those who are away."""


class TopicHandler(RelayHandler):
    """Topics, which can be subscribed to by name or with wildcards, and durably."""

    @cached_property
    def _durable(self) -> "DurableSubscriptions":
        from broker.destinations.topics.durable import DurableSubscriptions

        return DurableSubscriptions(self._queues)

    def accepts_send(self, destination: str) -> bool:
        return destination != TOPIC

    accepts_subscription = accepts_send

    def shares_commit(self, destination: str) -> bool:
        return not (self._bus or self._durable.is_stale) and bool(self._durable.fed_by(destination))

    def send(self, connection: Connection, send: Send) -> None:
        topic = send.destination
        check_name(topic)
        if self._durable.names and self.shares_commit(topic):
            self._queues.replies.give_address(connection, send.headers)
            self._relay(topic, send.headers, send.body)
            self._fan_out.limit_backlog(topic)
            self._durable.keep(send, connection)
        else:
            self._publish(connection, topic, send, is_slow=self._durable.is_stale)

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        check_name(subscription.destination)
        wildcards.check_subscription(subscription.destination)
        if self._durable.add(connection, subscription, headers):
            return
        if not wildcards.is_pattern(subscription.destination):
            self._listen(connection, subscription, subscription.destination)
            return
        self._patterns.add(subscription.destination)
        subscription.omit_destination()
        if self._bus:
            if not self._by_pattern:
                self._bus.listen_prefix(TOPIC, partial(self._receive, self._relay_by_pattern))
            connection.wait_for(confirm_listening(self._bus))
        self._by_pattern.add(subscription, connection)

    def unsubscribed(
        self, connection: Connection, headers: dict[str, str], subscriptions: list[StompSubscription]
    ) -> None:
        is_ruled = not RULED["SUBSCRIBE"].isdisjoint(headers)
        if is_ruled and all(each.destination.startswith(TOPIC) for each in subscriptions):
            self._durable.remove(connection, headers, subscriptions)

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        if self._queues.remove(connection, subscription):  # a durable one, which goes on collecting
            return
        if not wildcards.is_pattern(subscription.destination):
            self._unlisten(subscription, subscription.destination)
        elif self._by_pattern.remove(subscription):
            self._patterns.remove(subscription.destination)
            if self._bus and not self._by_pattern:
                self._bus.unlisten_prefix(TOPIC)

    async def _store(self, send: Send) -> None:
        if self._durable.is_stale:
            await self._durable.refresh()
        if self._durable.keep(send):
            await self._queues.rounds.stored()

    def _relay(self, channel: str, headers: dict[str, str], body: bytes) -> None:
        self._relay_by_name(channel, headers, body)
        if self._by_pattern:
            self._relay_by_pattern(channel, headers, body)

    def _relay_by_pattern(self, channel: str, headers: dict[str, str], body: bytes) -> None:
        message = OutgoingMessage({"destination": channel} | relayed_headers(headers), body)
        self._fan_out.run(channel, self._match_and_deliver(wildcards.split(channel), message), len(body))

    def _match_and_deliver(self, segments: wildcards.Segments, message: OutgoingMessage) -> Steps:
        for name, pattern in self._patterns.candidates(segments):
            if wildcards.contains(pattern, segments):
                yield from deliveries(self._by_pattern.get(name, {}), [message])
            yield 1 + len(segments) * len(pattern) // 8


async def confirm_listening(bus: Bus) -> None:
    with suppress(StoreError):  # the subscription starts once the bus is back
        await bus.catch_up()
