"""A broker's address, as people type it, and the credentials that go with it."""

import base64
import json
import math
import time
from dataclasses import dataclass, field
from ipaddress import ip_address
from ssl import SSLContext
from typing import Any
from urllib.parse import urlsplit

DEFAULT_PORT = 8080
RETRY_SECONDS = 600  # as long as a broker keeps a seat by default
SCHEMES = {"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}


@dataclass(frozen=True)
class Endpoint:
    """Where a broker is, what lets us in, and how long to try through an outage."""

    url: str
    login: str | None = None
    passcode: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    ssl: SSLContext | None = None
    admin_token: str | None = field(default=None, repr=False)
    retry_seconds: float = RETRY_SECONDS

    def __post_init__(self) -> None:
        secrets = {"passcode": self.passcode, "token": self.token, "admin token": self.admin_token}
        for name, value in ({"login": self.login} | secrets).items():
            if value and any(char in "\r\n\0" or "\ud800" <= char <= "\udfff" for char in value):
                raise ValueError(f"the {name} must be one line of text: STOMP cannot carry anything else")
        if self.ssl and not self.url.startswith("wss:"):
            raise ValueError(f"TLS settings need a wss:// address, not {self.url}")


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


def claims_of(token: str | None) -> dict[str, Any]:
    """Empty unless it is a JWT. The broker verifies it; we need not."""
    try:
        _, claims, _ = (token or "").split(".")
        return dict(json.loads(base64.urlsafe_b64decode(claims + "==")))
    except (ValueError, TypeError):
        return {}


def seconds_left(token: str | None) -> float:
    expiry = claims_of(token).get("exp")
    return expiry - time.time() if isinstance(expiry, int | float) else math.inf
