"""Messages from senders with no connection: the program that embeds the broker, and HTTP requests."""

import asyncio
from collections.abc import Awaitable, Generator, Mapping
from concurrent.futures import Future
from typing import Any, cast

import msgspec

from broker.access.authentication import Identity
from broker.access.grants import EVERYTHING
from broker.destinations.handler import Connection, Handler
from broker.destinations.table import DestinationTable
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.transport.addresses import address_of
from game.logger import Logger


def encode_body(body: object) -> tuple[dict[str, str], bytes]:
    """Bytes go as they are, a string as UTF-8 text, and anything else as JSON."""
    if isinstance(body, bytes | bytearray):
        return {}, bytes(body)
    if isinstance(body, str):
        return {"content-type": "text/plain;charset=utf-8"}, body.encode()
    return {"content-type": "application/json"}, msgspec.json.encode(body)


def make_send(destination: str, headers: dict[str, str], body: bytes) -> Send:
    """Raises ValueError for what no frame could hold."""
    if b"\0" in "".join([destination, *headers, *headers.values()]).encode() or "" in headers:
        raise ValueError("a header needs a name, and neither it nor a destination may hold a NUL")
    return Send(destination, headers, body)


class Sender:
    """Stands in for a connection, as far as the table and a handler need one to take a SEND."""

    id = "broker"
    session = client_id = ""
    address = address_of("127.0.0.1")

    def __init__(self, identity: Identity) -> None:
        self.grants, self.user, self.verified_user, self.is_admin, _ = identity
        self._work: Awaitable[object] | None = None

    def handler_for(self, table: DestinationTable, send: Send) -> Handler:
        if send.destination.startswith("/app/"):
            raise Fault("bad-destination", "Only a topic, a queue or a user can be published to.")
        return table.for_send(cast(Connection, self), send)

    async def send(self, handler: Handler, send: Send) -> None:
        """Returns when a RECEIPT would be sent."""
        handler.send(cast(Connection, self), send)
        if self._work:
            await self._work

    def wait_for(self, work: Awaitable[object]) -> None:
        self._work = work

    def defer(self, size: int) -> None:
        self._work = self._settled = asyncio.Future[None]()

    def settle(self, fault: Fault | None = None) -> None:
        if self._settled.cancelled():
            return
        if fault:
            self._settled.set_exception(fault)
        else:
            self._settled.set_result(None)


class ProgramPublisher:
    """Hands messages to the destinations' handlers, in the order given, from any thread."""

    def __init__(self, table: DestinationTable, log: Logger) -> None:
        self._table = table
        self._log = log
        self._loop = asyncio.get_running_loop()
        self._turn = asyncio.Lock()

    def publish(
        self, destination: str, body: object, headers: Mapping[str, object] | None
    ) -> Awaitable[None]:
        content_type, data = encode_body(body)
        given = {name: str(value) for name, value in (headers or {}).items()}
        send = make_send(destination, content_type | given, data)
        if destination.startswith("/app/") or not self._table.find(destination).accepts_send(destination):
            raise ValueError(f"cannot publish to {destination!r}: it is no topic, queue or user destination")
        done = asyncio.run_coroutine_threadsafe(self._send(send), self._loop)
        if not self._on_own_thread():
            done.result()
        return _Published(done)

    def _on_own_thread(self) -> bool:
        try:
            return asyncio.get_running_loop() is self._loop
        except RuntimeError:
            return False

    async def _send(self, send: Send) -> None:
        # Not as the admin, or a route's variables could lead its answer to the results queue.
        sender = Sender(Identity(EVERYTHING, user=send.headers.get("user-id")))
        try:
            async with self._turn:
                await sender.send(sender.handler_for(self._table, send), send)
        except Fault as fault:
            self._log.error("publish-failed", destination=send.destination[:200], cause=str(fault))
            raise RuntimeError(str(fault)) from None


class _Published:
    """The outcome of `publish`, which nobody has to await."""

    def __init__(self, done: Future[None]) -> None:
        self._done = done

    def __await__(self) -> Generator[Any, None, None]:
        return asyncio.shield(asyncio.wrap_future(self._done)).__await__()
