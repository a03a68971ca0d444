"""STOMP over SockJS's WebSocket transport, which wraps text in JSON arrays."""

import json
from functools import lru_cache
from typing import Any

import msgspec

from broker.stomp.frames import Fault
from broker.transport.websocket import WebSocketTransport


class SockJsReader:
    """Turns whole SockJS messages into STOMP bytes."""

    def __init__(self) -> None:
        self._half = ""  # JavaScript clients cut long frames anywhere, even inside a surrogate pair

    def read(self, message: bytes | bytearray) -> bytes:
        try:
            # The standard parser, since it lets half a pair through.
            strings = json.loads(message.decode()) if message else []
            if not isinstance(strings, str | list):
                raise TypeError
            text = self._half + "".join(strings)
            self._half = text[-1] if text and "\ud800" <= text[-1] <= "\udbff" else ""
            text = text.removesuffix(self._half)
            return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le").encode()
        except (ValueError, TypeError, RecursionError):
            raise Fault(
                "malformed-sockjs", "A SockJS message is a JSON string, or an array of them."
            ) from None


class SockJsTransport(WebSocketTransport):
    """A WebSocket whose messages are SockJS's."""

    name = "sockjs"
    text_only = True
    inflation = len(r"\u0000")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._message = bytearray()
        self._reader: SockJsReader | None = SockJsReader()
        super().send(b"o")

    def read_fragment(self, data: bytes, is_last: bool) -> bytes:
        if self._reader is None:
            return b""
        self._message += data
        try:
            if len(self._message) > self.largest_message():
                raise self._decoder.too_large()
            if is_last:
                message, self._message = self._message, bytearray()
                return self._reader.read(message)
        except Fault as fault:
            self._reader = None
            self.end_input(fault)
        return b""

    def partial_message_bytes(self) -> int:
        return super().partial_message_bytes() + len(self._message)

    def wrap(self, head: bytes, headers: bytes, body: bytes, end: bytes) -> tuple[bytes, bytes, bytes, bytes]:
        return b'a["' + _escape(head), _escape_shared(headers), _escape_shared(body), _last_part(end)

    def send(self, frame: bytes) -> None:
        super().send(b"a" + msgspec.json.encode([frame.decode()]))

    def closing_bytes(self, code: int, reason: str) -> bytes:
        self._message.clear()
        super().send(b"c" + msgspec.json.encode([int(code), reason]))
        return super().closing_bytes(code, reason)


def _escape(text: bytes) -> bytes:
    """As it stands between the quotes of a JSON string."""
    return msgspec.json.encode(text.decode())[1:-1]


# Remembered, so that a message's recipients share these too.
_escape_shared = lru_cache(maxsize=8)(_escape)
_last_part = lru_cache(maxsize=4)(lambda end: _escape(end) + b'"]')
