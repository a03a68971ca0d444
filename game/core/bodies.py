"""Decodes a command's body, forgiving how people type it and naming what is wrong."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, inspect

from game.core.model.inputs import Policy
from game.wire.errors import ErrorType, OverLimit, invalid_request
from game.wire.text import clean_text

Fields = dict[str, Any]
Body = TypeVar("Body", bound=Struct)

# An unclosed string matches too, so that no byte is scanned twice.
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_decode_json = msgspec.json.Decoder().decode


def read_fields(body: bytes, policy: Policy) -> Fields:
    """The JSON object in a body."""
    max_bytes, max_depth = policy.max_command_bytes, policy.max_command_depth
    if len(body) > max_bytes > 0:
        raise OverLimit(ErrorType.INVALID_REQUEST, "max-command-bytes", f"The body is over {max_bytes} bytes")
    if body.count(b"{") + body.count(b"[") > max_depth > 0:
        _require_shallow(body, max_depth)
    try:
        fields = _decode_json(body.decode().removeprefix("\ufeff").strip() or "{}")
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise invalid_request(f"The body is not JSON in UTF-8 with no lone surrogate: {error}.") from None
    if not isinstance(fields, dict):
        raise invalid_request("The body must be a JSON object.")
    return fields


def convert(fields: Fields, body_type: type[Body]) -> Body:
    """Check fields against a Struct. Clean JSON takes the first, quick, try."""
    try:
        return msgspec.convert(fields, body_type)
    except msgspec.ValidationError:
        pass
    try:
        return msgspec.convert(_as_meant(fields, _shape(body_type), "$"), body_type)
    except msgspec.ValidationError as error:
        raise invalid_request(f"{error}.") from None


def convert_field(name: str, value: object, kind: Any) -> Any:
    """Check one field, whose type the rest of its body decides."""
    return getattr(convert({name: value}, _body_with(name, kind)), name)


def user_id_of(value: object, field: str = "userId") -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise invalid_request(f"`{field}` must be a string or an integer.")
    return clean_text(str(value), field, 128)


def _require_shallow(body: bytes, max_depth: int) -> None:
    depth = 0
    for token in _STRING_OR_BRACKET.findall(body):
        depth += (token in b"[{") - (token in b"]}")
        if depth > max_depth:
            raise OverLimit(
                ErrorType.INVALID_REQUEST, "max-command-depth", f"The body is nested over {max_depth} deep"
            )


@cache
def _body_with(name: str, kind: Any) -> type[Struct]:
    return msgspec.defstruct("Body", [(name, kind)])


@cache
def _shape(body_type: type) -> inspect.Type:
    return inspect.type_info(body_type)


def _as_meant(value: Any, shape: inspect.Type, path: str) -> Any:
    """Read null as "left out", 3.0 as 3, and a choice in any letter case."""
    match shape, value:
        case inspect.Metadata(type=inner), _:
            return _as_meant(value, inner, path)
        case inspect.UnionType(types=options), _:
            for option in options:
                value = _as_meant(value, option, path)
        case inspect.StructType(fields=known), dict():
            names = [field.encode_name for field in known]
            if shape.forbid_unknown_fields and (unknown := value.keys() - names):
                raise invalid_request(
                    f"`{path}` has no key {min(unknown)[:64]!r}. It has: {', '.join(names)}."
                )
            return {
                name: _as_meant(value[name], field.type, f"{path}.{name}")
                for field in known
                if (name := field.encode_name) in value and (field.required or value[name] is not None)
            }
        case inspect.IntType(), float() if value.is_integer():
            return int(value)
        case inspect.LiteralType(values=choices), str():
            return _choice(value, choices, path)
        case inspect.EnumType(cls=enum), str() if issubclass(enum, Enum):
            return _choice(value, [member.value for member in enum], path)
    return value


def _choice(word: str, choices: Iterable[Any], path: str) -> str:
    words = {choice.casefold(): choice for choice in choices if isinstance(choice, str)}
    wanted = word.strip().casefold()
    if words and wanted not in words:
        raise invalid_request(f"Expected one of {', '.join(words.values())} - at `{path}`.")
    return words.get(wanted, word)
