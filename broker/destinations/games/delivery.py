"""Delivers what the session service says, to the destinations that docs/protocol.md names."""

from time import monotonic

from websockets.frames import CloseCode

from broker.destinations.handler import Connection
from broker.destinations.subscribers import Subscribers
from broker.runtime.metrics import Metrics
from broker.stomp.frames import Fault
from broker.stomp.messages import OutgoingMessage
from game.core.model.step import SessionMessage, States
from game.service.requests import Caller, Request
from game.service.room.entrance_bodies import ENTRANCES
from game.wire.errors import OverLimit, Refusal

SESSION_TOPIC = "/topic/session/"
SESSION_SUFFIXES = ("", "/errors", "/events")  # the topics of one session
USER_ERRORS = "/user/queue/errors"
CREATED = "/topic/session-created"
JOINED = "/topic/session-joined"
SESSION_LIST = "/user/queue/sessions"
HISTORY = "/user/queue/history"
ANSWER_TOPICS = dict.fromkeys(ENTRANCES, JOINED) | {"create-session": CREATED, "list-sessions": SESSION_LIST}

_JSON = b"content-type:application/json\n"


class GameDelivery:
    """The session service's way to the connections."""

    def __init__(self, subscribers: Subscribers, metrics: Metrics) -> None:
        self._subscribers = subscribers
        self._metrics = metrics

    def broadcast(self, session_id: str, message: SessionMessage, but: Caller | None) -> None:
        topic, frame = f"{SESSION_TOPIC}{session_id}/{message.topic}", OutgoingMessage(_JSON, message.body)
        for subscription, connection in self._subscribers.get(topic, {}).items():
            if not (but and but.id == connection.id) and (message.to is None or connection.id in message.to):
                connection.transport.deliver(subscription, frame, newest_only=message.is_refusal)

    def tell(self, caller: Caller, session_id: str, message: SessionMessage) -> None:
        _send(
            caller, [f"{SESSION_TOPIC}{session_id}/errors", USER_ERRORS], OutgoingMessage(_JSON, message.body)
        )

    def publish(self, session_id: str, states: States, cause: Request | None) -> None:
        start, ends = states.start, states.ends
        usual = OutgoingMessage(_JSON, start, states.watchers_end)
        asker = cause.caller.id if cause and cause.request_id else None
        for subscription, connection in self._subscribers.get(SESSION_TOPIC + session_id, {}).items():
            end = ends.get(connection.id)
            if connection.id == asker:
                answer = OutgoingMessage(_headers(cause), start, end or states.watchers_end)
                connection.transport.deliver(subscription, answer)
            else:
                connection.transport.deliver(
                    subscription, OutgoingMessage(_JSON, start, end) if end else usual, True
                )

    def reply(self, request: Request, body: bytes) -> None:
        _send(request.caller, [_reply_topic(request)], OutgoingMessage(_headers(request), body))

    def conclude(self, request: Request, reply: bytes | None, refusal: Refusal | None) -> None:
        if refusal:
            self._refuse(request, OutgoingMessage(_headers(request), reply or b""), refusal)
        else:
            if reply:
                self.reply(request, reply)
            self._metrics.count_success(monotonic() - request.caller.asked_at)
        request.caller.connection.resume()

    def close(self, caller: Caller, *, come_back: bool) -> None:
        close = caller.connection.close_after_frame
        if come_back:
            close(CloseCode.SERVICE_RESTART, "seat-dropped")
        else:
            close(CloseCode.NORMAL_CLOSURE, "game-over", unless=lambda: any(caller.seats.values()))

    def set_muted(self, caller: Caller, session_id: str, *, muted: bool) -> None:
        others = tuple(each for each in caller.kicked_from if each != session_id)
        caller.kicked_from = (*others, session_id) if muted else others
        topics = [SESSION_TOPIC + session_id + suffix for suffix in SESSION_SUFFIXES]
        for subscription in (each for each in caller.connection.subscriptions if each.destination in topics):
            if not muted:
                self._subscribers.add(subscription, caller.connection)
            elif subscription in self._subscribers.get(subscription.destination, ()):
                self._subscribers.remove(subscription)

    def close_followers(self, session_id: str, seated: list[Caller]) -> None:
        subscribed = self._subscribers.get(SESSION_TOPIC + session_id, {}).values()
        for connection in {*subscribed, *(each.connection for each in seated)}:
            connection.close_after_frame(CloseCode.SERVICE_RESTART, "store-went-back")

    def _refuse(self, request: Request, message: OutgoingMessage, refusal: Refusal) -> None:
        self._metrics.refusals[refusal.error_type] += 1
        if isinstance(refusal, OverLimit):
            self._metrics.limits[refusal.limit] += 1
        player = request.caller
        choices = [f"{SESSION_TOPIC}{request.session_id}/errors", USER_ERRORS]
        if (topic := _reply_topic(request)) in ANSWER_TOPICS.values():
            choices.append(topic)
        elif request.session_id is None:
            choices += (f"{SESSION_TOPIC}{each}/errors" for each in player.seats)  # its body went unread
        if not _send(player, choices, message) and not player.seats:
            advice = f"Subscribe to {USER_ERRORS} to receive refusals and stay connected."
            code = refusal.error_type.lower().replace("_", "-")
            player.connection.fail(Fault(code, f"{refusal.error_type}: {refusal.message} {advice}"))


def _reply_topic(request: Request) -> str:
    if request.session_id is None:
        return ANSWER_TOPICS.get(request.verb, "")
    topic = SESSION_TOPIC + request.session_id
    topics = {"state": topic, "chat": f"{topic}/events", "rematch": JOINED, "history": HISTORY}
    return topics[request.reply_kind]


def _headers(request: Request | None) -> bytes:
    return _JSON + f"request-id:{request.request_id}\n".encode() if request and request.request_id else _JSON


def _send(caller: Caller, choices: list[str], message: OutgoingMessage) -> bool:
    """Send to one connection, on the first of these destinations that it subscribes to."""
    connection: Connection = caller.connection
    for destination in choices:
        subscriptions = [each for each in connection.subscriptions if each.destination == destination]
        for subscription in subscriptions:
            connection.transport.deliver(subscription, message)
        if subscriptions:
            return True
    return False
