"""A history as JSON lines: a header, and then each entry.

Tools such as jq sort keys and round long numbers. So the seed and the document are written as text.
"""

from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from game.history.entries import Entry

FORMAT = 1


class HistoryHeader(Struct, rename="camel"):
    """The first line."""

    format: int
    session_id: str
    game: str


def header_of(entries: list[Entry]) -> HistoryHeader:
    session = msgspec.json.decode(next(each.document for each in reversed(entries) if each.document))
    return HistoryHeader(FORMAT, session["id"], session["game"])


def line_of(entry: Entry) -> bytes:
    as_text: dict[str, Any] = {"seed": str(entry.seed)} if entry.seed else {}
    if entry.document:
        as_text["document"] = bytes(entry.document).decode()
    return msgspec.json.encode(replace(entry, **as_text))


def read_export(text: str) -> tuple[HistoryHeader, list[Entry]]:
    try:
        first, *lines = msgspec.json.Decoder(dict[str, Any]).decode_lines(text) or [{}]
        header = msgspec.convert(first, HistoryHeader)
        if header.format > FORMAT:
            raise ValueError(f"This history has format {header.format}: upgrade Turtleship to read it.")
        entries = [_entry_of(**line) for line in lines]
    except msgspec.DecodeError as error:
        raise ValueError(f"This is not a whole history, as `admin history` writes one: {error}") from None
    if not (entries and entries[0].document):
        raise ValueError("This history lacks its first step.")
    return header, entries


def _entry_of(document: object = "", **fields: Any) -> Entry:
    entry = msgspec.convert(fields, Entry, strict=False)  # which reads the seed's digits
    return replace(entry, document=Raw(msgspec.convert(document, str))) if document else entry
