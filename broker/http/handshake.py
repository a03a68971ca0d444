"""The WebSocket opening handshake, and the paths at which it is offered."""

import re
from collections.abc import Iterable, Sequence
from http import HTTPStatus

from websockets import http11
from websockets.datastructures import Headers
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from broker.http.exchange import HttpRequest
from broker.stomp.frames import Fault
from broker.transport.sockjs import SockJsTransport
from broker.transport.websocket import QUIET, WebSocketTransport, discard

SUBPROTOCOLS = ("v12.stomp", "v11.stomp", "v10.stomp")

_HEADERS = ("connection", "upgrade", "sec-websocket-key", "sec-websocket-version", "sec-websocket-protocol")
_HEADER_VALUE = re.compile(r"[\t -~]{0,8192}")
_SOCKJS_SESSION = re.compile(r"/[^/.]+/[^/.]+/websocket")


def below_endpoints(extra: Iterable[str], path: str) -> set[str]:
    """What follows /ws, or an --endpoint, in a path. SockJS adds paths of its own there."""
    bases = ["/ws", *(f"/{each.strip('/')}".rstrip("/") for each in extra)]
    return {path.removeprefix(base) for base in bases if path.startswith(base)}


def transport_at(endpoints: Iterable[str], path: str) -> type[WebSocketTransport]:
    rests = below_endpoints(endpoints, path)
    if path == "/" or rests & {"", "/", "/websocket"}:
        return WebSocketTransport
    if any(map(_SOCKJS_SESSION.fullmatch, rests)):
        return SockJsTransport
    raise Fault("bad-destination", "The WebSocket is at /ws. Start the broker with --endpoint to add a path.")


def accept(request: HttpRequest) -> tuple[bool, bytes]:
    """Whether the handshake is good, and the response either way."""
    headers = {name: request.headers[name] for name in _HEADERS if name in request.headers}
    if not all(map(_HEADER_VALUE.fullmatch, headers.values())):
        raise Fault("bad-request", "A header of the WebSocket handshake is too long, or is not ASCII.")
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
