"""Connecting to a broker, and the ways into its sessions, topics and queues."""

import re
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from ssl import SSLContext

from client.connection.address import RETRY_SECONDS, Endpoint, claims_of, websocket_url
from client.connection.dialer import Dialer, TokenSupplier
from client.connection.frames import Headers
from client.connection.reconnect import ReconnectingConnection, call_alone
from client.connection.stomp_connection import StompConnection
from client.errors import refused
from client.messaging import TEMP_QUEUE, Message, Subscription, collect, durable_headers, refuse_temporary
from client.session.follower import Observer, SessionFollower, resume_command
from client.session.request import PATH_SEGMENT, Body, RetriedCommand, new_token
from client.session.seat import Seat
from game.wire.dto import HistoryDto, HistoryStepDto, ListedSessionDto, SessionListDto
from game.wire.errors import ErrorType

ENTRY_CODE = re.compile(r"[\d\s-]{1,20}")  # as people type one; a session's id is longer


@asynccontextmanager
async def connect(
    url: str,
    *,
    login: str | None = None,
    passcode: str | None = None,
    token: str | TokenSupplier | None = None,
    admin_token: str | None = None,
    ssl: SSLContext | None = None,
    retry_seconds: float = RETRY_SECONDS,
    on_receive: Observer | None = None,
) -> AsyncIterator["Client"]:
    """Reach a broker, or raise ConnectionFailed at once. Later outages are ridden out for `retry_seconds`.

    `token` is a JWT, or a function that supplies one whenever the last is half spent.
    `on_receive` is called with every state and error as it arrives, before any is dropped as a
    repeat, as stale, or as somebody else's refusal.
    """
    jwt, supplier = (None, token) if callable(token) else (token, None)
    endpoint = Endpoint(websocket_url(url), login, passcode, jwt, ssl, admin_token, retry_seconds)
    async with aclosing(Dialer(endpoint, supplier)) as dialer:
        await dialer.check()
        yield Client(dialer, on_receive)


