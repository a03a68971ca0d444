"""Plain topics: a SEND goes to whoever is subscribed at that moment."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from broker.destinations.handler import Connection, Handler
from broker.destinations.subscribers import Subscribers
from broker.destinations.topics import wildcards
from broker.destinations.topics.fan_out import FanOut, Steps, deliveries
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import OutgoingMessage, StompSubscription, relayed_headers
from game.store.bus import Bus
from game.store.errors import StoreError

TOPIC = "/topic/"

Relay = Callable[[str, dict[str, str], bytes], None]


class RelayHandler(Handler):
    """Passes messages to the subscribers of a channel, through the bus if there are several brokers."""

    def __init__(self, bus: Bus | None, fan_out: FanOut) -> None:
        self._bus = bus
        self._fan_out = fan_out
        self._subscribers = Subscribers()

    def _publish(self, connection: Connection, channel: str, send: Send) -> None:
        if self._bus:
            connection.wait_for(self._publish_on_bus(self._bus, channel, send))
            return
        self._relay(channel, send.headers, send.body)
        if pending := self._fan_out.pending(channel):
            connection.wait_for(pending)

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

    async def _publish_on_bus(self, bus: Bus, channel: str, send: Send) -> None:
        """This broker's own subscribers get it from the bus too, so all see one order."""
        try:
            await bus.publish(channel, msgspec.msgpack.encode((send.headers, send.body)))
            await bus.catch_up()
        except StoreError:
            raise Fault("store-unavailable", "The store is down, so the message may be lost.") from None
        if pending := self._fan_out.pending(channel):
            await pending


class TopicHandler(RelayHandler):
    """Topics, which can be subscribed to by name or with wildcards."""

    def __init__(self, bus: Bus | None, fan_out: FanOut) -> None:
        super().__init__(bus, fan_out)
        self._patterns = wildcards.Patterns()
        self._by_pattern = Subscribers()

    def accepts_send(self, destination: str) -> bool:
        return destination != TOPIC

    accepts_subscription = accepts_send

    def send(self, connection: Connection, send: Send) -> None:
        self._publish(connection, send.destination, send)

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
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

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        if not wildcards.is_pattern(subscription.destination):
            self._unlisten(subscription, subscription.destination)
        elif self._by_pattern.remove(subscription):
            self._patterns.remove(subscription.destination)
            if self._bus and not self._by_pattern:
                self._bus.unlisten_prefix(TOPIC)

    def _relay(self, channel: str, headers: dict[str, str], body: bytes) -> None:
        self._relay_by_name(channel, headers, body)
        if self._patterns:
            self._relay_by_pattern(channel, headers, body)

    def _relay_by_pattern(self, channel: str, headers: dict[str, str], body: bytes) -> None:
        message = OutgoingMessage({"destination": channel} | relayed_headers(headers), body)
        self._fan_out.run(channel, self._match_and_deliver(wildcards.split(channel), message), len(body))

    def _match_and_deliver(self, segments: wildcards.Segments, message: OutgoingMessage) -> Steps:
        for name, pattern in self._patterns.candidates(segments):
            if wildcards.matches(pattern, segments):
                yield from deliveries(self._by_pattern.get(name, {}), message)
            yield 1 + len(segments) * len(pattern) // 8


async def confirm_listening(bus: Bus) -> None:
    with suppress(StoreError):  # the subscription starts once the bus is back
        await bus.catch_up()
