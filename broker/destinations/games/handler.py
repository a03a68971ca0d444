"""The games' destinations: commands to /app, and subscriptions to the sessions' topics."""

import re
from functools import lru_cache
from time import monotonic

from broker.access.grants import FrameCommand
from broker.destinations.games.delivery import SESSION_SUFFIXES, SESSION_TOPIC
from broker.destinations.handler import Connection, Handler
from broker.destinations.subscribers import Subscribers
from broker.destinations.topics.handler import confirm_listening
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription
from game.service.requests import Caller, Request
from game.service.service import SessionService
from game.store.bus import Bus
from game.wire.errors import ErrorType, OverLimit, invalid_request

APP = "/app/"
MOST_COPIES = 16

_PATH = re.compile(rf"{APP}(?:session/([^/]*)/?)?(.{{0,64}})", re.DOTALL)  # no verb is longer
_SESSION_TOPIC = re.compile(rf"{SESSION_TOPIC}([^/]+)({'|'.join(SESSION_SUFFIXES)})")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class GameHandler(Handler):
    """Turns frames into calls of the session service."""

    def __init__(self, service: SessionService, subscribers: Subscribers, bus: Bus | None) -> None:
        self._service = service
        self._subscribers = subscribers
        self._bus = bus
        self._following = Subscribers()  # by session; with those that have yet to start, or are muted
        self._players: dict[Connection, Caller] = {}
        self._keep_seats = False

    def accepts_send(self, destination: str) -> bool:
        return destination.startswith(APP)

    def accepts_subscription(self, destination: str) -> bool:
        return not destination.startswith(APP)

    def needs_grant(self, command: FrameCommand, destination: str) -> bool:
        return False

    def send(self, connection: Connection, send: Send) -> None:
        path = _PATH.match(send.destination)
        assert path, "a command's destination starts with /app/"
        player = self._players.get(connection) or self._player_of(connection)
        player.asked_at = monotonic()
        request = Request(player, _verb_of(path[2]), path[1], send.body, send.headers.get("request-id"))
        connection.wait()  # until the request is concluded
        if request.request_id is not None and not _REQUEST_ID.fullmatch(request.request_id):
            request.request_id = None
            refusal = invalid_request("The `request-id` header takes 1 to 64 of A-Za-z0-9_-.")
            self._service.conclude(request, refusal)
        elif send.over_rate:
            request.logged = send.over_rate == 1  # or a flood would fill the disk
            refusal = OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "rate-limit", "Too many frames a second")
            self._service.conclude(request, refusal)
        else:
            self._service.handle(request)

    def refuse_over_rate(self, connection: Connection, send: Send) -> bool:
        self.send(connection, send)
        return True

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        if topic := _SESSION_TOPIC.fullmatch(subscription.destination):
            copies = sum(each.destination == topic[0] for each in connection.subscriptions)
            if copies >= MOST_COPIES:  # each would be one more delivery in every step
                detail = f"A connection may subscribe {MOST_COPIES} times to one topic of a session"
                raise Fault("too-many-subscriptions", detail, limit="max-subscriptions")
            self._service.watch(topic[1])
            self._following.add(subscription, connection, topic[1])
            if self._bus or connection.verified_user:
                connection.wait_for(self._start_when_current(topic[1], subscription, connection))
            else:
                self._start(topic[1], subscription, connection)

    def unsubscribe(self, connection: Connection, subscription: StompSubscription) -> None:
        if topic := _SESSION_TOPIC.fullmatch(subscription.destination):
            if subscription in self._subscribers.get(subscription.destination, ()):
                self._subscribers.remove(subscription)
            if self._following.remove(subscription, topic[1]):
                self._service.unwatch(topic[1])

    def closed(self, connection: Connection) -> dict[str, object]:
        player = self._players.pop(connection, None)
        seats = dict(player.seats) if player else {}
        if player and not self._keep_seats:
            self._service.disconnect(player)
        return {"seats": seats}

    def keep_seats(self) -> None:
        """The broker is stopping, and a restart must cost nobody a seat or a turn."""
        self._keep_seats = True

    async def _start_when_current(
        self, session_id: str, subscription: StompSubscription, connection: Connection
    ) -> None:
        """A broker that is behind would show steps older than the client has seen, or miss a ban."""
        if self._bus:
            await confirm_listening(self._bus)
        await self._service.catch_up(session_id)
        if subscription in self._following.get(session_id, ()):
            self._start(session_id, subscription, connection)

    def _start(self, session_id: str, subscription: StompSubscription, connection: Connection) -> None:
        if self._service.bans(session_id, connection.verified_user):
            self._player_of(connection).kicked_from += (session_id,)
        if not ((player := self._players.get(connection)) and session_id in player.kicked_from):
            self._subscribers.add(subscription, connection)

    def _player_of(self, connection: Connection) -> Caller:
        address, user = connection.address, connection.verified_user
        player = Caller(connection, connection.id, address.name, address.is_local, user, connection.sequence)
        return self._players.setdefault(connection, player)


@lru_cache(maxsize=256)
def _verb_of(word: str) -> str:
    """`skipTurn` is `skip-turn`."""
    return _WORD_START.sub("-", word).lower()
