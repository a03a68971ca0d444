"""Temporary queues: a connection calls its own /temp-queue/NAME, and others get an address to reply to."""

import secrets
from hashlib import blake2b

from broker.access.grants import FrameCommand
from broker.destinations.handler import Connection, Handler
from broker.destinations.queues.delivery import QueueDelivery
from broker.destinations.queues.headers import DEFAULT_PREFETCH, TEMP_QUEUE, prefetch_in
from broker.settings import LONGEST_QUEUE_NAME
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription
from game.store.queues import REPLY_QUEUE, Declaration

ADDRESS_BYTES = 16
MOST_WITH_NO_GRANT = 4  # temporary queues of a connection that can only reply

# By name, oldest first. The value is the subscription that `reply-to` made, unless the client has its own.
TempQueues = dict[str, StompSubscription | None]


class ReplyHandler(Handler):
    """Serves `/temp-queue/…` and `/reply-queue/…`. A queue is stored from its first use in `reply-to`."""

    def __init__(self, delivery: QueueDelivery) -> None:
        self._delivery = delivery
        self._key = secrets.token_bytes()
        self._stored: dict[Connection, TempQueues] = {}

    def accepts_send(self, destination: str) -> bool:
        return destination.startswith(REPLY_QUEUE) and len(destination) <= LONGEST_QUEUE_NAME

    def accepts_subscription(self, destination: str) -> bool:
        return destination.startswith(TEMP_QUEUE)

    def needs_grant(self, command: FrameCommand, destination: str) -> bool:
        return False

    def shares_commit(self, destination: str) -> bool:
        return True

    def give_address(self, connection: Connection, headers: dict[str, str]) -> bool:
        """Replace a temporary queue in a SEND's `reply-to`. Returns whether there was one."""
        name = headers.get("reply-to", "").strip()
        if not name.startswith((TEMP_QUEUE, "/temp-topic/")):
            return False
        if not (connection.session and name.startswith(TEMP_QUEUE)):
            raise Fault("unsupported-header", f"A temporary `reply-to` needs {TEMP_QUEUE} and a socket.")
        queue = headers["reply-to"] = self._address(connection, name)
        own = self._stored.setdefault(connection, {})
        if name not in own:
            subscribed = {each.destination for each in connection.subscriptions}
            self._make_room(connection, subscribed)
            self._delivery.use(queue)
            self._delivery.rounds.change(Declaration(queue, idle_ms=0))
            implied = own[name] = None if name in subscribed else connection.auto_subscription(name)
            if implied:
                self._delivery.add(connection, implied, queue, DEFAULT_PREFETCH)
        return True

    def send(self, connection: Connection, send: Send) -> None:
        if "reply-to" in send.headers:
            self.give_address(connection, send.headers)
        put = self._delivery.puts.make(send.destination, send.headers, send.body)
        self._delivery.rounds.offer([put] if put else [], connection)

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        name = subscription.destination
        self._delivery.add(connection, subscription, self._address(connection, name), prefetch_in(headers))
        if implied := self._stored.get(connection, {}).get(name):
            self._delivery.remove(connection, implied)
            self._stored[connection][name] = None

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        self._delivery.remove(connection, subscription)

    def closed(self, connection: Connection) -> None:
        for name, implied in self._stored.pop(connection, {}).items():
            if implied:
                self._delivery.remove(connection, implied)
            self._delivery.release(self._address(connection, name))

    def _address(self, connection: Connection, name: str) -> str:
        if not 0 < len(name) - len(TEMP_QUEUE) <= LONGEST_QUEUE_NAME:
            raise Fault("bad-destination", f"A queue's name has 1 to {LONGEST_QUEUE_NAME} characters.")
        digest = blake2b(f"{connection.id} {name}".encode(), key=self._key, digest_size=ADDRESS_BYTES)
        return REPLY_QUEUE + digest.hexdigest()

    def _make_room(self, connection: Connection, subscribed: set[str]) -> None:
        """Some clients use a new queue for each request, and unsubscribe after the reply."""
        own, may_ask = self._stored[connection], connection.grants.everything or connection.grants.send
        most = self._delivery.settings.max_subscriptions if may_ask else MOST_WITH_NO_GRANT
        if not len(own) >= most > 0:
            return
        for name, implied in own.items():
            if not (implied or name in subscribed):
                del own[name]
                self._delivery.release(self._address(connection, name))
                return
        detail = f"A connection may have {most} temporary queues"
        raise Fault("too-many-subscriptions", detail, limit="max-subscriptions")
