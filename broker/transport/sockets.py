"""Any accepted socket, and closing it without losing its last bytes."""

import asyncio
from contextlib import suppress
from typing import cast

LINGER_SECONDS = 5.0


class Socket(asyncio.Protocol):
    """An accepted socket, which is in `open_sockets` until it is gone."""

    __slots__ = ("_linger", "_open_sockets", "closed", "got_eof", "socket")

    def __init__(self, open_sockets: set["Socket"]) -> None:
        self.closed = False
        self.got_eof = False
        self._open_sockets = open_sockets
        self._linger: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.socket = cast(asyncio.Transport, transport)
        self._open_sockets.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self.closed = True
        self._open_sockets.discard(self)
        if self._linger:
            self._linger.cancel()

    def hang_up(self, last_bytes: bytes = b"") -> None:
        """Stop writing, but read on until the other end closes.

        Closing with data unread would reset the connection, and the last bytes would be lost.
        """
        if self.closed:
            return
        self.closed = True
        self._linger = asyncio.get_running_loop().call_later(LINGER_SECONDS, self.socket.abort)
        if last_bytes and not self.socket.is_closing():
            self.socket.write(last_bytes)
        self.end_writing()

    def end_writing(self) -> None:
        socket = self.socket
        if socket.is_closing():
            return
        if socket.can_write_eof() and not self.got_eof:
            socket.resume_reading()
            with suppress(OSError):  # plain asyncio raises if the other end has gone
                socket.write_eof()
        else:
            socket.close()  # TLS lingers by itself, for its own closing handshake


def peer_host(socket: asyncio.BaseTransport) -> str:
    return str((socket.get_extra_info("peername") or ["unknown"])[0])
