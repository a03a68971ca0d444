"""Makes up moves for any game: from its bot, from the choices in its view, or from its schemas."""

from collections.abc import Sequence
from math import ceil, floor
from random import Random
from typing import Any

import msgspec

from game.plugins.catalog import has_hook
from game.plugins.description import Json, form_schema
from game.rules.contract import Game
from game.wire.dto import GameStateDto

WORDS = ("a", "Hello there", "안녕 🙂", "7", "")


def random_move(game: Game[Any], view: GameStateDto, user_id: str, random: Random) -> tuple[str, Json]:
    """Mostly a move that takes the game forward, and sometimes any at all, to try the rules' checks."""
    offered = view.available_moves or {}
    if random.random() < 0.2:
        offered = {}
    elif has_hook(game, "bot_move") and random.random() < 0.6 and game.bot_pause(view, user_id) is not None:
        verb, body = game.bot_move(view, user_id, random)
        return verb, msgspec.to_builtins(body)
    verb = random.choice([*(offered or game.moves)] or ["get-state"])
    if verb not in game.moves:
        return verb, {}
    schema = form_schema(game.moves[verb].body)
    fields = schema.get("properties", {})
    for name, choices in offered.get(verb, {}).items():
        if name not in fields:
            raise AssertionError(f"The view offers choices for `{name}`, which is no field of `{verb}`.")
        field = fields[name]
        is_list = field.get("type") == "array"
        fields[name] = field | {"items": {"enum": choices}} if is_list else {"enum": choices}
    user_ids = [each.user_id for each in view.members] + [each.user_id for each in view.former_members]
    return verb, random_value(schema, random, user_ids)


def random_value(schema: Json, random: Random, user_ids: Sequence[str]) -> Any:
    """Its fit is not exact: a pattern is ignored, for one. The core refuses what does not fit."""
    if choices := schema.get("enum"):
        return random.choice(choices)
    if shapes := schema.get("anyOf"):
        return random_value(random.choice(shapes), random, user_ids)
    match schema.get("type"):
        case "object":
            return {
                name: random_value(field, random, user_ids)
                for name, field in schema.get("properties", {}).items()
                if name in schema.get("required", ()) or random.random() < 0.5
            }
        case "array":
            least = schema.get("minItems", 0)
            length = random.randint(least, min(least + 3, schema.get("maxItems", least + 3)))
            items = schema.get("prefixItems") or [schema.get("items", {})] * length
            return [random_value(item, random, user_ids) for item in items]
        case "integer" | "number":
            return _number(schema, random)
        case "boolean":
            return random.random() < 0.5
        case "string":
            return random.choice(user_ids if schema.get("format") == "user-id" else (*WORDS, *user_ids))
    return None


def _number(schema: Json, random: Random) -> float:
    """Small ones are the likeliest to be legal, and the ends of a range the likeliest to find a bug."""
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    span = random.choice((3, 10, 100))
    if low is None:
        low = -1 if high is None else min(-1, high - span)
    if high is None:
        high = low + span
    if schema["type"] == "number":
        between = random.uniform(low, high)
    else:
        between = random.randint(ceil(low), max(ceil(low), floor(high)))
    return float(random.choices((between, low, high), (8, 1, 1))[0])
