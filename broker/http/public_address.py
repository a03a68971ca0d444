"""The broker's address as a client sees it, which differs behind a reverse proxy."""

import re
from typing import NamedTuple

from broker.http.messages import HttpRequest

_HOST = re.compile(r"([\w.-]{1,253}|\[[0-9a-fA-F:.]{2,45}\])(:[0-9]{1,5})?", re.ASCII)
_PREFIX = re.compile(r"[\w.~%@+=,:/-]{0,128}", re.ASCII)


class PublicAddress(NamedTuple):
    """Each part is safe to put in a URL or a header."""

    is_secure: bool
    name: str
    port: str  # with its colon, or empty
    prefix: str  # such as /games, or empty

    @property
    def host(self) -> str:
        return self.name + self.port

    @property
    def page_url(self) -> str:
        return f"{'https' if self.is_secure else 'http'}://{self.host}{self.prefix}/"


def public_address(request: HttpRequest, *, has_tls: bool) -> PublicAddress:
    """The host and the prefix are believed from anyone, since they affect only that request's response."""
    host = _HOST.fullmatch(request.header("host"))
    scheme = request.header("x-forwarded-proto").partition(",")[0].strip().lower()
    path = request.query.get("path") or request.header("x-forwarded-prefix")
    return PublicAddress(
        is_secure=has_tls or (request.from_proxy and scheme == "https"),
        name=host[1] if host else "localhost",
        port=(host and host[2]) or "",
        prefix=f"/{path.strip('/')}".rstrip("/") if _PREFIX.fullmatch(path) else "",
    )
