"""The WebSocket opening handshake, and the paths at which it is offered."""

import re
from collections.abc import Iterable, Sequence
from http import HTTPStatus

from websockets import http11
from websockets.datastructures import Headers
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from broker.http.exchange import BadRequest
from broker.http.messages import HttpRequest
from broker.transport.sockjs import SockJsTransport
from broker.transport.websocket import QUIET, WebSocketTransport, discard

SUBPROTOCOLS = ("v12.stomp", "v11.stomp", "v10.stomp")

_HEADERS = ("connection", "upgrade", "sec-websocket-key", "sec-websocket-version", "sec-websocket-protocol")
_HEADER_VALUE = re.compile(r"[\t -~]{0,8192}")
_SOCKJS_SESSION = re.compile(r"/[^/.]+/[^/.]+/websocket")


class Endpoints:
    """/ws and each --endpoint, with the paths that SockJS adds below them."""

    def __init__(self, extra: Iterable[str]) -> None:
        self._bases = ["/ws", *(f"/{path.strip('/')}".rstrip("/") for path in extra)]

    def serve(self, path: str, *suffixes: str) -> bool:
        return any(path == base + suffix for base in self._bases for suffix in suffixes)

    def transport_at(self, path: str) -> type[WebSocketTransport]:
        if path == "/" or self.serve(path, "", "/", "/websocket"):
            return WebSocketTransport
        if any(path.startswith(base) and _SOCKJS_SESSION.fullmatch(path, len(base)) for base in self._bases):
            return SockJsTransport
        raise BadRequest(404, "The WebSocket is at /ws. Start the broker with --endpoint to add a path.")


def accept(request: HttpRequest) -> tuple[bool, bytes]:
    """Whether the handshake is good, and the response either way."""
    headers = {name: request.headers[name] for name in _HEADERS if name in request.headers}
    if not all(map(_HEADER_VALUE.fullmatch, headers.values())):
        raise BadRequest(400, "A header of the WebSocket handshake is too long, or is not ASCII.")
    protocol = _Handshake(logger=QUIET)
    discard(protocol)
    response = protocol.accept(http11.Request(request.path, Headers(headers), request.method))
    return response.status_code == HTTPStatus.SWITCHING_PROTOCOLS, response.serialize()


def tokens_in(request: HttpRequest) -> list[str]:
    """Many STOMP clients can put a JWT only in the handshake."""
    return [token for token in (request.header("authorization"), request.query.get("access_token")) if token]


class _Handshake(ServerProtocol):
    """Picks the newest STOMP subprotocol, if any. A function passed in would make a reference cycle."""

    def select_subprotocol(self, subprotocols: Sequence[Subprotocol]) -> Subprotocol | None:
        return next((Subprotocol(each) for each in SUBPROTOCOLS if each in subprotocols), None)
