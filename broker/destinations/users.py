"""User destinations, as in Spring: /user/ann/queue/x reaches Ann's subscriptions to /user/queue/x."""

import re

from broker.destinations.handler import Connection
from broker.destinations.topics.handler import RelayHandler
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription

USER = "/user/"
BROKERS_OWN = ("/queue/errors", "/queue/sessions")  # only the games send to these

_OWN = re.compile(r"/user(/(?:queue|topic)/.+)", re.DOTALL)
_NAMED = re.compile(r"/user/([^/]+)(/(?:queue|topic)/.+)", re.DOTALL)


class UserHandler(RelayHandler):
    """Relays on one channel for each user and name. A connection with no user is addressed by its id."""

    def accepts_send(self, destination: str) -> bool:
        named = _NAMED.fullmatch(destination)
        return named is not None and named[2] not in BROKERS_OWN

    def accepts_subscription(self, destination: str) -> bool:
        return bool(_OWN.fullmatch(destination)) or self.accepts_send(destination)

    def send(self, connection: Connection, send: Send) -> None:
        named = _NAMED.fullmatch(send.destination)
        assert named, "it was accepted"
        self._publish(connection, _channel(_decode(named[1]), named[2]), send)

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        self._listen(connection, subscription, _channel_of(connection, subscription))

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        self._unlisten(subscription, _channel_of(connection, subscription))


def _decode(name: str) -> str:
    """As in Spring, only a slash is written with a percent sign."""
    return re.sub("%2[Ff]", "/", name)


def _channel(user: str, rest: str) -> str:
    return (
        f"{USER}{len(user)}:{user}{rest}"  # the length keeps two users' channels apart, whatever their names
    )


def _channel_of(connection: Connection, subscription: StompSubscription) -> str:
    user = connection.user or connection.id
    if own := _OWN.fullmatch(subscription.destination):
        return _channel(user, own[1])
    named = _NAMED.fullmatch(subscription.destination)
    if not named or _decode(named[1]) != user:
        raise Fault("bad-destination", "Only that user may subscribe there. Your own are at /user/queue/….")
    return _channel(user, named[2])
