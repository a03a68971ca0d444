"""The broker's address as a client sees it, which differs behind a reverse proxy."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from broker.http.exchange import HttpRequest
from broker.settings import URL_HOST, URL_PATH, Settings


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


def public_address(request: HttpRequest, settings: Settings) -> PublicAddress:
    """The host and the prefix are believed from anyone, since they affect only that request's response."""
    if settings.public_url:
        url = urlsplit(settings.public_url)
        return _address(url.scheme == "https", url.netloc, url.path)
    is_secure = settings.tls_cert is not None or request.proxy_header("x-forwarded-proto").lower() == "https"
    path = request.query.get("path") or request.header("x-forwarded-prefix")
    return _address(is_secure, asked_host(request), path)


def asked_host(request: HttpRequest) -> str:
    """The name and port in the client's own address bar."""
    host = request.proxy_header("x-forwarded-host") or request.header("host")
    return host if re.fullmatch(URL_HOST, host) else "localhost"


def _address(is_secure: bool, host: str, path: str) -> PublicAddress:
    found = re.fullmatch(URL_HOST, host)
    assert found, "the settings, or `asked_host`, have checked it"
    prefix = f"/{path.strip('/')}".rstrip("/") if re.fullmatch(f"/?{URL_PATH}", path) else ""
    return PublicAddress(is_secure, found[1], found[2] or "", prefix)
