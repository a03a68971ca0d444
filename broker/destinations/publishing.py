"""Messages from senders with no connection: the program that embeds the broker, and HTTP requests."""

import asyncio
from collections.abc import Awaitable
from typing import cast

import msgspec

from broker.access.authentication import Identity
from broker.destinations.handler import Connection, Handler
from broker.destinations.table import DestinationTable
from broker.stomp.actions import Send
from broker.stomp.frames import Fault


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

    session = ""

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
