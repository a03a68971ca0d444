"""Any accepted socket, and closing it without losing its last words."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from broker.hub import Hub

LINGER_SECONDS = 5.0


class Socket(asyncio.Protocol):
    __slots__ = ("_linger", "closed", "hub", "transport")

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.closed = False
        self._linger: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.hub.sockets.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self.closed = True
        self.hub.sockets.discard(self)
        if self._linger:
            self._linger.cancel()

    @property
    def is_busy(self) -> bool:
        return False

    def peer_host(self) -> str:
        return str((self.transport.get_extra_info("peername") or ["unknown"])[0])

    def hang_up(self, last_words: bytes = b"") -> None:
        """Stop writing, but read on until the other end closes.

        Closing with data unread would reset the connection, and the last words would be lost.
        """
        if self.closed:
            return
        self.closed = True
        transport = self.transport
        self._linger = self.hub.loop.call_later(LINGER_SECONDS, transport.abort)
        if transport.is_closing():
            return
        transport.write(last_words)
        if transport.can_write_eof():
            transport.resume_reading()
            transport.write_eof()
        else:
            transport.close()  # TLS lingers by itself, for its own closing handshake

    def stop(self) -> None:
        """The broker is stopping."""
        self.hang_up()
