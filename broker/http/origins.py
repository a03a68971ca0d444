"""Which web pages may connect, and read the responses."""

import socket
from urllib.parse import urlsplit

from broker.http.exchange import HttpRequest
from broker.settings import Settings
from broker.transport.addresses import is_ip_address, is_loopback
from broker.transport.tls import is_certified

DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


def allows_origin(settings: Settings, request: HttpRequest) -> bool:
    origin = request.header("origin")
    if any(each in ("*", origin) for each in settings.allow_origin):
        return True
    if not (page := _parse(origin)):
        return False
    scheme, name, _ = page
    if is_loopback(name) or page in map(_parse, [*settings.allow_origin, settings.public_url or ""]):
        return True
    hosts = request.header("host"), request.proxy_header("x-forwarded-host")
    if not (name and any(page == _parse(f"{scheme}://{host}") for host in hosts)):
        return False
    # The page seems to be our own. But any site can point its name at this machine: DNS rebinding.
    has_login = settings.login is not None or settings.needs_jwt
    return has_login or (request.from_proxy and request.is_forwarded) or _is_our_name(settings, name)


def cors_headers(settings: Settings, request: HttpRequest) -> dict[str, str]:
    origin = request.header("origin")
    if origin and origin.isascii() and origin.isprintable() and allows_origin(settings, request):
        credentials = {"Access-Control-Allow-Credentials": "true"}  # SockJS always asks with them
        return {"Access-Control-Allow-Origin": origin, "Vary": "Origin"} | credentials
    # Any page may import the client; connecting is checked separately.
    return {"Access-Control-Allow-Origin": "*"} if request.path == "/turtleship.js" else {}


def _is_our_name(settings: Settings, name: str) -> bool:
    machine = socket.gethostname().lower()
    short = machine.partition(".")[0]
    if is_ip_address(name) or name in (machine, short, f"{short}.local"):
        return True
    if name == urlsplit(settings.public_url or "").hostname:
        return True
    return settings.tls_cert is not None and is_certified(settings.tls_cert, settings.tls_key, name)


def _parse(origin: str) -> tuple[str, str, int | None] | None:
    """Scheme, host name and port, so that two spellings of one origin are equal."""
    try:
        parts = urlsplit(origin)
        port = parts.port or DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return None
    return (parts.scheme, parts.hostname or "", port) if parts.scheme else None
