"""Outgoing MESSAGE frames, in two halves.

The half that names a subscription is built when it is made. A relayed message's other half is
built once for each dialect among its recipients.
"""

from collections.abc import Mapping
from itertools import count

from broker.stomp.frames import VERSIONS, encode_headers

# A dialect is an index into VERSIONS, with these bits added.
_VERSION_BITS = 3
_WANTS_ACK = 4
_TEXT_ONLY = 8

_message_ids = count(1)


class Subscription:
    __slots__ = ("destination", "dialect", "head")

    def __init__(
        self, name: str | None, destination: str, version: str, *, acks: bool, text_only: bool
    ) -> None:
        self.destination = destination
        self.dialect = (
            VERSIONS.index(version) | _WANTS_ACK * (acks and version == "1.2") | _TEXT_ONLY * text_only
        )
        headers = {"destination": destination} | ({} if name is None else {"subscription": name})
        self.head = b"MESSAGE\n" + encode_headers(headers, version)


class Message(dict[int, bytes]):
    """Looking up a subscription's dialect gives the rest of the frame, after its head."""

    __slots__ = ("_body", "_headers", "_id", "is_text")

    def __init__(self, headers: Mapping[str, str], body: bytes) -> None:
        self.is_text = body.isascii() or _is_utf8(body)
        self._headers = headers
        self._body = body
        self._id = next(_message_ids)

    def __missing__(self, dialect: int) -> bytes:
        headers, body = encode_headers(self._headers, VERSIONS[dialect & _VERSION_BITS]), self._body
        if dialect & _TEXT_ONLY and not self.is_text:
            body = body.decode(errors="replace").encode()
        tail = self[dialect] = finish_head(b"", dialect, headers, len(body), self._id) + body + b"\0"
        return tail


def finish_head(start: bytes, dialect: int, headers: bytes, length: int, message_id: int = 0) -> bytes:
    """All that precedes a body of this length, from a subscription's head and escaped header lines."""
    message_id = message_id or next(_message_ids)
    if dialect & _WANTS_ACK:
        headers = b"ack:%d\n%b" % (message_id, headers)
    return b"%bmessage-id:%d\n%bcontent-length:%d\n\n" % (start, message_id, headers, length)


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeError:
        return False
    return True
