"""What the service and the broker know of each other: connections, their requests, and delivery to them."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from msgspec import Struct

from game.core.model.session import ClientSequence, quota_index
from game.core.model.step import SessionMessage, States
from game.rate_limit import RateLimit
from game.wire.errors import Refusal


@dataclass(slots=True, eq=False, repr=False)
class Caller:
    """A connection, as far as the service is concerned."""

    connection: Any  # the broker's own, which only a Delivery uses
    id: str
    address: str
    is_local: bool
    identity: str | None  # the only userId that it may use, where a token says so
    sequence: ClientSequence | None
    chat_rate: RateLimit = field(default_factory=lambda: RateLimit(per_second=1, burst=10))
    wrong_codes: RateLimit = field(default_factory=lambda: RateLimit(per_second=10 / 60, burst=10))
    asked_at: float = 0
    drops_at: int = 0  # if the broker closes it for its own outage, its seats wait until this time
    entering: str | None = None  # the session in which it is taking a seat
    seats: dict[str, int] = field(default_factory=dict)  # by session; 0 if finished, or being entered
    kicked_from: tuple[str, ...] = ()  # the sessions that it hears no more of

    @property
    def quota(self) -> str:
        return "" if self.is_local else quota_index(self.address)


class Request(Struct, gc=False):
    """A SEND to /app."""

    caller: Caller
    verb: str
    session_id: str | None
    body: bytes
    request_id: str | None = None
    user_id: str | None = None  # the seat that it is for, once that is known
    logged: bool = True
    reply_kind: Literal["state", "chat", "rematch", "history"] = "state"  # for a command to a session


class Delivery(Protocol):
    """How the service speaks to connections, without knowing STOMP."""

    def broadcast(self, session_id: str, message: SessionMessage, but: Caller | None) -> None:
        """Send a message to its topic's subscribers, or to those of them that it is for."""

    def tell(self, caller: Caller, session_id: str, message: SessionMessage) -> None:
        """Send one connection an event, on either of its destinations for errors."""

    def publish(self, session_id: str, states: States, cause: Request | None) -> None:
        """Send each of a session's subscribers its state."""

    def reply(self, request: Request, body: bytes) -> None:
        """Send the sender its answer."""

    def conclude(self, request: Request, reply: bytes | None, refusal: Refusal | None) -> None:
        """Send the sender its answer or refusal, unless that is done. Its connection may then go on."""

    def close(self, caller: Caller, *, come_back: bool) -> None:
        """Close a connection. Unless it is to come back, not if it has a seat by then."""

    def set_muted(self, caller: Caller, session_id: str, *, muted: bool) -> None:
        """Stop, or start again, all that a connection gets on a session's topics."""

    def close_followers(self, session_id: str, seated: list[Caller]) -> None:
        """Have a session's subscribers and these connections come back, since the store has lost steps."""
