"""What a destination's handler is told, and what it may do with a connection."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from typing import Protocol

from broker.access.authentication import Identity
from broker.access.grants import FrameCommand, Grants
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription
from broker.transport.addresses import Address
from broker.transport.base import Transport


class Connection(Protocol):
    """A client's connection, as a handler sees it. Only `settle` and `renew` call a handler."""

    id: str  # unique among all brokers
    address: Address
    session: str  # CONNECTED's, which nobody can guess; empty for a sender that has no socket
    user: str | None  # the JWT's subject, or else the login of a connection that may use everything
    verified_user: str | None  # the JWT's subject
    is_admin: bool
    client_id: str  # from CONNECT's `client-id`, or empty
    grants: Grants  # the table checks these; a handler may ask whether they are `everything`
    sequence: tuple[str, int] | None  # from CONNECT's `client-sequence`
    transport: Transport

    @property
    def client(self) -> str:
        """Its address and its user: who a limit applies to, however often they connect."""

    @property
    def subscriptions(self) -> Iterable[StompSubscription]: ...

    @property
    def has_room(self) -> bool:
        """Whether it is open and keeps up with its messages. If not, the queues hear when it does."""

    @property
    def is_mid_frame(self) -> bool:
        """Whether any frame has had some of its effect, and not all."""

    def auto_subscription(self, destination: str) -> StompSubscription:
        """One that no SUBSCRIBE made, with its destination as its id. The handler counts it and ends it."""

    def wait(self) -> None:
        """Hold back this frame's RECEIPT, later frames and `Handler.closed`, until `resume`."""

    def resume(self) -> None: ...

    def wait_for(self, work: Awaitable[object]) -> None:
        """`wait` until this is done. If it raises a Fault, that is the client's ERROR."""

    def defer(self, size: int) -> None:
        """As `wait`, but the frames that can share this one's commit go on. The size is what it stores."""

    def settle(self, fault: Fault | None = None) -> None:
        """End the oldest deferred frame, and carry out the ACKs behind it. Call it once for each."""

    def renew(self, identity: Identity) -> None:
        """Take new grants and a new expiry, and end the subscriptions that are no longer granted."""

    def fail(self, fault: Fault) -> None:
        """Send an ERROR and close."""

    def stop(self) -> None:
        """Finish the frame in progress, and start no other."""

    def close(self, code: int, reason: str) -> None: ...

    def close_after_frame(self, code: int, reason: str, unless: Callable[[], bool] | None = None) -> None:
        """Close once the frame in progress has had all its effect, unless that says otherwise by then."""


class Handler:
    """Serves the destinations under a prefix. A Fault from any method is the client's ERROR."""

    admin_only: Collection[str] = ()  # destinations that no grant opens

    def accepts_send(self, destination: str) -> bool:
        return False

    def accepts_subscription(self, destination: str) -> bool:
        return False

    def needs_grant(self, command: FrameCommand, destination: str) -> bool:
        """False for an accepted destination that every connection may use. Commands and routes are so."""
        return not destination.startswith("/app/")

    def shares_commit(self, destination: str) -> bool:
        """Whether a SEND here is deferred, and so may start while earlier frames are."""
        return False

    def send(self, connection: Connection, send: Send) -> None: ...

    def refuse_over_rate(self, connection: Connection, send: Send) -> bool:
        """Answer a SEND that is over the rate limit. If this returns False, the connection is closed."""
        return False

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None: ...

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        """Also called for each subscription of a closed connection."""

    # The remaining methods are called on every handler, for every connection.

    def unsubscribed(
        self, connection: Connection, headers: dict[str, str], subscriptions: list[StompSubscription]
    ) -> None:
        """An UNSUBSCRIBE frame has ended these subscriptions, which may be none."""

    def closed(self, connection: Connection) -> Mapping[str, object] | None:
        """The last call about a connection. May return fields for its line in the log."""
