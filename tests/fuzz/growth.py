"""Measures whether the parsers take time linear in their input, on the inputs that could make it worse."""

import time
from contextlib import suppress

from broker.settings import Settings
from broker.stomp.frames import Fault
from broker.transport.sockjs import SockJsReader
from game.core.bodies import read_fields
from game.wire.errors import Refusal
from tests.broker.stomp.samples import bytewise, decode

SMALL, LARGE = 32_000, 512_000
WORST_RATIO = 3  # of time per byte; quadratic time would give 16
FRESH_MEMORY_SECONDS = 5e-9  # a byte: a large input needs new pages, where a small one reuses old
ROOMY = {"max_headers": LARGE, "max_header_bytes": 2 * LARGE, "max_frame_bytes": 2 * LARGE}


def whole(data):
    decode([data], **ROOMY)


def byte_by_byte(data):
    decode(bytewise(data), **ROOMY)


def sockjs(data):
    with suppress(Fault):
        SockJsReader().read(data)


ANY_SIZE = Settings(max_command_bytes=0)


def command(data):
    with suppress(Refusal):
        read_fields(data, ANY_SIZE)


FRAMES = {  # a start, a part that repeats, an end
    "body": (b"SEND\n\n", b"x", b"\0"),
    "long header": (b"SEND\na:", b"x", b"\n\n\0"),
    "escapes": (b"SEND\na:", b"\\c", b"\n\n\0"),
    "carriage returns": (b"SEND\na:", b"\r", b"\n\n\0"),
    "many headers": (b"SEND\n", b"a:b\r\n", b"\n\0"),
    "heart-beats": (b"", b"\r\n", b""),
    "many frames": (b"", b"SEND\n\n\0", b""),
}
JSON = {
    "many strings": (b"[", b'"a",', b'""]'),
    "escaped quotes": (b'["' + b"{" * 20, b'\\"', b""),
    "quotes and brackets": (b"", b'"[]"[]', b""),
    "surrogates": (b'["', b"\\ud83d\\ude00", b'\\ud83d"]'),
    "nesting": (b"", b"[", b""),
    "digits": (b"[", b"9", b"]"),
}


def seconds_per_byte(parse, shape, size):
    start, part, end = shape
    data = start + part * (size // len(part)) + end
    times = []
    for _ in range(3):
        began = time.process_time()
        parse(data)
        times.append(time.process_time() - began)
    return min(times) / len(data)


def report():
    """Prints a line for each parser and input. Returns whether any grew faster than its input."""
    failed = False
    for parse, shapes in ((whole, FRAMES), (byte_by_byte, FRAMES), (sockjs, JSON), (command, JSON)):
        for name, shape in shapes.items():
            small, large = (seconds_per_byte(parse, shape, size) for size in (SMALL, LARGE))
            failed |= large > WORST_RATIO * small + FRESH_MEMORY_SECONDS
            print(f"{parse.__name__:13}{name:20}{large * 1e9:8.1f} ns a byte, {large / small:.2f}× as long")
    return failed