class Client:
    """Comes from `connect`. Each seat has a connection of its own, so one client can seat a whole table."""

    def __init__(self, dialer: Dialer, on_receive: Observer | None) -> None:
        self._dialer = dialer
        self._on_receive = on_receive
        self._publishing = ReconnectingConnection(dialer)  # one for all, so that they stay in order

    async def create(
        self,
        name: str,
        *,
        game: str = "lee-soon-sin",
        options: Mapping[str, object] | None = None,
        room_options: Mapping[str, object] | None = None,
        user_id: str | None = None,
        profile_image_url: str | None = None,
    ) -> Seat:
        """Open a session as its president."""
        body = {"game": game, "options": dict(options or {}), "roomOptions": dict(room_options or {})}
        return await self._enter("create-session", body, name, user_id, profile_image_url)

    async def join(
        self, code: str | int, name: str, *, user_id: str | None = None, profile_image_url: str | None = None
    ) -> Seat:
        """Take a seat in the session that has this entry code."""
        return await self._enter("join-session", {"entryCode": code}, name, user_id, profile_image_url)

    async def quick_match(
        self,
        name: str,
        *,
        game: str = "minesweeper",
        options: Mapping[str, object] | None = None,
        room_options: Mapping[str, object] | None = None,
        user_id: str | None = None,
        profile_image_url: str | None = None,
    ) -> Seat:
        """Join whoever is waiting for this game with these options, or wait for the next to come."""
        body = {"game": game, "options": dict(options or {}), "roomOptions": dict(room_options or {})}
        return await self._enter("quick-match", body, name, user_id, profile_image_url)

    async def resume(self, resume_token: str, *, user_id: str | None = None) -> Seat:
        """Take a seat back. A state does not say whose it is, so `user_id` only fills `Seat.user_id`."""
        return await self._seat(resume_command(resume_token), user_id)

    async def resume_by_code(self, code: str | int) -> Seat:
        """With a JWT, take its subject's seat in the session that has this entry code, from any device."""
        return await self._seat(RetriedCommand("resume-session", {"entryCode": code}), self._subject())

    async def watch(self, session_id: str | int) -> Seat:
        """Follow a session without playing in it. It takes a session id or an entry code."""
        if isinstance(session_id, int) or ENTRY_CODE.fullmatch(session_id):
            return await self._seat(RetriedCommand("watch-session", {"entryCode": session_id}), None)
        if not PATH_SEGMENT.fullmatch(session_id):
            raise refused(ErrorType.SESSION_NOT_FOUND, f"{session_id!r} is not a session id.")
        return await self._seat(session_id, None)

    async def list_sessions(self, game: str | None = None) -> list[ListedSessionDto]:
        """The listed rooms that can be joined."""
        question = RetriedCommand("list-sessions", {"game": game})
        return (await question.ask(self._dialer, "/user/queue/sessions", SessionListDto)).sessions

    async def history(
        self, session_id: str, *, resume_token: str | None = None
    ) -> AsyncIterator[HistoryStepDto]:
        """Each version of a finished game, as that session's `resume_token` saw it, or else as a watcher."""
        body: dict[str, object] = {"sessionId": session_id, "resumeToken": resume_token, "limit": 100}
        while True:
            question = RetriedCommand("get-history", body)
            page = await question.ask(self._dialer, "/user/queue/history", HistoryDto)
            for step in page.steps:
                yield step
            if page.next is None:
                return
            body["from"] = page.next

    async def publish(self, destination: str, body: str | bytes, *, headers: Headers | None = None) -> None:
        """Send to a topic or a queue, and return once the broker has confirmed it. Raises Refused."""
        if self._publishing.failure:  # each message gets a fresh try
            self._publishing = ReconnectingConnection(self._dialer)
        headers = {**(headers or {}), "destination": destination}
        refuse_temporary(headers.get("reply-to", ""))
        await self._publishing.call(lambda stomp: stomp.confirm("SEND", headers, body))

    async def request(
        self, destination: str, body: str | bytes, *, headers: Headers | None = None
    ) -> Message:
        """Publish with a `reply-to` of its own, and wait for the first reply, with no time limit."""
        headers = {**(headers or {}), "destination": destination, "reply-to": f"{TEMP_QUEUE}reply"}

        async def exchange(stomp: StompConnection) -> Message:
            replies = await collect(stomp, headers["reply-to"], {}, limit=1)
            await stomp.confirm("SEND", headers, body)
            return (await stomp.wait_for(replies))[0]

        return await call_alone(self._dialer, exchange)

    async def browse(self, queue: str, *, limit: int = 100) -> list[Message]:
        """The first messages that are waiting in a queue. They stay there."""

        async def exchange(stomp: StompConnection) -> list[Message]:
            return await stomp.wait_for(await collect(stomp, queue, {"browser": "true"}, limit))

        return await call_alone(self._dialer, exchange)

    async def unsubscribe(self, durable: str) -> None:
        """Remove a durable subscription that nobody is reading, with its messages."""
        headers = {"id": durable, **durable_headers(durable)}
        await call_alone(self._dialer, lambda stomp: stomp.confirm("UNSUBSCRIBE", headers))

    @asynccontextmanager
    async def subscribe(
        self, destination: str, *, ack: bool = False, prefetch: int | None = None, durable: str | None = None
    ) -> AsyncIterator[Subscription]:
        """Receive from a topic or a queue. With `ack`, the program acknowledges each message itself.

        With `durable`, a topic's messages collect under that name while the program is away.
        """
        refuse_temporary(destination)
        headers = {} if durable is None else durable_headers(durable)
        if durable or destination.startswith("/queue/"):
            headers["ack"] = "client-individual"  # so that a message that was never read stays in the queue
            if prefetch is not None or not ack:  # one that is fetched and never read is a failed delivery
                headers["prefetch-count"] = str(1 if prefetch is None else prefetch)
        subscription = Subscription(self._dialer, destination, headers, ack)
        async with aclosing(subscription._connection) as connection:
            await connection.open()
            yield subscription

    async def _enter(self, verb: str, body: Body, name: str, user_id: str | None, image: str | None) -> Seat:
        if user_id is None:
            user_id = self._subject() or secrets.token_hex(8)
        player = {"userId": user_id, "name": name, "profileImageUrl": image, "resumeToken": new_token()}
        return await self._seat(RetriedCommand(verb, {**body, **player}), user_id.strip())

    def _subject(self) -> str | None:
        """A JWT's `sub` is the only user id that its broker allows."""
        claims = claims_of(self._dialer.endpoint.token or self._dialer.endpoint.passcode)
        return str(claims["sub"]) if "sub" in claims else None

    async def _seat(self, entrance: RetriedCommand | str, user_id: str | None) -> Seat:
        way_in = entrance if isinstance(entrance, str) else [entrance]
        return Seat(await SessionFollower(self._dialer, way_in, self._on_receive).open(), user_id)
