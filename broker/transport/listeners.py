"""Listening sockets, with a one-line reason when one cannot be opened."""

import socket

from broker.settings import StartupError
from broker.transport.addresses import authority

BACKLOG = 4_096
KERNEL_UNSENT_BYTES = 65_536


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
