"""Messages from senders with no connection: the program that embeds the broker, and HTTP requests."""

from collections.abc import Awaitable, Callable
from typing import cast

import msgspec

from broker.access.authentication import Identity
from broker.destinations.handler import Connection
from broker.destinations.queues.rounds import Settlement
from broker.destinations.table import DestinationTable
from broker.stomp.actions import Send
from broker.stomp.frames import Fault

ReadBody = Callable[[], Awaitable[bytes]]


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


class Publisher:
    """Stands in for a connection, as far as the table and a handler need one to take one SEND."""

    session = ""

    def __init__(self, identity: Identity, address: str = "") -> None:
        self.grants, self.user, self.verified_user, self.is_admin, _ = identity
        self.client = f"{address} {self.user}"
        self._work: Awaitable[object] | None = None

    async def send(self, table: DestinationTable, send: Send, read_body: ReadBody | None = None) -> None:
        """Returns when a RECEIPT would be sent. A body is read only once the SEND is allowed."""
        if send.destination.startswith("/app/"):
            raise Fault("bad-destination", "Only a topic, a queue or a user can be published to.")
        handler = table.for_send(cast(Connection, self), send)
        if read_body:
            send.body = await read_body()
        handler.send(cast(Connection, self), send)
        if self._work:
            await self._work

    def wait_for(self, work: Awaitable[object]) -> None:
        self._work = work

    def defer(self, size: int) -> None:
        self._work = settlement = Settlement()
        self.settle = settlement.settle
