"""Delivers what the session service says, to the destinations that the contract names."""

from collections.abc import Sequence
from time import monotonic
from typing import cast

import msgspec
from msgspec.structs import replace
from websockets.frames import CloseCode

from broker.metrics import Metrics
from broker.peer import Peer
from broker.stomp.destinations import USER_ERRORS
from broker.stomp.frames import Fault
from broker.stomp.messages import Subscription, finish_head
from broker.topics import SESSION_TOPICS, Topics
from broker.transport.outbox import Outbox
from game.dto import GameErrorDto
from game.errors import OverLimit, Refusal
from game.sessions.requests import Caller, Request
from game.sessions.views import States

CREATED = "/topic/session-created"
JOINED = "/topic/session-joined"
ANSWER_TOPICS = {
    "create-session": CREATED,
    "join-session": JOINED,
    "quick-match": JOINED,
    "resume-session": JOINED,
}

_JSON = b"content-type:application/json\n"


class StompAudience:
    def __init__(self, topics: Topics, outbox: Outbox, metrics: Metrics, *, error_prefix: bool) -> None:
        self._topics = topics
        self._outbox = outbox
        self._metrics = metrics
        self._error_prefix = error_prefix

    def publish(
        self, session_id: str, errors: Sequence[GameErrorDto], states: States | None, cause: Request | None
    ) -> None:
        for error in errors:
            self._broadcast(self._encode(error), session_id)
        subscribers = self._topics.get(SESSION_TOPICS + session_id)
        if states is None or subscribers is None:
            return
        sender = cause.caller if cause and cause.request_id else None
        stem, endings, usual = states.stem, states.by_connection, states.for_watchers
        for subscription, peer in subscribers.items():
            headers = _headers(cause) if peer is sender else _JSON
            ending = endings.get(peer.id, usual)
            head = finish_head(subscription.head, subscription.dialect, headers, len(stem) + len(ending))
            peer.link.send(head, stem, ending + b"\0")

    def answer(self, request: Request, state: bytes) -> None:
        topic = ANSWER_TOPICS.get(request.verb) or f"{SESSION_TOPICS}{request.session_id}"
        _tell(request.caller, [topic], state, request)

    def refuse(self, request: Request, error: GameErrorDto, *, in_public: bool) -> None:
        body = self._encode(error)
        if in_public and request.session_id:
            self._broadcast(body, request.session_id, but=request.caller)
        choices = [_errors_topic(request.session_id), USER_ERRORS, ANSWER_TOPICS.get(request.verb, "")]
        if request.session_id is None and request.verb not in ANSWER_TOPICS:
            # The body that names its session went unread.
            choices += map(_errors_topic, request.caller.seats)
        if not _tell(request.caller, choices, body, request) and not request.caller.seats:
            code = error.error_type.lower().replace("_", "-")
            advice = f"Subscribe to {USER_ERRORS} to hear refusals and stay connected."
            cast(Peer, request.caller).fail(Fault(code, f"{error.error_type}: {error.message} {advice}"))

    def conclude(self, request: Request, refusal: Refusal | None) -> None:
        peer = cast(Peer, request.caller)
        if refusal is None:
            self._metrics.count_success(monotonic() - peer.waiting_since)
        else:
            self._metrics.outcomes[refusal.error_type] += 1
            if isinstance(refusal, OverLimit):
                self._metrics.limits[refusal.limit] += 1
        peer.carry_on()
        self._outbox.flush_if_crowded()

    def notify(self, caller: Caller, event: GameErrorDto) -> None:
        _tell(caller, [_errors_topic(event.session_id), USER_ERRORS], self._encode(event))

    def dismiss(self, caller: Caller, *, come_back: bool) -> None:
        if come_back:
            cast(Peer, caller).dismiss(CloseCode.SERVICE_RESTART, "seat-dropped")
        else:
            cast(Peer, caller).dismiss(CloseCode.NORMAL_CLOSURE, "game-over")

    def _broadcast(self, error: bytes, session_id: str, but: Caller | None = None) -> None:
        for subscription, peer in self._topics.get(_errors_topic(session_id), {}).items():
            if peer is not but:
                _deliver(peer, subscription, _JSON, error)

    def _encode(self, error: GameErrorDto) -> bytes:
        if self._error_prefix:
            error = replace(error, error_type=f"ERROR_{error.error_type}")
        return msgspec.json.encode(error)


def _errors_topic(session_id: str | None) -> str:
    return f"{SESSION_TOPICS}{session_id}/errors" if session_id else ""


def _headers(request: Request | None) -> bytes:
    return _JSON + f"request-id:{request.request_id}\n".encode() if request and request.request_id else _JSON


def _deliver(peer: Peer, subscription: Subscription, headers: bytes, body: bytes) -> None:
    peer.link.send(finish_head(subscription.head, subscription.dialect, headers, len(body)), body, b"\0")


def _tell(caller: Caller, choices: list[str], body: bytes, request: Request | None = None) -> bool:
    """Send to one connection, on the first of these destinations that it subscribes to."""
    peer = cast(Peer, caller)
    for destination in choices:
        subscriptions = [
            each for each in peer.stomp.subscriptions.values() if each.destination == destination
        ]
        for subscription in subscriptions:
            _deliver(peer, subscription, _headers(request), body)
        if subscriptions:
            return True
    return False
