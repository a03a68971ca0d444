"""STOMP over SockJS's WebSocket transport, which wraps text in JSON arrays."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import msgspec

from broker.stomp.frames import Fault
from broker.transport.websocket import WebSocketLink

if TYPE_CHECKING:
    from broker.hub import Hub


class SockJsReader:
    """Turns whole SockJS messages into STOMP bytes."""

    __slots__ = ("_half",)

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


class SockJsLink(WebSocketLink):
    __slots__ = ("_message", "_reader")
    name = "sockjs"
    text_only = True
    inflation = len(r"\u0000")

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self._message = bytearray()
        self._reader: SockJsReader | None = SockJsReader()

    def open(self) -> None:
        super().send(b"o")

    def receive_fragment(self, data: bytes, is_last: bool) -> None:
        if self._reader is None:
            return
        decoder = self.peer.stomp.decoder
        self._message += data
        try:
            if len(self._message) > self.largest_message():
                raise decoder.too_large()
            if is_last:
                decoder.receive_data(self._reader.read(self._message))
                self._message.clear()
        except Fault as fault:
            self._reader = None
            self.end_input(fault)

    def send(self, start: bytes, middle: bytes = b"", end: bytes = b"", is_text: bool = True) -> None:
        super().send(b"a", msgspec.json.encode([(start + middle + end).decode()]))

    def farewell(self, code: int, reason: str) -> bytes:
        super().send(b"c", msgspec.json.encode([int(code), reason]))
        return super().farewell(code, reason)
