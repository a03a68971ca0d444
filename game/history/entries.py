"""A history has an entry for each stored step: in chunks in the store, and as JSON lines outside."""

import zlib
from collections.abc import Collection, Mapping
from typing import Any, get_args

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import astuple

from game.core.draft import decoder_of, encode
from game.core.model.inputs import Entrance, Input
from game.core.model.session import Session
from game.rules.contract import View

INPUTS: dict[str, Any] = {kind.__name__: kind for kind in (*get_args(Input), *Entrance.__subclasses__())}


def _as_builtin(value: object) -> object:
    """A view may have any mapping or iterable. An iterator can be read only once, so it does not count."""
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Collection) else None


_encode_sorted = msgspec.json.Encoder(order="deterministic", enc_hook=_as_builtin).encode


class Entry(Struct, rename="camel", omit_defaults=True, gc=False):
    """A step's input, with all else that it takes to repeat the step."""

    version: int  # afterwards
    at_ms: int
    state_checksum: int
    view_checksum: int  # 0 if the step made no new version
    user_id: str | None
    kind: str  # a command's verb, or a name in INPUTS
    input: dict[str, Any]  # the command's body, or the input's fields. A token is only its hash.
    seed: int = 0  # if the step drew random numbers
    # When they change: --game-seconds, --grace-seconds, and when the store last failed and the clock jumped.
    setting: tuple[float, float, int, int] | None = None
    outages: dict[str, int] = {}  # by broker; "" is the one that took the step before
    first_token: str = ""  # where an entrance gives a seat another token: the hash of its first
    failed: str = ""  # the game's method that did
    document: Raw = Raw()  # the session afterwards, in the entries from which a replay can start


class _StoredEntry(Entry, array_like=True):
    pass


def entries_in(array: bytes | Raw) -> list[Entry]:
    return [Entry(*astuple(each)) for each in decoder_of(list[_StoredEntry])(array)]


def state_checksum(session: Session) -> int:
    return zlib.crc32(session.state) & 0xFFFF


def view_checksum(session: Session, view: View) -> int:
    """Of what the game showed. A set's order differs between processes, so sets are sorted."""
    shown = astuple(view), session.result
    try:
        data = _encode_sorted(shown)
    except (TypeError, ValueError):
        data = _encode_slowly(shown, session)
    return zlib.crc32(data) % 0xFFFF + 1


def _encode_slowly(shown: object, session: Session) -> bytes:
    """For keys that are not text. With a set that cannot be sorted, the state's sorted bytes must do."""
    try:
        return encode(msgspec.to_builtins(shown, order="deterministic", str_keys=True, enc_hook=_as_builtin))
    except (TypeError, ValueError):
        return bytes(sorted(bytes(session.state)))
