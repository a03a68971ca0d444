"""What a client's frames ask of the broker, one at a time and in order."""

from msgspec import Struct

from broker.stomp.messages import StompSubscription

OVERHEAD_BYTES = 200  # about what it takes to hold even an empty transaction or header


class Connect(Struct):
    """Check these headers, and answer with CONNECTED if they are good."""

    headers: dict[str, str]
    agreed: dict[str, str]  # CONNECTED's version and heart-beat
    sequence: tuple[str, int] | None = None  # the client's name for itself, and this connection's number


class Subscribe(Struct):
    """Start a subscription."""

    subscription: StompSubscription
    headers: dict[str, str]


class Unsubscribe(Struct):
    """End these subscriptions."""

    subscriptions: list[StompSubscription]
    headers: dict[str, str]


class Send(Struct, gc=False):
    """A SEND that takes effect now."""

    destination: str
    headers: dict[str, str]
    body: bytes
    over_rate: int = 0  # how many frames in a row have been over the rate limit


class Hold(Struct):
    """A transaction now holds this SEND, which must be a valid one."""

    send: Send


class Ack(Struct, gc=False):
    """An ACK, or a NACK if not `accepted`, that takes effect now. It looks the same in every version."""

    message_id: str
    headers: dict[str, str]
    accepted: bool


class Commit(Struct):
    """What a transaction has held, in the order sent."""

    actions: list[Send | Ack] = []
    size: int = 0


class Pause(Struct):
    """Take no frame for this long, to keep to the rate limit."""

    seconds: float


class Disconnect(Struct):
    """Close the connection."""


# Bytes are a RECEIPT to send.
Action = Connect | Subscribe | Unsubscribe | Send | Hold | Ack | Commit | bytes | Pause | Disconnect


def size_of(action: Send | Ack) -> int:
    headers = sum(len(key) + len(value) + OVERHEAD_BYTES for key, value in action.headers.items())
    return headers + (len(action.body) if isinstance(action, Send) else 0)
