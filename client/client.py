"""The ways into a session: create, join, match, resume and watch."""

import base64
import json
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from ssl import SSLContext

from client.address import Endpoint, websocket_url
from client.command import PATH_SEGMENT, Command
from client.errors import refused
from client.reconnect import Dialer, ReconnectingConnection
from client.seat import Seat
from client.session_follower import SessionFollower, resume_command
from client.stomp_connection import StompConnection
from client.updates import Observer
from game.errors import ErrorType

RETRY_SECONDS = 600  # as long as a broker keeps a seat by default


@asynccontextmanager
async def connect(
    url: str,
    *,
    login: str | None = None,
    passcode: str | None = None,
    token: str | None = None,
    ssl: SSLContext | None = None,
    retry_seconds: float = RETRY_SECONDS,
    on_receive: Observer | None = None,
) -> AsyncIterator["Client"]:
    """Reach a broker, or raise ConnectionFailed at once. Later outages are ridden out for `retry_seconds`.

    `on_receive` is called with every state and error as it arrives, before any is dropped as a
    repeat, as stale, or as somebody else's refusal.
    """
    endpoint = Endpoint(websocket_url(url), login, passcode, token, ssl)
    dialer = Dialer(endpoint, await StompConnection.open(endpoint), retry_seconds)
    try:
        yield Client(dialer, on_receive)
    finally:
        await dialer.close()


class Client:
    """Comes from `connect`. Each seat has a connection of its own, so one client can seat a whole table."""

    def __init__(self, dialer: Dialer, on_receive: Observer | None) -> None:
        self._dialer = dialer
        self._on_receive = on_receive

    async def create(
        self,
        name: str,
        *,
        game: str = "lee-soon-sin",
        options: Mapping[str, object] | None = None,
        user_id: str | None = None,
    ) -> Seat:
        """Open a session as its president."""
        return await self._enter("create-session", name, user_id, game=game, options=dict(options or {}))

    async def join(self, code: str | int, name: str, *, user_id: str | None = None) -> Seat:
        """Take a seat in the waiting room that has this entry code."""
        return await self._enter("join-session", name, user_id, entryCode=code)

    async def quick_match(self, name: str, *, game: str = "minesweeper", user_id: str | None = None) -> Seat:
        """Join whoever is waiting for this game, or wait for the next to come."""
        return await self._enter("quick-match", name, user_id, game=game)

    async def resume(self, resume_token: str, *, user_id: str | None = None) -> Seat:
        """Take a seat back. A state does not say whose it is, so `user_id` only fills `Seat.user_id`."""
        return await self._seat(resume_command(resume_token, self._dialer.retry_seconds), user_id)

    async def watch(self, session_id: str) -> Seat:
        """Follow a session without playing in it."""
        if not PATH_SEGMENT.fullmatch(session_id):
            raise refused(ErrorType.SESSION_NOT_FOUND, f"{session_id!r} is not a session id.")
        return await self._seat(session_id, None)

    async def _enter(self, verb: str, name: str, user_id: str | None, **body: object) -> Seat:
        if user_id is None:
            endpoint = self._dialer.endpoint
            user_id = subject_of(endpoint.token or endpoint.passcode) or secrets.token_hex(8)
        body |= {"userId": user_id, "name": name, "resumeToken": secrets.token_urlsafe(24)}
        return await self._seat(Command(f"/app/{verb}", body, self._dialer.retry_seconds), user_id.strip())

    async def _seat(self, entrance: Command | str, user_id: str | None) -> Seat:
        connection = ReconnectingConnection(self._dialer)
        follower = SessionFollower(connection, entrance, self._on_receive)
        await connection.open(follower)
        return Seat(follower, user_id)


def subject_of(token: str | None) -> str | None:
    """A JWT's `sub`, the only user id that its broker allows. The broker verifies it; we need not."""
    try:
        _, claims, _ = (token or "").split(".")
        return str(json.loads(base64.urlsafe_b64decode(claims + "=="))["sub"])
    except (ValueError, KeyError, TypeError):
        return None
