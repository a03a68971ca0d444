"""Plain topics: a SEND goes to whoever is subscribed at that moment."""

from contextlib import suppress
from functools import partial

import msgspec

from broker.destinations.handler import Connection, Handler
from broker.destinations.subscribers import Subscribers
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import Message, Subscription, relayed_headers
from game.store.contract import Bus, StoreError

TOPIC = "/topic/"


class TopicHandler(Handler):
    """Relays messages, through the bus if there are several brokers."""

    def __init__(self, bus: Bus | None) -> None:
        self._bus = bus
        self._subscribers = Subscribers()

    def accepts_send(self, destination: str) -> bool:
        return destination != TOPIC

    accepts_subscription = accepts_send

    def send(self, connection: Connection, send: Send) -> None:
        if self._bus:
            connection.wait_for(_publish(self._bus, send))
        else:
            self._relay(send.destination, send.headers, send.body)

    def subscribe(self, connection: Connection, subscription: Subscription, headers: dict[str, str]) -> None:
        is_first = self._subscribers.add(subscription, connection)
        if self._bus:
            if is_first:
                self._bus.listen(subscription.destination, partial(self._receive, subscription.destination))
            connection.wait_for(confirm_listening(self._bus))

    def unsubscribe(self, connection: Connection, subscription: Subscription) -> None:
        if self._subscribers.remove(subscription) and self._bus:
            self._bus.unlisten(subscription.destination)

    def _relay(self, destination: str, headers: dict[str, str], body: bytes) -> None:
        if subscribers := self._subscribers.get(destination):
            message = Message(relayed_headers(headers), body)
            for subscription, connection in subscribers.items():
                connection.deliver(subscription, message)

    def _receive(self, destination: str, message: bytes) -> None:
        with suppress(msgspec.DecodeError):  # not from a broker
            self._relay(destination, *msgspec.msgpack.decode(message, type=tuple[dict[str, str], bytes]))


async def confirm_listening(bus: Bus) -> None:
    with suppress(StoreError):  # the subscription starts once the bus is back
        await bus.catch_up()


async def _publish(bus: Bus, send: Send) -> None:
    """This broker's own subscribers get it from the bus too, so all see one order."""
    try:
        await bus.publish(send.destination, msgspec.msgpack.encode((send.headers, send.body)))
        await bus.catch_up()
    except StoreError:
        raise Fault("store-unavailable", "The store is down, so the message may be lost.") from None
