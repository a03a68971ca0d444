"""Outgoing MESSAGE frames, in two halves so that neither is built more than once.

The half that names a subscription is built when it is made. The half with the body is built
once for each dialect among a message's recipients.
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

    def __init__(self, headers: Mapping[str, str] | bytes, body: bytes, *, is_text: bool = True) -> None:
        self.is_text = is_text
        self._headers = headers  # as bytes, they are lines that no version needs to escape
        self._body = body
        self._id = next(_message_ids)

    def __missing__(self, dialect: int) -> bytes:
        headers, body = self._headers, self._body
        if not isinstance(headers, bytes):
            headers = encode_headers(headers, VERSIONS[dialect & _VERSION_BITS])
        if dialect & _WANTS_ACK:
            headers = b"ack:%d\n%b" % (self._id, headers)
        if dialect & _TEXT_ONLY and not self.is_text:
            body = body.decode(errors="replace").encode()
        tail = self[dialect] = b"message-id:%d\n%bcontent-length:%d\n\n%b\0" % (
            self._id,
            headers,
            len(body),
            body,
        )
        return tail
