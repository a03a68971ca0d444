"""A request, a response, and the usual kinds of response."""

import msgspec
from msgspec import Struct


class HttpRequest(Struct):
    """A request's head. Header names are in lower case, and a repeated header's values are joined."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    from_proxy: bool  # whether a trusted proxy sent it

    def header(self, name: str) -> str:
        return self.headers.get(name, "")

    @property
    def is_forwarded(self) -> bool:
        """By any proxy, trusted or not."""
        return any(name.startswith(("forwarded", "x-forwarded-", "x-real-ip")) for name in self.headers)

    def proxy_header(self, name: str) -> str:
        """What a trusted proxy says that the client asked for."""
        return self.header(name).partition(",")[0].strip() if self.from_proxy else ""


class HttpResponse(Struct):
    """A response, without the headers that the connection adds."""

    status: int
    body: bytes
    headers: dict[str, str]


def reply(status: int, body: bytes, media_type: str, *, caching: str = "no-store") -> HttpResponse:
    headers = {"Content-Type": media_type, "Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return HttpResponse(status, body, headers)


def no_content() -> HttpResponse:
    return HttpResponse(204, b"", {"Cache-Control": "no-store"})


def plain(status: int, text: str) -> HttpResponse:
    return reply(status, f"{text}\n".encode(), "text/plain; charset=utf-8")


def json(document: object, status: int = 200) -> HttpResponse:
    return reply(status, msgspec.json.encode(document), "application/json")
