"""The ways into a session: create, join, match, resume and watch."""

import asyncio
import base64
import json
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from ssl import SSLContext

from client.address import websocket_url
from client.command import PATH_SEGMENT, Command
from client.errors import ConnectionFailed, Refused, own_refusal
from client.line import Dialer, Line, Observer
from client.seat import Seat
from client.wire import Endpoint, Wire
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
    client = Client(endpoint, await Wire.open(endpoint), retry_seconds, on_receive)
    try:
        yield client
    finally:
        await client._close()


class Client:
    """Comes from `connect`. Each seat has a connection of its own, so one client can seat a whole table."""

    def __init__(
        self, endpoint: Endpoint, wire: Wire, retry_seconds: float, on_receive: Observer | None
    ) -> None:
        self._endpoint = endpoint
        self._spare: Wire | None = wire  # it proved the address and the login; the first seat takes it
        self._dialer = Dialer(self._dial, retry_seconds, on_receive)
        self._seats: set[Seat] = set()
        self._closed = False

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
        entry = Command("/app/resume-session", {"resumeToken": resume_token}, vital=True)
        return await self._seat(Line(self._dialer, entry), user_id)

    async def watch(self, session_id: str) -> Seat:
        """Follow a session without playing in it."""
        if not PATH_SEGMENT.fullmatch(session_id):
            raise Refused(own_refusal(ErrorType.SESSION_NOT_FOUND, f"{session_id!r} is not a session id."))
        return await self._seat(Line(self._dialer, session_id=session_id), None)

    async def _enter(self, verb: str, name: str, user_id: str | None, **body: object) -> Seat:
        if user_id is None:
            user_id = subject_of(self._endpoint.token or self._endpoint.passcode) or secrets.token_hex(8)
        body |= {"userId": user_id, "name": name, "resumeToken": secrets.token_urlsafe(24)}
        return await self._seat(Line(self._dialer, Command(f"/app/{verb}", body)), user_id.strip())

    async def _seat(self, line: Line, user_id: str | None) -> Seat:
        if self._closed:
            raise ConnectionFailed("the client is closed")
        seat = Seat(line, user_id)
        self._seats.add(seat)
        seat._task.add_done_callback(lambda _: self._seats.discard(seat))
        await seat._take()
        return seat

    async def _dial(self) -> Wire:
        wire, self._spare = self._spare, None
        return wire or await Wire.open(self._endpoint)

    async def _close(self) -> None:
        self._closed = True
        spare = [self._spare.close()] if self._spare else []
        await asyncio.gather(*spare, *(seat.close() for seat in self._seats))


def subject_of(token: str | None) -> str | None:
    """A JWT's `sub`, the only user id that its broker allows. The broker verifies it; we need not."""
    try:
        _, claims, _ = (token or "").split(".")
        return str(json.loads(base64.urlsafe_b64decode(claims + "=="))["sub"])
    except (ValueError, KeyError, TypeError):
        return None
