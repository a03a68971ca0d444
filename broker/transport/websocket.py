"""STOMP over WebSocket.

A short message that arrives whole is only unmasked. All else (long, cut or fragmented messages, pings,
closes and mistakes) goes to the sans-I/O protocol of websockets, which is kept only until it has caught up.
"""

import logging
import struct
from typing import Any, ClassVar, cast

from websockets.exceptions import PayloadTooBig
from websockets.frames import DATA_OPCODES, Close, Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.protocol import State
from websockets.server import ServerProtocol

from broker.transport.base import Transport
from broker.transport.writing import Framing

TEXT, BINARY, PONG = 0x81, 0x82, 0x8A  # first bytes: the opcode, with FIN set
PING = b"\x89\x00"
MASKED = 0x80
MASK_BYTES = 4
SLACK_BYTES = 1_024  # for line ends around a frame of the largest size

# websockets would log to the host program's handlers what the broker has logged already.
QUIET = logging.Logger("turtleship.websockets", logging.CRITICAL)


def _header(size: int, is_text: bool) -> bytes:
    first = TEXT if is_text else BINARY
    if size < 126:
        return struct.pack("!BB", first, size)
    return struct.pack("!BBH", first, 126, size) if size < 65_536 else struct.pack("!BBQ", first, 127, size)


class WebSocketTransport(Transport):
    """STOMP frames in WebSocket messages."""

    __slots__ = ("_closing_frame", "_protocol", "_unparsed_bytes")

    name = "websocket"
    can_ping = True
    framing = Framing(_header)
    inflation: ClassVar[int] = 1  # how many times longer its framing can make a STOMP frame

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._protocol: ServerProtocol | None = None
        self._unparsed_bytes = 0  # what the protocol has been given, and has made no frame of yet
        self._closing_frame = b""

    def read_fragment(self, data: bytes, is_last: bool) -> bytes:
        """STOMP is a byte stream, so a message's bounds and type mean nothing.

        Text is not checked to be UTF-8: stomp.py sends binary bodies in text messages.
        """
        return data

    def largest_message(self) -> int:
        return self._decoder.largest * self.inflation + SLACK_BYTES

    def unwrap(self, data: bytes) -> bytes:
        if self._protocol or not (message := _split_message(data)):
            return self._parse(data)
        payload, rest = message
        if payload and not rest:
            return self.read_fragment(payload, True)
        found, empty_frames = b"", 0
        while message:
            payload, data = message
            empty_frames += not payload
            found += self.read_fragment(payload, True)
            message = _split_message(data) if data else None
        if data:  # the next slice may complete it
            self._unread = data + self._unread
        if empty_frames:
            self._receiver.count_frames(empty_frames)
        return found

    def partial_message_bytes(self) -> int:
        return self._unparsed_bytes

    def ping(self) -> None:
        self.write(PING)

    def closing_bytes(self, code: int, reason: str) -> bytes:
        if self._protocol:
            discard(self._protocol)
            self._protocol, self._unparsed_bytes = None, 0
        frame = Frame(Opcode.CLOSE, Close(code, reason).serialize())
        return self._closing_frame or frame.serialize(mask=False)

    def _parse(self, data: bytes) -> bytes:
        protocol = self._protocol = self._protocol or _open_protocol()
        if protocol.state is not State.OPEN:
            return b""
        self._feed(protocol, data)
        found, empty_frames = b"", 0
        for frame in cast(list[Frame], protocol.events_received()):
            self._unparsed_bytes -= len(self.framing[len(frame.data)]) + MASK_BYTES + len(frame.data)
            empty_frames += not (frame.opcode in DATA_OPCODES and frame.data)
            if frame.opcode in DATA_OPCODES:
                found += self.read_fragment(cast(bytes, frame.data), frame.fin)
        output = b"".join(protocol.data_to_send())
        if isinstance(protocol.parser_exc, PayloadTooBig):
            self.end_input(self._decoder.too_large())
        elif protocol.state is not State.OPEN:
            self._closing_frame = output
            self.end_input("close-frame")
        elif output:
            self.write(output)
        if empty_frames and protocol.state is State.OPEN:
            self._receiver.count_frames(empty_frames)
        if protocol.state is State.OPEN and not self._unparsed_bytes and protocol.current_size is None:
            discard(protocol)
            self._protocol = None
        return found

    def _feed(self, protocol: ServerProtocol, data: bytes) -> None:
        """Before CONNECT, hold the frame that starts here to the smaller limit, but not one behind it.

        The protocol reads its limit at a frame's first byte.
        """
        self._unparsed_bytes += len(data)
        if self._decoder.version is None:
            if len(protocol.reader.buffer) > self.largest_message():
                self._receiver.fail(self._decoder.too_large())
                return
            protocol.max_fragment_size = self.largest_message()
            protocol.receive_data(data[:1])
            data = data[1:]
        protocol.max_fragment_size = self._pool.settings.max_frame_bytes * self.inflation + SLACK_BYTES
        protocol.receive_data(data)


def discard(protocol: ServerProtocol) -> None:
    """It will read no more. Its parser refers back to it, which would leave both to the collector."""
    protocol.parser.close()


def _open_protocol() -> ServerProtocol:
    return ServerProtocol(state=State.OPEN, max_size=None, logger=QUIET)


def _split_message(data: bytes) -> tuple[bytes, bytes] | None:
    """The payload and the rest, if the data starts with a whole short message, or a pong to `PING`."""
    if len(data) < 6:  # a header has two bytes, two more if they give the size as 126, and four of mask
        return None
    first, size, start = data[0], data[1] ^ MASKED, 6
    if size > 126 or not (first == TEXT or first == BINARY or (first == PONG and not size)):  # noqa: SIM109
        return None
    if size == 126:
        size, start = data[2] << 8 | data[3], 8
    end = start + size
    if end > len(data):
        return None
    return apply_mask(data[start:end], data[start - MASK_BYTES : start]), data[end:]
