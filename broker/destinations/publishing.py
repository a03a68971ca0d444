"""Messages from the program that embeds the broker."""

import asyncio
from collections.abc import Awaitable, Generator, Mapping
from concurrent.futures import Future
from typing import Any, cast

import msgspec

from broker.access.grants import EVERYTHING
from broker.destinations.handler import Connection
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
        send = Send(
            destination, content_type | {name: str(value) for name, value in (headers or {}).items()}, data
        )
        if (
            b"\0" in "".join([destination, *send.headers, *send.headers.values()]).encode()
            or "" in send.headers
        ):
            raise ValueError("a header needs a name, and neither it nor a destination may hold a NUL")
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
        sender = _Sender()
        try:
            async with self._turn:
                self._table.find(send.destination).send(cast(Connection, sender), send)
                if sender.work:
                    await sender.work
        except Fault as fault:
            self._log.error("publish-failed", destination=send.destination[:200], cause=str(fault))
            raise RuntimeError(str(fault)) from None


class _Published:
    """The outcome of `publish`, which nobody has to await."""

    def __init__(self, done: Future[None]) -> None:
        self._done = done

    def __await__(self) -> Generator[Any, None, None]:
        return asyncio.shield(asyncio.wrap_future(self._done)).__await__()


class _Sender:
    """Stands in for a connection, as far as a handler needs one to take a SEND."""

    id = "broker"
    session = ""
    grants = EVERYTHING
    address = address_of("127.0.0.1")
    user = verified_user = None
    is_admin = True
    work: Awaitable[object] | None = None

    def wait_for(self, work: Awaitable[object]) -> None:
        self.work = work

    def defer(self, size: int) -> None:
        self.work = self._settled = asyncio.Future[None]()

    def settle(self, fault: Fault | None = None) -> None:
        if fault:
            self._settled.set_exception(fault)
        elif not self._settled.cancelled():
            self._settled.set_result(None)
