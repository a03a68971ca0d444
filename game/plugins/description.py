"""Describes the installed games as JSON, so that a client can offer one that it does not know."""

import zlib
from collections.abc import Iterator, Mapping
from enum import EnumMeta
from functools import cache
from typing import Any, Literal, get_args, get_origin

import msgspec
from msgspec import Struct

from game.plugins.catalog import Catalog, has_hook
from game.rules.contract import Game

Json = dict[str, Any]

# The keywords whose values hold schemas. The others, such as `default`, hold data.
_ONE_OR_MANY = ("items", "additionalProperties", "propertyNames", "anyOf", "prefixItems")


def describe_games(games: Catalog) -> Json:
    """The document at /games.json."""
    return {"games": [_describe(name, game) for name, game in games.items()]}


@cache
def has_schema(kind: Any) -> bool:
    """Whether msgspec can describe a type. One that it cannot is left open, and costs nothing else."""
    try:
        msgspec.json.schema(kind)
    except (TypeError, ValueError, NameError):
        return False
    return True


def form_schema(kind: type[Struct]) -> Json:
    """The JSON Schema of options or of a move's body, with no references. Choices keep their order."""
    if not has_schema(kind):
        return {"type": "object", "properties": {}, "required": []}
    (schema,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")
    orders = {frozenset(choices): choices for choices in _choices_in(kind)}
    inlined: Json = _inline(schema, definitions, orders)
    return inlined


def _describe(name: str, game: Game[Any]) -> Json:
    return {
        "name": name,
        "title": _by_language(game.title) or {"en": name.replace("-", " ").capitalize()},
        "summary": _by_language(game.summary),
        "minPlayers": game.min_players,
        "maxPlayers": game.max_players,
        "bots": has_hook(game, "bot_move"),
        "startsByItself": game.starts_by_itself,
        "lateJoin": has_hook(game, "join"),
        "options": form_schema(game.options_type),
        "moves": {verb: form_schema(move.body) for verb, move in game.moves.items()},
        "presidentOnly": [verb for verb, move in game.moves.items() if move.president_only],
        "words": {language: dict(words) for language, words in game.words.items()},
        "screen": _screen(name, game),
    }


def _by_language(text: str | Mapping[str, str]) -> dict[str, str]:
    if isinstance(text, str):
        return {"en": text} if text else {}
    return dict(text)


def _screen(name: str, game: Game[Any]) -> Json | None:
    if game.screen is None:
        return None
    style = f"games/{name}/screen.css" if (game.screen / "screen.css").is_file() else None
    files = sorted(file for file in game.screen.rglob("*") if file.is_file())
    checksum = zlib.crc32(b"".join(file.read_bytes() for file in files))  # an open page follows an edit
    return {"module": f"games/{name}/screen.js", "style": style, "checksum": checksum}


def _choices_in(kind: Any, outer: tuple[Any, ...] = ()) -> Iterator[list[Any]]:
    """The values of each Literal and Enum within a type, as they were written. msgspec sorts them."""
    if get_origin(kind) is Literal:
        yield list(get_args(kind))
    elif isinstance(kind, EnumMeta):
        yield [member.value for member in kind.__members__.values()]  # type: ignore[var-annotated]
    elif kind not in outer:
        is_struct = isinstance(kind, type(Struct))
        for inner in [field.type for field in msgspec.structs.fields(kind)] if is_struct else get_args(kind):
            yield from _choices_in(inner, (*outer, kind))


def _inline(schema: Any, definitions: Json, orders: Mapping[frozenset[Any], list[Any]]) -> Any:
    if isinstance(schema, list):
        return [_inline(each, definitions, orders) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if name := schema.get("$ref"):
        # A type that contains itself is left open there. A class's name and docstring are not for players.
        definition = _without(definitions.get(name, {}), "title", "description")
        schema, definitions = definition | _without(schema, "$ref"), _without(definitions, name)
    schema = _without(schema, "discriminator")  # it holds references
    for keyword in schema.keys() & _ONE_OR_MANY:
        schema[keyword] = _inline(schema[keyword], definitions, orders)
    if fields := schema.get("properties"):
        schema["properties"] = {key: _inline(each, definitions, orders) for key, each in fields.items()}
    if choices := schema.get("enum"):
        schema["enum"] = orders.get(frozenset(choices), choices)
    return schema


def _without(schema: Json, *keys: str) -> Json:
    return {key: value for key, value in schema.items() if key not in keys}
