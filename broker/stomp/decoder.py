"""Reads frames from a byte stream, however it is cut, looking at each byte a fixed number of times."""

import re

from broker.settings import Settings
from broker.stomp.frames import Fault, Frame, unescape

_PADDING = re.compile(rb"[\r\n\0]*")
_BLANK_LINE = re.compile(rb"\n\r?\n")


class Decoder:
    """The bytes that a connection has received, and how far they have been read."""

    __slots__ = (
        "_body_at", "_length", "_limits", "_line_at", "_lines", "_scanned", "buffer", "frame", "largest",
        "version",
    )  # fmt: skip

    def __init__(self, limits: Settings) -> None:
        self.buffer = bytearray()  # add what arrives to this
        self.version: str | None = None  # until CONNECT, which has a smaller limit and no escapes
        self.largest = limits.max_connect_bytes
        self.frame: Frame | None = None  # the one being read, once its headers are in
        self._limits = limits
        self._scanned = self._body_at = self._line_at = self._lines = 0
        self._length: int | None = None

    @property
    def held_bytes(self) -> int:
        return len(self.buffer) + (2 * self._body_at if self.frame else 0)  # its headers are parsed

    def use_version(self, version: str) -> None:
        self.version, self.largest = version, self._limits.max_frame_bytes

    def next_frame(self) -> Frame | None:
        """The next whole frame, or None until more data comes."""
        if not self.buffer:
            return None
        if not (frame := self.frame or self._read_head()) or (end := self._find_end()) is None:
            return None
        frame.body = bytes(self.buffer[self._body_at : end])
        del self.buffer[: end + 1]
        self.frame = None
        self._scanned = self._line_at = self._lines = 0
        return frame

    def too_large(self) -> Fault:
        limit = "max-frame-bytes" if self.version else "max-connect-bytes"
        return Fault("frame-too-large", f"A frame here may have {self.largest} bytes at most", limit=limit)

    def _read_head(self) -> Frame | None:
        buffer = self.buffer
        if buffer[0] in b"\r\n\0" and (padding := _PADDING.match(buffer)):
            del buffer[: padding.end()]  # heart-beats, or spare line ends and NULs between frames
        start = self._scanned and self._scanned - 2
        nul = buffer.find(0, start)
        if blank := _BLANK_LINE.search(buffer, start, len(buffer) if nul < 0 else nul):
            head_end, body_at = blank.span()
        elif nul >= 0:  # stomper's DISCONNECT has no blank line
            head_end = body_at = nul
        else:
            self._check_partial_head()
            return None
        self._body_at = self._scanned = body_at
        if body_at >= self.largest:
            raise self.too_large()
        self.frame = frame = self._parse_head(buffer[:head_end])
        declared = frame.headers.get("content-length")
        self._length = None if declared is None else self._read_length(declared.strip())
        return frame

    def _check_partial_head(self) -> None:
        """Refuse at once a head that can no longer come out within the limits."""
        buffer, start = self.buffer, self._scanned
        if lines := buffer.count(b"\n", start):
            self._lines += lines
            self._line_at = buffer.rindex(b"\n", start) + 1
        self._scanned = len(buffer) if len(buffer) > 1 else 0
        if not self._scanned:
            self._lines = 0
        if len(buffer) >= self.largest:
            raise self.too_large()
        self._check_sizes(self._lines - 1, len(buffer) - self._line_at - len(b"\r"))

    def _check_sizes(self, headers: int, longest_line: int) -> None:
        if headers > (most := self._limits.max_headers):
            raise Fault("too-many-headers", f"A frame may have {most} headers at most", limit="max-headers")
        if longest_line > (most := self._limits.max_header_bytes):
            detail = f"A header may have {most} bytes at most"
            raise Fault("header-too-large", detail, limit="max-header-bytes")

    def _parse_head(self, head: bytearray) -> Frame:
        try:
            text = head.decode()
        except UnicodeError:
            raise Fault("malformed-frame", "A frame's command and headers must be UTF-8.") from None
        if "\r" in text:
            text = text.replace("\r\n", "\n").removesuffix("\r")
        command, *lines = text.removesuffix("\n").split("\n")
        if len(lines) > self._limits.max_headers or len(head) > self._limits.max_header_bytes:
            self._check_sizes(len(lines), max(len(line.encode()) for line in (command, *lines)))
        version = self.version if "\\" in text and self.version != "1.0" else None
        headers: dict[str, str] = {}
        for line in lines:
            name, colon, value = line.partition(":")
            if not (name and colon):
                raise Fault("malformed-frame", f"A header is name:value, but one line reads {line[:40]!r}.")
            if version:
                name, value = unescape(name, version), unescape(value, version)
            if name not in headers:
                headers[name] = value
        return Frame(command, headers)

    def _read_length(self, digits: str) -> int:
        if not (digits.isascii() and digits.isdigit()):
            raise Fault("malformed-frame", "content-length must be a number of bytes.")
        if len(digits) > 20 or self._body_at + int(digits) >= self.largest:
            raise self.too_large()
        return int(digits)

    def _find_end(self) -> int | None:
        """Where the frame's NUL is."""
        buffer = self.buffer
        if self._length is not None:
            end = self._body_at + self._length
            if end >= len(buffer):
                return None
            if buffer[end]:
                raise Fault("malformed-frame", "No NUL follows the body: content-length counts bytes.")
            return end
        end = buffer.find(0, self._scanned)
        self._scanned = len(buffer)
        if (self._scanned if end < 0 else end) >= self.largest:
            raise self.too_large()
        return None if end < 0 else end
