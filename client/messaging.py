"""Receiving from plain topics and queues."""

import asyncio
from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Self

from client.connection.frames import ServerFrame
from client.connection.reconnect import Listener
from client.connection.stomp_connection import StompConnection
from client.errors import Closed, ConnectionFailed

QUEUE, TEMP_QUEUE = "/queue/", "/temp-queue/"


class Message:
    """One delivery from a topic or a queue."""

    def __init__(self, frame: ServerFrame, owed_to: StompConnection | None) -> None:
        self._frame = frame
        self._owed_to = owed_to  # the connection that awaits an ACK or a NACK
        self._settled = True

    def __repr__(self) -> str:
        return f"Message({self.headers.get('destination')!r}, {self.body!r})"

    @property
    def headers(self) -> Mapping[str, str]:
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
            except ConnectionFailed:
                return False
            self._settled = True
        return self._settled


class Subscription:
    """Comes from `Client.subscribe`. Iterate over it for messages, until it is closed."""

    def __init__(self, inbox: "Inbox", ack: bool) -> None:
        self._inbox = inbox
        self._acks_itself = not ack

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message:
        try:
            message = await self._inbox.take()
        except Closed:
            raise StopAsyncIteration from None
        if self._acks_itself:
            try:
                await message.ack()
            except asyncio.CancelledError:
                self._inbox.put_back(message)  # as after a timeout: the queue may have let it go already
                raise
        return message


class Inbox(Listener):
    """A connection's listener that subscribes to one destination, and holds its unread messages."""

    def __init__(self, destination: str, prefetch: int | None, durable: str | None) -> None:
        self._destination = destination
        self._is_queue = destination.startswith(QUEUE) or durable is not None
        # A queue's message always waits for an ACK, so that one that was never read stays in the queue.
        self._headers = {"ack": "client-individual"} if self._is_queue else {}
        if self._is_queue and prefetch is not None:
            self._headers["prefetch-count"] = str(prefetch)
        if durable is not None:
            self._headers |= durable_headers(durable)
        self._unread: deque[Message] = deque()
        self._changed = asyncio.Event()
        self._failure: BaseException | None = None

    async def take(self) -> Message:
        while True:
            while self._unread:
                message = self._unread.popleft()
                if not message._owed_to or message._owed_to.is_open:  # or else the queue has taken it back
                    return message
            if self._failure:
                raise self._failure
            self._changed.clear()
            await self._changed.wait()

    def put_back(self, message: Message) -> None:
        self._unread.appendleft(message)
        self._changed.set()

    async def restore(self, stomp: StompConnection) -> None:
        await stomp.subscribe_confirmed(self._destination, partial(self._on_message, stomp), self._headers)

    def on_end(self, failure: BaseException) -> None:
        self._failure = failure
        self._changed.set()

    def _on_message(self, stomp: StompConnection, frame: ServerFrame) -> None:
        self._unread.append(Message(frame, stomp if self._is_queue else None))
        self._changed.set()


def durable_headers(name: str) -> dict[str, str]:
    if not name.strip():
        raise ValueError("a durable subscription needs a name")
    return {"durable": "true", "x-queue-name": name}


def refuse_temporary(destination: str) -> None:
    if destination.strip().startswith(TEMP_QUEUE):
        raise ValueError("a temporary queue lasts for one connection: `request` sends, and returns the reply")


async def collect(
    stomp: StompConnection, destination: str, headers: Mapping[str, str], limit: int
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
