"""One STOMP connection over one WebSocket. It knows nothing of games, and never reconnects."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode
from websockets.typing import Subprotocol

from client.connection.address import Endpoint, is_loopback
from client.connection.frames import Headers, ServerFrame, pack, unpack
from client.errors import ConnectionFailed, FrameRejected, LoginRefused, NobodyListening, refused
from game.wire.errors import ErrorType

T = TypeVar("T")

HEART_BEAT_MS = 3_000
SILENT_BEATS = 3  # the broker counts the same way, so both ends notice a dead network in nine seconds
CONNECT_SECONDS = 10
CLOSE_SECONDS = 1

LOGIN_ERRORS = {"login-refused", "token-refused"}
# Any other ERROR is the fault of a frame, and would come again if that frame were resent.
PASSING_ERRORS = {
    "heart-beat-timeout",
    "idle-timeout",
    "keys-unavailable",
    "out-of-memory",
    "rate-limit-exceeded",
    "slow-reader",
    "store-unavailable",
    "token-expired",  # the next connection brings a new token, or is refused
}

Handler = Callable[[ServerFrame], object]
"""Takes a MESSAGE. What it returns, unless None, answers the request whose id the message has."""


class StompConnection:
    """Hands each message to its subscription's handler, and keeps the heart-beats going."""

    def __init__(self, endpoint: Endpoint, socket: ClientConnection, heart_beat: str) -> None:
        self.endpoint = endpoint
        self._socket = socket
        self.has_granted_subscription = False  # the games' own need no grant
        self._ids = map(str, count())
        self._handlers: dict[str, Handler] = {}
        self._waiting: dict[str, asyncio.Future[Any]] = {}
        sends, wants = map(int, heart_beat.split(","))
        longest_silence = SILENT_BEATS * max(sends, HEART_BEAT_MS) / 1000 if sends else None
        self._reader = asyncio.create_task(self._read_messages(longest_silence))
        self._reader.add_done_callback(lambda _: self.abort())
        self._tasks = [self._reader]
        if wants:
            self.run_while_open(self._beat(max(wants, HEART_BEAT_MS) / 1000))

    @classmethod
    async def open(cls, endpoint: Endpoint, sequence: str) -> Self:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                socket = await _open_socket(endpoint)
                try:
                    return cls(endpoint, socket, await _log_in(socket, endpoint, sequence))
                except BaseException:
                    socket.transport.abort()
                    raise
        except ConnectionFailed:
            raise
        except TimeoutError:
            raise ConnectionFailed(f"no answer in {CONNECT_SECONDS} seconds") from None
        except (OSError, ImportError, ValueError, WebSocketException) as error:
            # asyncio raises a bare OSError when every address of a name, such as localhost, has failed.
            if isinstance(error, ConnectionRefusedError) or (type(error) is OSError and not error.errno):
                raise NobodyListening("nothing is listening there") from error
            raise ConnectionFailed(str(error) or type(error).__name__) from error

    @property
    def is_open(self) -> bool:
        return not self._reader.done()

    def run_while_open(self, work: Coroutine[None, None, None]) -> None:
        self._tasks.append(asyncio.create_task(work))

    async def subscribe(self, destination: str, handler: Handler) -> None:
        self._handlers[name := next(self._ids)] = handler
        await _write(self._socket, pack("SUBSCRIBE", {"id": name, "destination": destination}))

    async def subscribe_confirmed(self, destination: str, handler: Handler, extra: Headers) -> None:
        self._handlers[name := next(self._ids)] = handler
        self.has_granted_subscription = True
        await self.confirm("SUBSCRIBE", {**extra, "id": name, "destination": destination})

    async def request(self, request_id: str, destination: str, body: bytes) -> Any:
        """SEND a JSON body, and return what a handler makes of the message that answers it."""
        headers = {"destination": destination, "content-type": "application/json", "request-id": request_id}
        return await self._exchange(request_id, pack("SEND", headers, body))

    async def confirm(self, command: str, headers: Headers, body: str | bytes = "") -> None:
        """Send a frame, and wait for its RECEIPT."""
        receipt = next(self._ids)
        headers = {**headers, "receipt": receipt}
        await self._exchange(receipt, pack(command, headers, body), text=isinstance(body, str))

    async def wait_for(self, result: asyncio.Future[T]) -> T:
        """Raises ConnectionFailed if the connection ends first, or whatever a handler raised."""
        either: list[asyncio.Future[Any]] = [result, self._reader]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if result.done():
            return result.result()
        failure = None if self._reader.cancelled() else self._reader.exception()
        raise failure or ConnectionFailed("the connection is closed")

    async def aclose(self) -> None:
        try:
            if self.is_open:
                with suppress(TimeoutError):
                    async with asyncio.timeout(CLOSE_SECONDS):
                        await _write(self._socket, pack("DISCONNECT", {}))
                        await self._socket.close()
        finally:
            self.abort()
        await asyncio.wait(self._tasks)

    async def _exchange(self, key: str, frame: bytes, *, text: bool = True) -> Any:
        answer = self._waiting[key] = asyncio.get_running_loop().create_future()
        try:
            await _write(self._socket, frame, text=text)
            return await self.wait_for(answer)
        except FrameRejected as rejection:
            raise refused(ErrorType.INVALID_REQUEST, str(rejection), rejection.reason) from None
        finally:
            del self._waiting[key]

    async def _read_messages(self, longest_silence: float | None) -> None:
        while True:
            frame = await _read(self._socket, longest_silence)
            handler = self._handlers.get(frame.headers.get("subscription", ""))
            if frame.command == "MESSAGE" and handler and (answer := handler(frame)) is not None:
                self._answer(frame.headers.get("request-id", ""), answer)
            elif frame.command == "RECEIPT":
                self._answer(frame.headers.get("receipt-id", ""), None)

    def _answer(self, key: str, answer: object) -> None:
        if (waiting := self._waiting.get(key)) and not waiting.done():
            waiting.set_result(answer)

    async def _beat(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await _write(self._socket, b"\n")

    def abort(self) -> None:
        self._socket.transport.abort()
        for task in self._tasks:
            task.cancel()


async def _open_socket(endpoint: Endpoint) -> ClientConnection:
    tls: dict[str, Any] = {"ssl": endpoint.ssl} if endpoint.ssl else {}
    return await connect(
        endpoint.url,
        subprotocols=[Subprotocol("v11.stomp")],
        compression=None,
        proxy=None if is_loopback(endpoint.url) else True,
        open_timeout=None,
        ping_interval=None,
        max_size=None,  # the broker's own limit applies, and may be higher than the default
        **tls,
    )


async def _log_in(socket: ClientConnection, endpoint: Endpoint, sequence: str) -> str:
    """Returns the heart-beats that the broker agrees to."""
    headers: Mapping[str, str | None] = {
        "accept-version": "1.1",
        "host": urlsplit(endpoint.url).hostname,
        "heart-beat": f"{HEART_BEAT_MS},{HEART_BEAT_MS}",
        "client-sequence": sequence,
        "login": endpoint.login,
        "passcode": endpoint.passcode,
        "admin-token": endpoint.admin_token,
        "Authorization": endpoint.token and f"Bearer {endpoint.token}",
    }
    await _write(socket, pack("CONNECT", {name: value for name, value in headers.items() if value}))
    answer = await _read(socket, None)
    if answer.command != "CONNECTED":
        raise ConnectionFailed("the server does not speak STOMP")
    return answer.headers.get("heart-beat", "0,0")


async def _write(socket: ClientConnection, data: bytes, *, text: bool = True) -> None:
    with suppress(ConnectionClosed):  # the reader reports it, after the frames that came first
        await socket.send(data, text=text)


async def _read(socket: ClientConnection, longest_silence: float | None) -> ServerFrame:
    data = b""
    try:
        while not data:
            async with asyncio.timeout(longest_silence):
                data = (await socket.recv(decode=False)).lstrip(b"\r\n")
    except TimeoutError:
        raise ConnectionFailed("the broker's heart-beats stopped") from None
    except ConnectionClosed as error:
        if socket.close_code == CloseCode.MESSAGE_TOO_BIG:
            raise FrameRejected("The frame is too large.", "frame-too-large") from error
        raise ConnectionFailed(f"the connection closed ({socket.close_code})") from error
    frame = unpack(data)
    if frame.command == "ERROR":
        raise _failure_for(frame)
    return frame


def _failure_for(error: ServerFrame) -> ConnectionFailed:
    code = error.headers.get("message", "error")
    message = error.body.decode(errors="replace") or code
    if code in LOGIN_ERRORS:
        return LoginRefused(message)
    return ConnectionFailed(message) if code in PASSING_ERRORS else FrameRejected(message, code)
