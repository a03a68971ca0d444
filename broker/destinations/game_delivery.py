"""Delivers what the session service says, to the destinations that docs/protocol.md names."""

from collections.abc import Sequence
from time import monotonic
from typing import cast

import msgspec
from msgspec.structs import replace
from websockets.frames import CloseCode

from broker.destinations.handler import Connection
from broker.destinations.subscribers import Subscribers
from broker.metrics import Metrics
from broker.stomp.frames import Fault
from broker.stomp.messages import Message
from game.dto import GameErrorDto
from game.errors import OverLimit, Refusal
from game.sessions.requests import Caller, Request
from game.sessions.views import States

SESSION_TOPIC = "/topic/session/"
USER_ERRORS = "/user/queue/errors"
CREATED = "/topic/session-created"
JOINED = "/topic/session-joined"
ANSWER_TOPICS = {"create-session": CREATED} | dict.fromkeys(
    ["join-session", "quick-match", "resume-session"], JOINED
)

_JSON = b"content-type:application/json\n"


class Player(Caller):
    """A connection that has sent a command."""

    __slots__ = ("asked_at", "connection")

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection.id, connection.address.name, is_local=connection.address.is_local)
        self.identity = connection.verified_user
        self.connection = connection
        self.asked_at = 0.0


class GameDelivery:
    """The session service's way to the connections."""

    def __init__(self, subscribers: Subscribers, metrics: Metrics, *, error_prefix: bool) -> None:
        self._subscribers = subscribers
        self._metrics = metrics
        self._error_prefix = error_prefix

    def publish(
        self, session_id: str, errors: Sequence[GameErrorDto], states: States | None, cause: Request | None
    ) -> None:
        for error in errors:
            self._broadcast(self._encode(error), session_id)
        if states is None or (subscribers := self._subscribers.get(SESSION_TOPIC + session_id)) is None:
            return
        sender = cause and cause.request_id and cause.caller.id
        stem, endings, usual = (
            states.stem,
            states.by_connection,
            Message(_JSON, states.stem + states.for_watchers),
        )
        for subscription, connection in subscribers.items():
            if connection.id == sender:
                message = Message(_headers(cause), stem + endings.get(connection.id, states.for_watchers))
            elif (ending := endings.get(connection.id, states.for_watchers)) is not states.for_watchers:
                message = Message(_JSON, stem + ending)
            else:
                message = usual
            connection.deliver(subscription, message)

    def answer(self, request: Request, state: bytes) -> None:
        topic = ANSWER_TOPICS.get(request.verb) or f"{SESSION_TOPIC}{request.session_id}"
        _tell(request.caller, [topic], state, request)

    def refuse(self, request: Request, error: GameErrorDto, *, in_public: bool) -> None:
        body, player = self._encode(error), cast(Player, request.caller)
        if in_public and request.session_id:
            self._broadcast(body, request.session_id, but=player.connection)
        choices = [_errors_topic(request.session_id), USER_ERRORS, ANSWER_TOPICS.get(request.verb, "")]
        if request.session_id is None and request.verb not in ANSWER_TOPICS:
            choices += map(_errors_topic, player.seats)  # the body that names its session went unread
        if not _tell(player, choices, body, request) and not player.seats:
            code = error.error_type.lower().replace("_", "-")
            advice = f"Subscribe to {USER_ERRORS} to hear refusals and stay connected."
            player.connection.fail(Fault(code, f"{error.error_type}: {error.message} {advice}"))

    def conclude(self, request: Request, refusal: Refusal | None) -> None:
        player = cast(Player, request.caller)
        if refusal is None:
            self._metrics.count_success(monotonic() - player.asked_at)
        else:
            self._metrics.outcomes[refusal.error_type] += 1
            if isinstance(refusal, OverLimit):
                self._metrics.limits[refusal.limit] += 1
        player.connection.resume()

    def notify(self, caller: Caller, event: GameErrorDto) -> None:
        _tell(caller, [_errors_topic(event.session_id), USER_ERRORS], self._encode(event))

    def dismiss(self, caller: Caller, *, come_back: bool) -> None:
        ending = (
            (CloseCode.SERVICE_RESTART, "seat-dropped")
            if come_back
            else (CloseCode.NORMAL_CLOSURE, "game-over")
        )
        cast(Player, caller).connection.close_after_frame(*ending)

    def _broadcast(self, error: bytes, session_id: str, but: Connection | None = None) -> None:
        message = Message(_JSON, error)
        for subscription, connection in self._subscribers.get(_errors_topic(session_id), {}).items():
            if connection is not but:
                connection.deliver(subscription, message)

    def _encode(self, error: GameErrorDto) -> bytes:
        if self._error_prefix:
            error = replace(error, error_type=f"ERROR_{error.error_type}")
        return msgspec.json.encode(error)


def _errors_topic(session_id: str | None) -> str:
    return f"{SESSION_TOPIC}{session_id}/errors" if session_id else ""


def _headers(request: Request | None) -> bytes:
    return _JSON + f"request-id:{request.request_id}\n".encode() if request and request.request_id else _JSON


def _tell(caller: Caller, choices: list[str], body: bytes, request: Request | None = None) -> bool:
    """Send to one connection, on the first of these destinations that it subscribes to."""
    connection, message = cast(Player, caller).connection, Message(_headers(request), body)
    for destination in choices:
        subscriptions = [each for each in connection.subscriptions if each.destination == destination]
        for subscription in subscriptions:
            connection.deliver(subscription, message)
        if subscriptions:
            return True
    return False
