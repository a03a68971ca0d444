"""User destinations, as in Spring: /user/ann/queue/x reaches Ann's subscriptions to /user/queue/x."""

import re

from broker.access.grants import FrameCommand
from broker.access.names import TO_USER, is_session, unescape_name
from broker.destinations.handler import Connection
from broker.destinations.queues.headers import USER
from broker.destinations.topics.handler import RelayHandler
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription

BROKERS_OWN = ("/queue/errors", "/queue/sessions", "/queue/history")  # only the games send to these

_OWN = re.compile(r"/user/(?:(?:queue|topic)/.+|[^/]+)", re.DOTALL)
_KINDS = ("/queue/", "/topic/")


class UserHandler(RelayHandler):
    """Relays on one channel for each user and name. A connection with no user goes by its session."""

    def accepts_send(self, destination: str) -> bool:
        named = TO_USER.fullmatch(destination)
        if not named or named[2] in BROKERS_OWN:
            return False
        return named[2].startswith(_KINDS) or not is_own(destination)  # /user/queue/x lacks its user

    def accepts_subscription(self, destination: str) -> bool:
        return is_own(destination) or self.accepts_send(destination)

    def needs_grant(self, command: FrameCommand, destination: str) -> bool:
        return command == "SEND"  # a subscription reaches only the connection's own mail

    def send(self, connection: Connection, send: Send) -> None:
        named = TO_USER.fullmatch(send.destination)
        assert named, "it was accepted"
        name = unescape_name(named[1])
        self._publish(connection, _channel(name, named[2], of_session=is_session(name)), send)

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        self._listen(connection, subscription, _channel_of(connection, subscription.destination))

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        self._unlisten(subscription, _channel_of(connection, subscription.destination))


def is_own(destination: str) -> bool:
    """Whether it plainly names no user, as /user/queue/x and /user/inbox do."""
    return _OWN.fullmatch(destination) is not None


def _channel(name: str, rest: str, *, of_session: bool) -> str:
    """The length keeps two names' channels apart, and the mark keeps a login away from a session's."""
    return f"{USER}{len(name)}{'~' if of_session else ':'}{name}{rest}"


def _channel_of(connection: Connection, destination: str) -> str:
    name, rest = connection.user or connection.session, destination.removeprefix("/user")
    if not is_own(destination) and (named := TO_USER.fullmatch(destination)):
        if unescape_name(named[1]) == name:
            rest = named[2]
        elif named[2].startswith(_KINDS):
            raise Fault("bad-destination", "Only that user may subscribe there. Yours are at /user/queue/….")
    return _channel(name, rest, of_session=connection.user is None)
