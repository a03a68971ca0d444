"""Who subscribes to what, and relaying the messages of plain topics."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from broker.stomp.actions import Send
from broker.stomp.destinations import is_plain_topic
from broker.stomp.messages import Message, Subscription
from game.sessions.service import SessionService
from game.store.contract import Bus

if TYPE_CHECKING:
    from broker.peer import Peer

SESSION_TOPICS = "/topic/session/"

# The sender's business with the broker, and what only the broker may say to a recipient.
_NOT_RELAYED = {
    "destination",
    "receipt",
    "transaction",
    "content-length",
    "subscription",
    "message-id",
    "ack",
}

Subscribers = dict[Subscription, "Peer"]


class Topics(dict[str, Subscribers]):
    """The subscribers of each destination that has any."""

    service: SessionService

    def __init__(self, bus: Bus | None) -> None:
        self._bus = bus

    def subscribe(self, subscription: Subscription, peer: Peer) -> bool:
        """Says whether other brokers publish there too, so that the bus must catch up first."""
        destination = subscription.destination
        session_id = _session_of(destination)
        shared = self._bus is not None and (session_id is not None or is_plain_topic(destination))
        if destination not in self:
            self[destination] = {}
            if session_id is not None:
                self.service.follow(session_id)
            elif self._bus and shared:
                self._bus.listen(destination, partial(self._hear, destination))
        self[destination][subscription] = peer
        return shared

    def unsubscribe(self, subscription: Subscription) -> None:
        destination = subscription.destination
        subscribers = self[destination]
        del subscribers[subscription]
        if not subscribers:
            del self[destination]
            if (session_id := _session_of(destination)) is not None:
                self.service.unfollow(session_id)
            elif self._bus and is_plain_topic(destination):
                self._bus.unlisten(destination)

    def relay(self, destination: str, headers: dict[str, str], body: bytes) -> None:
        if subscribers := self.get(destination):
            own = {name: value for name, value in headers.items() if name not in _NOT_RELAYED}
            message = Message(own, body)
            is_text = message.is_text
            for subscription, peer in subscribers.items():
                if not peer.link.closed:
                    peer.link.send(subscription.head, message[subscription.dialect], b"", is_text)

    async def relay_everywhere(self, bus: Bus, send: Send) -> None:
        """This broker's own subscribers hear it from the bus too, so all see one order."""
        await bus.publish(send.destination, msgspec.msgpack.encode((send.headers, send.body)))
        await bus.catch_up()

    def _hear(self, destination: str, message: bytes) -> None:
        with suppress(msgspec.DecodeError):  # not from a broker
            self.relay(destination, *msgspec.msgpack.decode(message, type=tuple[dict[str, str], bytes]))


def _session_of(destination: str) -> str | None:
    if destination.startswith(SESSION_TOPICS):
        return destination.removeprefix(SESSION_TOPICS).removesuffix("/errors")
    return None
