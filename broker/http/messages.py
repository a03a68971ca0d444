"""A request, a response, and the usual kinds of response."""

from urllib.parse import parse_qsl

import msgspec
from msgspec import Struct

MOST_QUERY_FIELDS = 100


class HttpRequest(Struct):
    """A request's head. Header names are in lower case, and a repeated header's values are joined."""

    method: str
    path: str
    query: str
    headers: dict[str, str]
    from_proxy: bool  # whether a trusted proxy sent it

    def header(self, name: str) -> str:
        return self.headers.get(name, "")

    def parameter(self, name: str) -> str:
        fields = self.query.split("&", MOST_QUERY_FIELDS)[:MOST_QUERY_FIELDS]
        return next((value for key, value in parse_qsl("&".join(fields)) if key == name), "")


class HttpResponse(Struct):
    """A response, without the headers that the connection adds."""

    status: int
    body: bytes
    headers: dict[str, str]


def reply(status: int, body: bytes, media_type: str, *, caching: str = "no-store") -> HttpResponse:
    headers = {"Content-Type": media_type, "Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return HttpResponse(status, body, headers)


def plain(status: int, text: str) -> HttpResponse:
    return reply(status, f"{text}\n".encode(), "text/plain; charset=utf-8")


def json(document: object, status: int = 200) -> HttpResponse:
    return reply(status, msgspec.json.encode(document), "application/json")
