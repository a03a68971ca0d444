"""The WebSocket frames that are too common, and too simple, to be worth a parser."""

import struct
from functools import lru_cache

from websockets.frames import apply_mask  # type: ignore[attr-defined]

TEXT, BINARY, PONG = 0x81, 0x82, 0x8A  # first bytes: the opcode, with FIN set
PING = b"\x89\x00"
MASKED = 0x80
MASK_BYTES = 4


@lru_cache(maxsize=4096)
def message_header(size: int, is_text: bool) -> bytes:
    first = TEXT if is_text else BINARY
    if size < 126:
        return struct.pack("!BB", first, size)
    return struct.pack("!BBH", first, 126, size) if size < 65_536 else struct.pack("!BBQ", first, 127, size)


def split_message(data: bytes) -> tuple[bytes, bytes] | None:
    """The payload and the rest, if the data starts with a whole short message, or a pong to `PING`."""
    if len(data) < 2 + MASK_BYTES:
        return None
    first, size, start = data[0], data[1] ^ MASKED, 2 + MASK_BYTES
    if size > 126 or not (first in (TEXT, BINARY) or (first == PONG and not size)):
        return None
    if size == 126:
        size, start = data[2] << 8 | data[3], 4 + MASK_BYTES
    end = start + size
    if end > len(data):
        return None
    return apply_mask(data[start:end], data[start - MASK_BYTES : start]), data[end:]


def size_on_the_wire(payload_size: int) -> int:
    """Of a client's frame whose length is written as briefly as it can be."""
    return payload_size + MASK_BYTES + len(message_header(payload_size, True))
