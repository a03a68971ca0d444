"""STOMP over WebSocket.

A short message that arrives whole is only unmasked. All else (long, cut or fragmented messages, pings,
closes and mistakes) goes to the sans-I/O protocol of websockets, which is kept only until it has caught up.
"""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, ClassVar, cast

from websockets.exceptions import PayloadTooBig
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import State
from websockets.server import ServerProtocol

from broker.transport.link import GATHER_BYTES, Link
from broker.transport.websocket_frames import PING, message_header, size_on_the_wire, split_message

if TYPE_CHECKING:
    from broker.hub import Hub

SLACK_BYTES = 1_024  # for line ends around a frame of the largest size

# websockets would log to the host program's handlers what the broker has logged already.
QUIET = logging.Logger("turtleship.websockets", logging.CRITICAL)


class WebSocketLink(Link):
    __slots__ = ("_closing_frame", "_protocol", "_undigested")
    name = "websocket"
    can_ping = True
    inflation: ClassVar[int] = 1  # how many times longer its framing can make a STOMP frame

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self._protocol: ServerProtocol | None = None
        self._undigested = 0  # bytes that the protocol has been given, and made no frame of yet
        self._closing_frame = b""

    def receive_fragment(self, data: bytes, is_last: bool) -> None:
        """STOMP is a byte stream, so a message's bounds and type mean nothing."""
        self.peer.stomp.decoder.receive_data(data)

    def largest_message(self) -> int:
        return self.peer.stomp.decoder.largest() * self.inflation + SLACK_BYTES

    def unwrap(self, data: bytes) -> bytes:
        if self._protocol or not (message := split_message(data)):
            self._parse(data)
            return b""
        while message:
            payload, data = message
            self.receive_fragment(payload, True)
            message = split_message(data) if data else None
        return data

    def send(self, start: bytes, middle: bytes = b"", end: bytes = b"", is_text: bool = True) -> None:
        # This is `write`, unrolled: it runs once for every delivery.
        size = len(start) + len(middle) + len(end)
        if not self._output:
            self._outbox.add(self)
        self._output += (message_header(size, is_text), start, middle, end)
        self._gathered += size
        if self._gathered > GATHER_BYTES:
            self.flush()

    def ping(self) -> None:
        self.write(PING)

    def farewell(self, code: int, reason: str) -> bytes:
        protocol = self._protocol or _open_protocol()
        if protocol.state is State.OPEN:
            protocol.send_close(code, reason)
        discard(protocol)
        return self._closing_frame + b"".join(protocol.data_to_send())

    def _parse(self, data: bytes) -> None:
        protocol = self._protocol = self._protocol or _open_protocol()
        if protocol.state is not State.OPEN:
            return
        self._feed(protocol, data)
        for frame in cast(list[Frame], protocol.events_received()):
            self._undigested -= size_on_the_wire(len(frame.data))
            if frame.opcode in DATA_OPCODES:
                self.receive_fragment(cast(bytes, frame.data), frame.fin)
        output = b"".join(protocol.data_to_send())
        if protocol.state is not State.OPEN:
            self._closing_frame = output
            too_big = isinstance(protocol.parser_exc, PayloadTooBig)
            self.end_input(self.peer.stomp.decoder.too_large() if too_big else "close-frame")
            return
        if output:
            self.write(output)
        if not self._undigested and protocol.current_size is None:
            discard(protocol)
            self._protocol = None

    def _feed(self, protocol: ServerProtocol, data: bytes) -> None:
        """Before CONNECT, hold the frame that starts here to the smaller limit, but not one behind it.

        The protocol reads its limit at a frame's first byte.
        """
        decoder = self.peer.stomp.decoder
        self._undigested += len(data)
        if decoder.version is None:
            if len(protocol.reader.buffer) > self.largest_message():
                self.peer.fail(decoder.too_large())
            protocol.max_fragment_size = self.largest_message()
            protocol.receive_data(data[:1])
            data = data[1:]
        protocol.max_fragment_size = self.hub.settings.max_frame_bytes * self.inflation + SLACK_BYTES
        protocol.receive_data(data)


def discard(protocol: ServerProtocol) -> None:
    """It will read no more. Its parser refers back to it, which would leave both to the collector."""
    protocol.parser.close()


def _open_protocol() -> ServerProtocol:
    return ServerProtocol(state=State.OPEN, max_size=None, logger=QUIET)
