"""A broker's address, as people type it."""

from ipaddress import ip_address
from urllib.parse import urlsplit

DEFAULT_PORT = 8080
SCHEMES = {"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}


def websocket_url(typed: str) -> str:
    """Complete `host`, `host:port`, `http://…` or `ws://…`. Only a bare host implies port 8080."""
    address = typed.strip()
    bare = "://" not in address
    if bare and address.count(":") > 1 and not address.startswith("["):
        address = f"[{address}]"
    try:
        parts = urlsplit(f"ws://{address}" if bare else address)
        port = parts.port
        host = (parts.hostname or "").encode("idna")
    except ValueError as error:
        raise ValueError(f"{typed!r} is not an address: {error}") from None
    if parts.scheme not in SCHEMES or not host or " " in address or not address.isprintable():
        raise ValueError(f"{typed!r} is not an address: use host, host:port, http://… or ws://…")
    if "@" in parts.netloc:
        raise ValueError("an address cannot hold a login: give the login and the passcode apart")
    place = f"{parts.netloc.rstrip(':')}:{DEFAULT_PORT}" if bare and port is None else parts.netloc
    path = "/ws" if parts.path in ("", "/") else parts.path
    return parts._replace(scheme=SCHEMES[parts.scheme], netloc=place, path=path, fragment="").geturl()


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
