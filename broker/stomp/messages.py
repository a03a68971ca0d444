"""Outgoing MESSAGE frames, in parts: a head for each subscription, and the rest, which recipients share."""

import sys
from collections.abc import Mapping
from functools import cache
from itertools import count

from msgspec import Struct, field

from broker.stomp.frames import encode_headers

# The sender's business with the broker, and what only the broker may say to a recipient.
_NOT_RELAYED = {"destination", "receipt", "transaction", "content-length"}
_NOT_RELAYED |= {"subscription", "message-id", "ack"}

_message_ids = map(b"%d".__mod__, count(1))

Encoded = tuple[bytes, bytes, bytes, int]  # the headers, the body, the frame's end, and their total size


class Dialect(Struct, frozen=True, eq=False):
    """All that makes one subscription's copy of a message differ from another's. See `dialect_of`."""

    version: str
    adds_ack: bool
    text_only: bool


dialect_of = cache(Dialect)  # one of each, so that they are compared by identity


class StompSubscription:
    """One SUBSCRIBE, with the start of every MESSAGE that it gets."""

    __slots__ = ("ack_mode", "destination", "dialect", "head", "id")

    def __init__(self, name: str | None, destination: str, ack_mode: str, dialect: Dialect) -> None:
        self.id = name or destination  # 1.0 needs no id
        self.destination = destination
        self.ack_mode = ack_mode
        self.dialect = dialect
        headers = {"destination": destination} | ({} if name is None else {"subscription": name})
        self.head = b"MESSAGE\n" + encode_headers(headers, dialect.version)

    @property
    def held_bytes(self) -> int:
        """About how much memory it takes, with its place in a handler."""
        return 700 + len(self.head) + sys.getsizeof(self.id) + 2 * sys.getsizeof(self.destination)

    def omit_destination(self) -> None:
        """It has wildcards, so each message must name its own destination."""
        self.head = b"MESSAGE\n" + self.head.split(b"\n", 2)[2]


class OutgoingMessage(Struct, gc=False):
    """A message for any number of recipients."""

    headers: Mapping[str, str] | bytes  # bytes are the broker's own lines, for a body of text
    body: bytes
    body_end: bytes = b""  # text that follows `body`, so that messages which differ only here share that
    id: bytes = field(default_factory=_message_ids.__next__)  # it must need no escaping
    is_text: bool = True  # known once it is encoded
    encoded: dict[Dialect, Encoded] = {}

    def encode(self, dialect: Dialect) -> Encoded:
        """The frame after a subscription's head. The body is not copied until it is written."""
        lines, body = self.headers, self.body
        if not isinstance(lines, bytes):
            lines = encode_headers(lines, dialect.version)
            if not (body.isascii() or _is_utf8(body)):
                self.is_text = False
                body = body.decode(errors="replace").encode() if dialect.text_only else body
        if dialect.adds_ack:
            lines = b"ack:%b\n%b" % (self.id, lines)
        length = len(body) + len(self.body_end)
        lines = b"message-id:%b\n%bcontent-length:%d\n\n" % (self.id, lines, length)
        encoded = self.encoded[dialect] = lines, body, self.body_end + b"\0", len(lines) + length + 1
        return encoded


def relayed_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Those of a SEND's headers that its recipients get."""
    return {name: value for name, value in headers.items() if name not in _NOT_RELAYED}


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeError:
        return False
    return True
