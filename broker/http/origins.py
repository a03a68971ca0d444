"""Which web pages may connect."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from broker.transport.addresses import is_loopback

DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


def allows_origin(allowed: Iterable[str], origin: str, host: str) -> bool:
    if any(each in ("*", origin) for each in allowed):
        return True
    if not (page := _parse(origin)):
        return False
    scheme, name, _ = page
    if name and (is_loopback(name) or page == _parse(f"{scheme}://{host}")):
        return True
    return page in map(_parse, allowed)


def _parse(origin: str) -> tuple[str, str, int | None] | None:
    """Scheme, host name and port, so that two spellings of one origin are equal."""
    try:
        parts = urlsplit(origin)
        port = parts.port or DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return None
    return (parts.scheme, parts.hostname or "", port) if parts.scheme else None
