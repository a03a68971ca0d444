"""Outgoing MESSAGE frames, in two halves: one for each subscription, and one that recipients share."""

from collections.abc import Mapping
from itertools import count

from broker.stomp.frames import encode_headers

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

_message_ids = count(1)

Dialect = tuple[str, bool, bool]  # the STOMP version; whether to add `ack`; whether only text can be sent


class Subscription:
    """One SUBSCRIBE, with the start of every MESSAGE that it gets."""

    __slots__ = ("ack_mode", "destination", "dialect", "head", "id")

    def __init__(self, name: str | None, destination: str, ack_mode: str, dialect: Dialect) -> None:
        self.id = name or destination  # 1.0 needs no id
        self.destination = destination
        self.ack_mode = ack_mode
        self.dialect = dialect
        headers = {"destination": destination} | ({} if name is None else {"subscription": name})
        self.head = b"MESSAGE\n" + encode_headers(headers, dialect[0])


class Message(dict[Dialect, bytes]):
    """A message for any number of recipients. `message[dialect]` is the frame after a subscription's head.

    Headers given as bytes are whole lines that need no escaping, and an id given here needs none either.
    """

    __slots__ = ("_body", "_headers", "_id", "is_text")

    def __init__(self, headers: Mapping[str, str] | bytes, body: bytes, message_id: str = "") -> None:
        self.is_text = body.isascii() or _is_utf8(body)
        self._headers = headers
        self._body = body
        self._id = message_id.encode() or b"%d" % next(_message_ids)

    def __missing__(self, dialect: Dialect) -> bytes:
        version, wants_ack, text_only = dialect
        lines, body = self._headers, self._body
        if not isinstance(lines, bytes):
            lines = encode_headers(lines, version)
        if wants_ack:
            lines = b"ack:%b\n%b" % (self._id, lines)
        if text_only and not self.is_text:
            body = body.decode(errors="replace").encode()
        self[dialect] = rest = b"message-id:%b\n%bcontent-length:%d\n\n%b\0" % (
            self._id,
            lines,
            len(body),
            body,
        )
        return rest


def relayed_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Those of a SEND's headers that its recipients get."""
    return {name: value for name, value in headers.items() if name not in _NOT_RELAYED}


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeError:
        return False
    return True
