"""Which web pages may connect."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from broker.transport.addresses import is_loopback


def allows_origin(allowed: Iterable[str], origin: str, host: str) -> bool:
    origin = origin.lower()
    if any(each.lower().rstrip("/") in (origin, "*") for each in allowed):
        return True
    try:
        parts = urlsplit(origin)
    except ValueError:
        return False
    return bool(parts.hostname) and (parts.netloc == host.lower() or is_loopback(parts.hostname or ""))
