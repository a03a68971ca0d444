"""One STOMP 1.1 connection over a WebSocket.

stomper neither escapes nor unescapes headers. That is safe here: CONNECT is never escaped, and
every other header that we write or read is made of letters, digits, `-`, `_` and `/`.
"""

import asyncio
import errno
from contextlib import suppress
from dataclasses import dataclass, field
from ssl import SSLContext
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

import msgspec
import stomper
from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.typing import Subprotocol

from client.address import is_loopback
from client.errors import ConnectionFailed, LoginRefused
from game.dto import GameErrorDto, GameStateDto

HEART_BEAT_MS = 3_000
SILENT_BEATS = 3  # the broker counts the same way, so both ends notice a dead network in nine seconds
CONNECT_SECONDS = 10
CLOSE_SECONDS = 1

_decode_state = msgspec.json.Decoder(GameStateDto).decode
_decode_error = msgspec.json.Decoder(GameErrorDto).decode


class NobodyListening(ConnectionFailed):
    """The host turned the connection away."""


class FrameTooLarge(ConnectionFailed):
    """The broker hung up over a frame, and would again if it were resent."""


FAILURES = {"login-refused": LoginRefused, "token-refused": LoginRefused, "frame-too-large": FrameTooLarge}


@dataclass(frozen=True)
class Endpoint:
    """Where a broker is, and what lets us in."""

    url: str
    login: str | None = None
    passcode: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    ssl: SSLContext | None = None

    def __post_init__(self) -> None:
        for name, value in ("login", self.login), ("passcode", self.passcode), ("token", self.token):
            if value and any(char in "\r\n\0" or "\ud800" <= char <= "\udfff" for char in value):
                raise ValueError(f"the {name} must be one line of text: STOMP cannot carry anything else")
        if self.ssl and not self.url.startswith("wss:"):
            raise ValueError(f"TLS settings need a wss:// address, not {self.url}")


class Message(NamedTuple):
    body: GameStateDto | GameErrorDto
    request_id: str | None


class Wire:
    """Frames in and out, with heart-beats. Any kind of end is a ConnectionFailed from `receive`."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._subscriptions: dict[str, str] = {}
        self._longest_silence: float | None = None
        self._heart: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, endpoint: Endpoint) -> Self:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                wire = cls(await _open_socket(endpoint))
                try:
                    await wire._greet(endpoint)
                except BaseException:
                    wire.abort()
                    raise
                return wire
        except ConnectionFailed:
            raise
        except TimeoutError:
            raise ConnectionFailed(f"no answer in {CONNECT_SECONDS} seconds") from None
        except (OSError, ImportError, ValueError, WebSocketException) as error:
            # For a name with several addresses, such as localhost, asyncio keeps only the errors' text.
            if isinstance(error, ConnectionRefusedError) or f"[Errno {errno.ECONNREFUSED}]" in str(error):
                raise NobodyListening("nothing is listening there") from error
            raise ConnectionFailed(str(error) or type(error).__name__) from error

    async def subscribe(self, *topics: str) -> None:
        for topic in topics:
            number = str(len(self._subscriptions))
            self._subscriptions[number] = topic
            await self._write(stomper.subscribe(topic, number))

    async def send(self, destination: str, body: str, request_id: str) -> None:
        headers = {"destination": destination, "content-type": "application/json", "request-id": request_id}
        await self._write(_pack("SEND", headers, body))

    async def receive(self) -> Message:
        while True:
            frame = await self._read()
            topic = self._subscriptions.get(frame["headers"].get("subscription"))
            if frame["cmd"] == "MESSAGE" and topic:
                return Message(_decode(topic, frame["body"]), frame["headers"].get("request-id"))

    async def close(self) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(CLOSE_SECONDS):
                    await self._write(stomper.disconnect())
                    await self._socket.close()
        finally:
            self.abort()

    def abort(self) -> None:
        if self._heart:
            self._heart.cancel()
        self._socket.transport.abort()

    async def _greet(self, endpoint: Endpoint) -> None:
        headers = {
            "accept-version": stomper.stomp_11.STOMP_VERSION,
            "host": urlsplit(endpoint.url).hostname,
            "heart-beat": f"{HEART_BEAT_MS},{HEART_BEAT_MS}",
            "login": endpoint.login,
            "passcode": endpoint.passcode,
            "Authorization": endpoint.token and f"Bearer {endpoint.token}",
        }
        await self._write(_pack("CONNECT", {name: value for name, value in headers.items() if value}))
        answer = await self._read()
        if answer["cmd"] != "CONNECTED":
            raise ConnectionFailed("the server does not speak STOMP")
        sends, wants = map(int, answer["headers"].get("heart-beat", "0,0").split(","))
        if sends:
            self._longest_silence = SILENT_BEATS * max(sends, HEART_BEAT_MS) / 1000
        if wants:
            self._heart = asyncio.create_task(self._beat(max(wants, HEART_BEAT_MS) / 1000))

    async def _beat(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self._write("\n")

    async def _write(self, text: str) -> None:
        with suppress(ConnectionClosed):  # the reader reports it, after the frames that came first
            await self._socket.send(text)

    async def _read(self) -> dict[str, Any]:
        text = ""
        try:
            while not text:
                async with asyncio.timeout(self._longest_silence):
                    text = (await self._socket.recv(decode=True)).lstrip("\r\n")
        except TimeoutError:
            raise ConnectionFailed("the broker's heart-beats stopped") from None
        except ConnectionClosed as error:
            raise ConnectionFailed(f"the connection closed ({self._socket.close_code})") from error
        frame: dict[str, Any] = stomper.unpack_frame(text)
        if frame["cmd"] == "ERROR":
            summary = frame["headers"].get("message", "error")
            raise FAILURES.get(summary, ConnectionFailed)(frame["body"] or summary)
        return frame


async def _open_socket(endpoint: Endpoint) -> ClientConnection:
    tls: dict[str, Any] = {"ssl": endpoint.ssl} if endpoint.ssl else {}
    return await connect(
        endpoint.url,
        subprotocols=[Subprotocol("v11.stomp")],
        compression=None,
        proxy=None if is_loopback(endpoint.url) else True,
        open_timeout=None,
        ping_interval=None,
        max_queue=None,  # an idle wire is not read, and must still answer pings
        **tls,
    )


def _pack(command: str, headers: dict[str, str], body: str = "") -> str:
    frame = stomper.Frame()
    frame.cmd, frame.headers, frame.body = command, headers, body
    return str(frame.pack())


def _decode(topic: str, body: str) -> GameStateDto | GameErrorDto:
    try:
        if not topic.endswith("/errors"):
            return _decode_state(body)
        error = _decode_error(body)
    except msgspec.DecodeError as problem:
        raise ConnectionFailed(f"the broker sent something unreadable: {problem}") from None
    return replace(error, error_type=error.error_type.removeprefix("ERROR_"))
