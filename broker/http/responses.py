"""Reading a request's headers, and building responses."""

from http import HTTPStatus

import msgspec
from websockets.datastructures import Headers
from websockets.http11 import Request, Response


def header(request: Request, name: str) -> str:
    return next(iter(request.headers.get_all(name)), "")


def reply(status: int, body: bytes, media_type: str, *, caching: str = "no-store") -> Response:
    headers = Headers(
        {
            "Content-Type": media_type,
            "Content-Length": str(len(body)),
            "Cache-Control": caching,
            "X-Content-Type-Options": "nosniff",
            "Connection": "close",
        }
    )
    return Response(status, HTTPStatus(status).phrase, headers, body)


def plain(status: int, text: str) -> Response:
    return reply(status, f"{text}\n".encode(), "text/plain; charset=utf-8")


def json(document: object, status: int = 200) -> Response:
    return reply(status, msgspec.json.encode(document), "application/json")
