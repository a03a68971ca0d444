"""STOMP 1.1 frames. stomper writes and reads the head; it knows nothing of escapes or binary bodies."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import stomper

Headers = Mapping[str, str]

_ESCAPES = {"\\": r"\\", "\n": r"\n", ":": r"\c"}
_ESCAPE = str.maketrans(_ESCAPES)
_UNESCAPES = {escaped: plain for plain, escaped in _ESCAPES.items()}
_ESCAPED = re.compile(r"\\[\\nc]")
_UNCARRIED = re.compile(r"[\r\0]")


class ServerFrame(NamedTuple):
    """A frame that the broker sent."""

    command: str
    headers: dict[str, str]
    body: bytes


def pack(command: str, headers: Headers, body: str | bytes = b"") -> bytes:
    body = body.encode() if isinstance(body, str) else body
    for name, value in headers.items():
        if _UNCARRIED.search(name + value):
            raise ValueError(f"the header {name!r} holds a carriage return or a NUL, which cannot be sent")
    frame = stomper.Frame()
    frame.cmd, frame.headers = command, dict(headers)
    if command != "CONNECT":  # which is never escaped
        frame.headers = {name.translate(_ESCAPE): value.translate(_ESCAPE) for name, value in headers.items()}
    if command == "SEND":
        frame.headers["content-length"] = len(body)
    head: str = frame.pack().removesuffix("\0\n")
    return head.encode() + body + b"\0"


def unpack(data: bytes) -> ServerFrame:
    """The broker puts exactly one frame in each WebSocket message."""
    head, _, rest = data.partition(b"\n\n")
    frame = stomper.unpack_frame(head.decode(errors="replace"))
    headers = frame["headers"]
    if b"\\" in head:
        headers = {_unescape(name): _unescape(value) for name, value in headers.items()}
    return ServerFrame(frame["cmd"], headers, rest.rpartition(b"\0")[0])


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda escape: _UNESCAPES[escape[0]], text)
