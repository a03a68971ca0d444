"""Byte streams as real clients write them, and the frames that they mean."""

from functools import cache

from broker.settings import Settings
from broker.stomp.decoder import Decoder
from broker.stomp.frames import Fault, Frame

_settings = cache(Settings)  # checking them costs more than the decoding

ACCEPTED = {
    "plain": (b"SEND\na:b\n\nhi\0", Frame("SEND", {"a": "b"}, b"hi")),
    "crlf": (b"SEND\r\na:b\r\n\r\nhi\r\n\0", Frame("SEND", {"a": "b"}, b"hi\r\n")),
    "mixed line ends": (b"SEND\r\na:b\nc:d\r\n\nhi\0", Frame("SEND", {"a": "b", "c": "d"}, b"hi")),
    "padded": (b"\n\r\n\nSEND\n\n\0\n\r\n", Frame("SEND", {})),
    "spare nuls": (b"\0\n\0SEND\n\n\0\0\n\0", Frame("SEND", {})),
    "no blank line": (b"DISCONNECT\nreceipt:1\n\0\n", Frame("DISCONNECT", {"receipt": "1"})),
    "command alone": (b"DISCONNECT\0", Frame("DISCONNECT", {})),
    "first header wins": (b"SEND\na:1\na:2\n\n\0", Frame("SEND", {"a": "1"})),
    "spaces are kept": (b"SEND\na: b \n\n\0", Frame("SEND", {"a": " b "})),
    "empty value": (b"SEND\na:\n\n\0", Frame("SEND", {"a": ""})),
    "raw colon": (b"SEND\na:b:c\n\n\0", Frame("SEND", {"a": "b:c"})),
    "escapes": (b"SEND\na\\c:\\n\\r\\c\\\\n\n\n\0", Frame("SEND", {"a:": "\n\r:\\n"})),
    "utf-8": ("SEND\n이름:순신\n\n₩\0".encode(), Frame("SEND", {"이름": "순신"}, "₩".encode())),
    "counted nul": (b"SEND\ncontent-length:3\n\na\0b\0", Frame("SEND", {"content-length": "3"}, b"a\0b")),
    "blank lines in a body": (b"SEND\n\n\n\na\n\n\0", Frame("SEND", {}, b"\n\na\n\n")),
}

REFUSED = {
    "no colon": (b"SEND\nheader\n\n\0", "malformed-frame"),
    "no name": (b"SEND\n:value\n\n\0", "malformed-frame"),
    "not utf-8": (b"SEND\na:\xff\n\n\0", "malformed-frame"),
    "negative length": (b"SEND\ncontent-length:-1\n\n\0", "malformed-frame"),
    "length in other digits": ("SEND\ncontent-length:٣\n\nabc\0".encode(), "malformed-frame"),
    "length in characters": ("SEND\ncontent-length:4\n\n₩500\0".encode(), "malformed-frame"),
    "endless length": (b"SEND\ncontent-length:" + b"9" * 5000 + b"\n\n", "frame-too-large"),
    "undefined escape": (b"SEND\na:\\t\n\n\0", "bad-escape"),
    "half an escape": (b"SEND\na:b\\\n\n\0", "bad-escape"),
}


def decode(pieces, version="1.2", **limits):
    """The frames in a stream that arrives in these pieces, and then the code of its fault, if any."""
    decoder, found = Decoder(_settings(**limits)), []
    if version:
        decoder.use_version(version)
    try:
        for piece in pieces:
            decoder.buffer += piece
            found += iter(decoder.next_frame, None)
    except Fault as fault:
        found.append(fault.code)
    return found


def bytewise(data):
    return [data[at : at + 1] for at in range(len(data))]
