"""STOMP over WebSocket, on the sans-I/O protocol of websockets."""

from __future__ import annotations

import logging
import struct
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar, cast

from websockets.exceptions import PayloadTooBig
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import State
from websockets.server import ServerProtocol

from broker.transport.link import GATHER_BYTES, Link

if TYPE_CHECKING:
    from broker.hub import Hub

SLACK_BYTES = 1_024  # for line ends around a frame of the largest size

# websockets would log to the host program's handlers what the broker has logged already.
QUIET = logging.Logger("turtleship.websockets", logging.CRITICAL)


class WebSocketLink(Link):
    __slots__ = ("_closing_frame", "_protocol")
    name = "websocket"
    can_ping = True
    inflation: ClassVar[int] = 1  # how many times longer its framing can make a STOMP frame

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        # A new, open protocol: the one that shook hands would keep the request alive.
        self._protocol = ServerProtocol(state=State.OPEN, max_size=None, logger=QUIET)
        self._closing_frame = b""

    def receive_fragment(self, frame: Frame) -> None:
        """STOMP is a byte stream, so a message's bounds and type mean nothing."""
        self.peer.stomp.decoder.receive_data(cast(bytes, frame.data))

    def largest_message(self) -> int:
        return self.peer.stomp.decoder.largest() * self.inflation + SLACK_BYTES

    def unwrap(self, data: bytes) -> None:
        protocol, decoder = self._protocol, self.peer.stomp.decoder
        if protocol.state is not State.OPEN:
            return
        if decoder.version is None:
            data = self._before_connect(data)
        protocol.receive_data(data)
        for frame in cast(list[Frame], protocol.events_received()):
            if frame.opcode in DATA_OPCODES:
                self.receive_fragment(frame)
        if protocol.state is not State.OPEN:
            self._closing_frame = b"".join(protocol.data_to_send())
            too_big = isinstance(protocol.parser_exc, PayloadTooBig)
            self.end_input(decoder.too_large() if too_big else "close-frame")
        elif protocol.writes:
            self.write(*protocol.data_to_send())

    def send(self, head: bytes, tail: bytes = b"", is_text: bool = True) -> None:
        # This is `write`, unrolled: it runs once for every delivery.
        size = len(head) + len(tail)
        if not self._output:
            self.hub.outbox.add(self)
        self._output += (_frame_header(size, is_text), head, tail)
        self._gathered += size
        if self._gathered > GATHER_BYTES:
            self.flush()

    def ping(self) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_ping(b"")
            self.write(*self._protocol.data_to_send())

    def farewell(self, code: int, reason: str) -> bytes:
        if self._protocol.state is State.OPEN:
            self._protocol.send_close(code, reason)
        return self._closing_frame + b"".join(self._protocol.data_to_send())

    def _before_connect(self, data: bytes) -> bytes:
        """Hold the frame that starts here to the smaller limit, but not one that follows CONNECT.

        The protocol reads its limit at a frame's first byte.
        """
        protocol, decoder = self._protocol, self.peer.stomp.decoder
        if len(protocol.reader.buffer) > self.largest_message():
            self.peer.fail(decoder.too_large())
        protocol.max_fragment_size = self.largest_message()
        protocol.receive_data(data[:1])
        protocol.max_fragment_size = self.hub.settings.max_frame_bytes * self.inflation + SLACK_BYTES
        return data[1:]


@lru_cache(maxsize=4096)
def _frame_header(size: int, is_text: bool) -> bytes:
    first = 0x81 if is_text else 0x82
    if size < 126:
        return struct.pack("!BB", first, size)
    return struct.pack("!BBH", first, 126, size) if size < 65_536 else struct.pack("!BBQ", first, 127, size)
