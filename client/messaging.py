"""Receiving from plain topics and queues."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator

from client.connection.dialer import Dialer
from client.connection.frames import Headers, ServerFrame
from client.connection.reconnect import ReconnectingConnection
from client.connection.stomp_connection import StompConnection
from client.errors import Closed, ConnectionFailed, Refused

TEMP_QUEUE = "/temp-queue/"


class Message:
    """One delivery from a topic or a queue."""

    def __init__(self, frame: ServerFrame, owed_to: StompConnection | None) -> None:
        self._frame = frame
        self._owed_to = owed_to  # the connection that awaits an ACK or a NACK
        self._settled = True

    def __repr__(self) -> str:
        return f"Message({self.headers.get('destination')!r}, {self.body!r})"

    @property
    def headers(self) -> Headers:
        """The sender's headers and the broker's, such as `destination` and `redelivered`."""
        return self._frame.headers

    @property
    def body(self) -> bytes:
        return self._frame.body

    @property
    def text(self) -> str:
        """The body, read as UTF-8."""
        return self.body.decode()

    async def ack(self) -> bool:
        """Remove it from its queue. False if the connection broke first, so that it may come again."""
        return await self._settle("ACK", {})

    async def nack(self, *, requeue: bool = True) -> bool:
        """Hand it back to its queue, or discard it. False if the connection broke first."""
        return await self._settle("NACK", {} if requeue else {"requeue": "false"})

    async def _settle(self, command: str, headers: dict[str, str]) -> bool:
        stomp, self._owed_to = self._owed_to, None
        if stomp:
            delivery = {name: self.headers[name] for name in ("message-id", "subscription")}
            self._settled = False
            try:
                await stomp.confirm(command, delivery | headers)
            except (ConnectionFailed, Refused):
                return False
            self._settled = True
        return self._settled


class Subscription(AsyncIterator[Message]):
    """Comes from `Client.subscribe`. Iterate over it for messages, until it is closed."""

    def __init__(self, dialer: Dialer, destination: str, headers: Headers, ack: bool) -> None:
        self._connection = ReconnectingConnection(dialer, self._subscribe)
        self._destination = destination
        self._headers = headers
        self._acks_itself = not ack
        self._unread: deque[Message] = deque()

    async def __anext__(self) -> Message:
        while True:
            try:
                await self._connection.wait_for(lambda: self._unread)
            except Closed:
                raise StopAsyncIteration from None
            message = self._unread.popleft()
            if not message._owed_to or message._owed_to.is_open:  # or else the queue has taken it back
                break
        if self._acks_itself:
            try:
                await message.ack()
            except asyncio.CancelledError:  # as after a timeout: the queue may have let it go already
                self._unread.appendleft(message)
                self._connection.changed.set()
                raise
        return message

    async def _subscribe(self, stomp: StompConnection) -> None:
        def on_message(frame: ServerFrame) -> None:
            self._unread.append(Message(frame, stomp if "ack" in self._headers else None))
            self._connection.changed.set()

        await stomp.subscribe_confirmed(self._destination, on_message, self._headers)


def durable_headers(name: str) -> dict[str, str]:
    if not name.strip():
        raise ValueError("a durable subscription needs a name")
    return {"durable": "true", "x-queue-name": name}


def refuse_temporary(destination: str) -> None:
    if destination.strip().startswith(TEMP_QUEUE):
        raise ValueError("a temporary queue lasts for one connection: `request` sends, and returns the reply")


async def collect(
    stomp: StompConnection, destination: str, headers: Headers, limit: int
) -> asyncio.Future[list[Message]]:
    """Subscribe. The future has the first `limit` messages, or all those that a browser is shown."""
    messages: list[Message] = []
    complete: asyncio.Future[list[Message]] = asyncio.Future()

    def on_message(frame: ServerFrame) -> None:
        if complete.done():
            return
        is_end = "browser" in headers and frame.headers.get("browser") == "end"
        if not is_end:
            messages.append(Message(frame, None))
        if is_end or len(messages) >= limit:
            complete.set_result(messages)

    await stomp.subscribe_confirmed(destination, on_message, headers)
    return complete
