"""STOMP over plain TCP, where the byte stream needs no framing."""

import asyncio
from time import monotonic

from broker.transport.addresses import address_of
from broker.transport.link import Link


class TcpLink(Link):
    __slots__ = ()
    name = "tcp"

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        address = address_of(self.peer_host())
        refusal = self.hub.gate.check(address)
        self.peer = self.hub.meet(self, address, monotonic())
        if refusal:
            self.peer.fail(refusal)

    def unwrap(self, data: bytes) -> bytes:
        self.peer.stomp.decoder.receive_data(data)
        return b""

    def send(self, start: bytes, middle: bytes = b"", end: bytes = b"", is_text: bool = True) -> None:
        self.write(start + middle + end)
