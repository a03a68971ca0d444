"""The AsyncAPI 3 document, generated from the DTOs and the installed games."""

from importlib.metadata import version
from typing import Any

import msgspec

from broker.destinations.games.delivery import ANSWER_TOPICS, CREATED, JOINED, SESSION_LIST, USER_ERRORS
from broker.destinations.games.handler import APP
from broker.http.public_address import PublicAddress
from game.core.verbs import REMATCH, verbs_of
from game.plugins.catalog import Catalog
from game.plugins.description import has_schema
from game.service.entrance_bodies import ENTRANCES
from game.wire.dto import GameErrorDto, GameEventDto, GameStateDto, SessionListDto
from game.wire.errors import ErrorType

Json = dict[str, Any]

_SESSION = "{sessionId}"
_USER_ID = {
    "type": ["string", "integer"],
    "description": "The seat; required where the connection holds several.",
}
_HEADERS = {
    "type": "object",
    "properties": {"request-id": {"type": "string", "pattern": "^[A-Za-z0-9_-]{1,64}$"}},
}
_PUBLISHED = {
    "session-created": (CREATED, GameStateDto),
    "session-joined": (JOINED, GameStateDto),
    "session": (f"/topic/session/{_SESSION}", GameStateDto),
    "session-errors": (f"/topic/session/{_SESSION}/errors", GameErrorDto),
    "session-events": (f"/topic/session/{_SESSION}/events", GameEventDto),
    "user-errors": (USER_ERRORS, GameErrorDto),
    "user-sessions": (SESSION_LIST, SessionListDto),
}
_REPLIES = {address: {"channel": {"$ref": f"#/channels/{name}"}} for name, (address, _) in _PUBLISHED.items()}


def describe(games: Catalog) -> Json:
    """All but the server, whose address depends on the request."""
    document = _Document(games)
    for name, (address, dto) in _PUBLISHED.items():
        document.add(name, address, "send", {dto.__name__: document.schema_of(dto)})
    for verb, body in ENTRANCES.items():
        operation = document.add(verb, APP + verb, "receive", {verb: document.schema_of(body)})
        operation["reply"] = _REPLIES[ANSWER_TOPICS[verb]]
    bodies: dict[str, dict[Any, str]] = {}
    for name, game in games.items():
        for verb, body in verbs_of(game).items():
            bodies.setdefault(verb, {}).setdefault(body, name)
    for verb, owners in bodies.items():
        payloads = {
            verb if len(owners) == 1 else f"{verb}.{name}": {
                "allOf": [document.schema_of(body), {"properties": {"userId": _USER_ID}}]
            }
            for body, name in owners.items()
        }
        operation = document.add(f"session.{verb}", f"{APP}session/{_SESSION}/{verb}", "receive", payloads)
        if verb == REMATCH:
            operation["reply"] = _REPLIES[JOINED]
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Turtleship",
            "version": version("turtleship"),
            "description": "Small multiplayer games.",
        },
        "defaultContentType": "application/json",
        "channels": document.channels,
        "operations": document.operations,
        "components": {"schemas": document.schemas},
    }


def with_server(document: Json, address: PublicAddress) -> Json:
    protocol = "stomps" if address.is_secure else "stomp"
    server = {"host": address.host, "pathname": f"{address.prefix}/ws", "protocol": protocol}
    return document | {"servers": {"broker": server}}


class _Document:
    """The channels, operations and schemas gathered so far."""

    def __init__(self, games: Catalog) -> None:
        self.channels: Json = {}
        self.operations: Json = {}
        types = [*(dto for _, dto in _PUBLISHED.values()), *ENTRANCES.values()]
        for game in games.values():
            types += filter(has_schema, [game.board_type, game.options_type, *verbs_of(game).values()])
        references, schemas = msgspec.json.schema_components(
            types, ref_template="#/components/schemas/{name}"
        )
        self._references = dict(zip(types, _as_draft_7(list(references)), strict=True))
        self.schemas: Json = _as_draft_7(schemas)
        self._property(GameErrorDto, "errorType")["examples"] = list(ErrorType)
        self._by_game(GameStateDto, "board", {name: game.board_type for name, game in games.items()})
        create = ENTRANCES["create-session"]
        self._by_game(create, "options", {name: game.options_type for name, game in games.items()})

    def schema_of(self, kind: Any) -> Json:
        return dict(self._references[kind]) if has_schema(kind) else {}

    def add(self, name: str, address: str, action: str, payloads: dict[str, Json]) -> Json:
        messages = {
            key: {"name": key, "headers": _HEADERS, "payload": payload} for key, payload in payloads.items()
        }
        self.channels[name] = {"address": address, "messages": messages}
        if _SESSION in address:
            self.channels[name]["parameters"] = {
                "sessionId": {"description": "From the created or joined state."}
            }
        operation: Json = {"action": action, "channel": {"$ref": f"#/channels/{name}"}}
        self.operations[name] = operation
        return operation

    def _definition(self, kind: Any) -> Any:
        return self.schemas[self._references[kind]["$ref"].rpartition("/")[2]]

    def _property(self, kind: Any, name: str) -> Any:
        return self._definition(kind)["properties"][name]

    def _by_game(self, kind: Any, field: str, types: dict[str, Any]) -> None:
        """Say that a field's type depends on `game`."""
        default = self._property(kind, "game").get("default")
        self._property(kind, "game")["examples"] = list(types)
        self._definition(kind)["allOf"] = [
            {
                "if": {
                    "properties": {"game": {"const": name}},
                    "required": [] if name == default else ["game"],
                },
                "then": {"properties": {field: self.schema_of(each)}},
            }
            for name, each in types.items()
        ]


def _as_draft_7(schema: Any) -> Any:
    """AsyncAPI's schemas are JSON Schema draft 7, which spells a tuple's items differently."""
    if isinstance(schema, list):
        return [_as_draft_7(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _as_draft_7(value) for key, value in schema.items()}
    if "prefixItems" in schema:
        schema["items"] = schema.pop("prefixItems")
    return schema
