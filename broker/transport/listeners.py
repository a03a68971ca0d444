"""Listening sockets and their TLS, with a one-line reason when either cannot be had."""

import errno
import socket
import ssl

from broker.settings import Settings, StartupError
from broker.transport.addresses import authority

BACKLOG = 4_096


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server(
            (host, port), family=family, backlog=BACKLOG, dualstack_ipv6=host == "::"
        )
    except (OSError, ValueError, TypeError) as error:
        in_use = isinstance(error, OSError) and error.errno == errno.EADDRINUSE
        cause = "the port is in use" if in_use else str(error).partition(" (while")[0]
        raise StartupError(f"cannot listen on {authority(host, port)}: {cause}") from error
    # Connections inherit these. Only keep-alive finds a dead TCP client that has no heart-beats.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    if settings.tls_cert is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError as error:
        raise StartupError(f"cannot load --tls-cert {settings.tls_cert} and its key: {error}") from error
    return context
