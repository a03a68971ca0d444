"""Frames, each version's escaping, and the faults that end a connection."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

VERSIONS = ("1.0", "1.1", "1.2")

_ESCAPES = {
    "1.1": {"\\": "\\\\", "\n": "\\n", ":": "\\c"},
    "1.2": {"\\": "\\\\", "\n": "\\n", ":": "\\c", "\r": "\\r"},
}
# 1.0 has no escapes. A line break relayed from a later version still must not start a header.
_ESCAPE_TABLES = {version: str.maketrans(table) for version, table in _ESCAPES.items()} | {
    "1.0": str.maketrans({"\n": "\\n", "\r": "\\r"})
}
_ESCAPE_CODE = re.compile(r"\\.?", re.DOTALL)
_SPECIAL = re.compile(r"[\\\n\r:]")


class Frame(Struct, gc=False):
    """A frame, with its headers unescaped."""

    command: str
    headers: dict[str, str]
    body: bytes = b""


class Fault(Exception):
    """The client's mistake. It gets an ERROR frame, and then the connection closes."""

    def __init__(self, code: str, detail: str, *, limit: str | None = None) -> None:
        super().__init__(f"{detail} (limit: {limit})." if limit else detail)
        self.code = code
        self.limit = limit


def unescape(text: str, version: str) -> str:
    text = text.replace("\\\\", "\0")  # no header holds a NUL, so it can stand for a backslash
    for character, code in _ESCAPES[version].items():
        text = text.replace(code, character)
    if undefined := _ESCAPE_CODE.search(text):
        raise Fault("bad-escape", f"STOMP {version} has no escape {undefined[0]} for a header.")
    return text.replace("\0", "\\")


def encode_headers(headers: Mapping[str, str], version: str) -> bytes:
    pairs: Iterable[tuple[str, str]] = headers.items()
    if _SPECIAL.search("".join([*headers, *headers.values()])):
        table = _ESCAPE_TABLES[version]
        # Only 1.0 leaves a colon in a name, where it would end the name early.
        pairs = [(name.translate(table).replace(":", "\\c"), text.translate(table)) for name, text in pairs]
    return "".join([f"{name}:{value}\n" for name, value in pairs]).encode()


def encode(frame: Frame, version: str) -> bytes:
    head = encode_headers(frame.headers, version)
    return b"%b\n%bcontent-length:%d\n\n%b\0" % (frame.command.encode(), head, len(frame.body), frame.body)


def encode_receipt(receipt_id: str, version: str) -> bytes:
    escaped = receipt_id.translate(_ESCAPE_TABLES[version])
    return f"RECEIPT\nreceipt-id:{escaped}\ncontent-length:0\n\n\0".encode()
