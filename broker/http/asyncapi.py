"""The AsyncAPI 3 document, generated from the DTOs and the installed games."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from broker.destinations.games.delivery import (
    ANSWER_TOPICS,
    CREATED,
    HISTORY,
    JOINED,
    SESSION_LIST,
    USER_ERRORS,
)
from broker.destinations.games.handler import APP
from broker.destinations.tokens import REFRESH_TOKEN, TokenRenewal
from broker.http.public_address import PublicAddress
from broker.http.schemas import Json, Schemas, type_name
from game.core.verbs import GET_CHAT, REMATCH, verbs_of
from game.plugins.catalog import Catalog
from game.plugins.description import has_schema
from game.service.archive import GET_HISTORY, GetHistory
from game.service.room.entrance_bodies import DEFAULT_GAME, ENTRANCES, CreateSession
from game.wire.dto import (
    ChatHistoryDto,
    ChatLineDto,
    GameErrorDto,
    GameEventDto,
    GameStateDto,
    HistoryDto,
    HistoryStepDto,
    Result,
    SessionListDto,
)
from game.wire.errors import ErrorType

_SESSION = "{sessionId}"
_SEAT = {
    "userId": {
        "type": ["string", "integer"],
        "description": "The seat; required where the connection holds several.",
    }
}
_HEADERS = {
    "title": "Headers",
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
    "user-history": (HISTORY, HistoryDto),
}
_ANSWERS = {REMATCH: JOINED, GET_CHAT: _PUBLISHED["session-events"][0], GET_HISTORY: HISTORY}
_REPLIES = {address: {"channel": {"$ref": f"#/channels/{name}"}} for name, (address, _) in _PUBLISHED.items()}


def describe(games: Catalog) -> Json:
    """All but the server, whose address depends on the request."""
    schemas = _schemas_for(games)
    channels: Json = {}
    operations: Json = {}
    for name, address, payloads, answer in _destinations(schemas, games):
        channels[name] = _channel(address, payloads)
        action = "send" if name in _PUBLISHED else "receive"
        operations[name] = {"action": action, "channel": {"$ref": f"#/channels/{name}"}}
        if answer:
            operations[name]["reply"] = _REPLIES[answer]
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Turtleship",
            "version": version("turtleship"),
            "description": "Small multiplayer games.",
        },
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
        "components": {"schemas": schemas.by_name},
    }


def with_server(document: Json, address: PublicAddress) -> Json:
    protocol = "stomps" if address.is_secure else "stomp"
    server = {"host": address.host, "pathname": f"{address.prefix}/ws", "protocol": protocol}
    return document | {"servers": {"broker": server}}


def _destinations(schemas: Schemas, games: Catalog) -> Iterator[tuple[str, str, list[Json], str | None]]:
    """For each: its name, its address, its messages' schemas, and where it is answered."""
    varied = {GameStateDto: _states(schemas, games), GameEventDto: [_events(schemas)]}
    for name, (address, dto) in _PUBLISHED.items():
        yield name, address, varied.get(dto) or [schemas.reference(dto)], None
    yield "refresh-token", REFRESH_TOKEN, [schemas.reference(TokenRenewal)], None
    for verb, body in ENTRANCES.items():
        payloads = _creations(schemas, games) if body is CreateSession else [schemas.reference(body)]
        yield verb, APP + verb, payloads, ANSWER_TOPICS[verb]
    for verb, payloads in _commands(schemas, games).items():
        yield f"session.{verb}", f"{APP}session/{_SESSION}/{verb}", payloads, _ANSWERS.get(verb)


def _channel(address: str, payloads: list[Json]) -> Json:
    named = {each["$ref"].rpartition("/")[2]: each for each in payloads}
    messages = {name: {"name": name, "headers": _HEADERS, "payload": each} for name, each in named.items()}
    channel: Json = {"address": address, "messages": messages}
    if _SESSION in address:
        channel["parameters"] = {"sessionId": {"description": "From the created or joined state."}}
    return channel


def _schemas_for(games: Catalog) -> Schemas:
    kinds = [*(dto for _, dto in _PUBLISHED.values()), *ENTRANCES.values(), GetHistory, TokenRenewal]
    kinds += ChatLineDto, ChatHistoryDto, ErrorType, HistoryStepDto, Result
    for game in games.values():
        kinds += filter(has_schema, [game.board_type, game.options_type, *verbs_of(game).values()])
    schemas = Schemas(kinds)
    schemas.definition(GameErrorDto)["properties"]["errorType"] = {
        "description": "A later release may add codes, and --error-prefix starts each with ERROR_.",
        "anyOf": [schemas.reference(ErrorType), {"type": "string"}],
    }
    # These have defaults in Python, but the broker always sends them.
    schemas.definition(GameStateDto)["required"] += ["roomOptions"]
    schemas.definition(Result)["required"] += ["winnerIds", "loserIds"]
    for dto in GameStateDto, GameErrorDto, HistoryStepDto:  # they leave a field out, and never send its null
        for field in schemas.definition(dto)["properties"].values():
            if field.pop("default", "") is None:
                field["anyOf"].remove({"type": "null"})
    return schemas


def _states(schemas: Schemas, games: Catalog) -> list[Json]:
    return [
        schemas.variant(
            type_name(name, "state"),
            GameStateDto,
            {"game": _just(name), "board": schemas.reference(game.board_type)},
        )
        for name, game in games.items()
    ]


def _events(schemas: Schemas) -> Json:
    fields = {"name": _just("chat-history"), "data": schemas.reference(ChatHistoryDto)}
    answer = schemas.variant("ChatHistoryEvent", GameEventDto, fields)
    kinds = [schemas.reference(ChatLineDto), answer, schemas.reference(GameEventDto)]
    return schemas.add("SessionEvent", {"anyOf": kinds})


def _creations(schemas: Schemas, games: Catalog) -> list[Json]:
    return [
        schemas.variant(
            type_name("create", name, "session"),
            CreateSession,
            {"game": _just(name), "options": schemas.reference(game.options_type)},
            required=[] if name == DEFAULT_GAME else ["game"],
        )
        for name, game in games.items()
    ]


def _commands(schemas: Schemas, games: Catalog) -> dict[str, list[Json]]:
    """By verb. Two games may give one verb different bodies."""
    bodies: dict[str, dict[Any, str]] = {}
    for name, game in games.items():
        for verb, body in ({GET_HISTORY: GetHistory} | verbs_of(game)).items():
            bodies.setdefault(verb, {}).setdefault(body, name)
    return {
        verb: [
            schemas.variant(type_name(name if len(owners) > 1 else "", verb, "command"), body, _SEAT)
            for body, name in owners.items()
        ]
        for verb, owners in bodies.items()
    }


def _just(name: str) -> Json:
    return {"type": "string", "const": name, "title": type_name(name, "name")}
