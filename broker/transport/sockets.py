"""Listening, and closing an accepted socket without losing its last bytes."""

import asyncio
import socket
from contextlib import suppress
from typing import cast

from broker.settings import StartupError
from broker.transport.addresses import authority

BACKLOG = 4_096
KERNEL_UNSENT_BYTES = 65_536
LINGER_SECONDS = 5.0


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server(
            (host, port), family=family, backlog=BACKLOG, dualstack_ipv6=host == "::"
        )
    except (OSError, ValueError, TypeError) as error:
        raise StartupError(f"cannot listen on {authority(host, port)}: {error}") from error
    # Connections inherit these. Only keep-alive finds a dead TCP client that has no heart-beats.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if hasattr(socket, "TCP_NOTSENT_LOWAT"):  # or the kernel copies megabytes for each stalled reader
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, KERNEL_UNSENT_BYTES)
    return listener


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
        if self.socket.is_closing():
            return
        if self.socket.can_write_eof() and not self.got_eof:
            self.socket.resume_reading()
            with suppress(OSError):  # plain asyncio raises if the other end has gone
                self.socket.write_eof()
        else:
            self.socket.close()  # TLS lingers by itself, for its own closing handshake


def peer_host(transport: asyncio.BaseTransport) -> str:
    return str((transport.get_extra_info("peername") or ["unknown"])[0])
