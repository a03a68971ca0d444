"""A new socket on the main port: one HTTP request, then a page or an upgrade."""

import asyncio
import re
from collections.abc import Sequence
from http import HTTPStatus
from time import monotonic

from structlog.typing import FilteringBoundLogger
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from broker.connections import Connections
from broker.http.origins import allows_origin
from broker.http.responses import header, plain
from broker.http.routes import Routes
from broker.metrics import Metrics
from broker.settings import Settings
from broker.stomp.frames import Fault
from broker.transport.addresses import Proxies, address_of
from broker.transport.sockets import Socket, peer_host
from broker.transport.sockjs import SockJsTransport
from broker.transport.websocket import QUIET, WebSocketTransport, discard

LARGEST_REQUEST = 65_536
SUBPROTOCOLS = ("v12.stomp", "v11.stomp", "v10.stomp")
SOCKET_PATHS = ("/", "/ws", "/ws/", "/ws/websocket")

_SOCKJS_PATH = re.compile(r"/ws/[^/.]+/[^/.]+/websocket")
_HEAD_END = re.compile(rb"\n\r?\n")
_LIMIT_STATUS = {"max-address-connections": 429, "allow-origin": 403, "connect-seconds": 408}


class RequestSocket(Socket):
    """A socket until its request is answered or upgraded."""

    def __init__(
        self,
        settings: Settings,
        routes: Routes,
        connections: Connections,
        metrics: Metrics,
        log: FilteringBoundLogger,
    ) -> None:
        super().__init__(connections.sockets)
        self._settings = settings
        self._routes = routes
        self._connections = connections
        self._metrics = metrics
        self._log = log
        self._proxies = Proxies(settings.trusted_proxy)
        self._head: bytearray | None = bytearray()  # None once it is whole
        self._accepted_at = monotonic()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        seconds = self._settings.connect_seconds
        self._host = peer_host(transport)
        self._address = address_of(self._host)
        late = Fault(
            "connect-timeout", f"No request came within {seconds:g} seconds", limit="connect-seconds"
        )
        self._timeout = asyncio.get_running_loop().call_later(seconds, self._refuse, late)
        if (crowded := self._connections.limits.arrive(self._address)) and not self._proxies.trusts(
            self._host
        ):
            self._refuse(crowded)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        self._timeout.cancel()
        self._connections.limits.arrived(self._address)

    def eof_received(self) -> bool:
        return self._head is None and not self.closed and self.socket.can_write_eof()

    def data_received(self, data: bytes) -> None:
        head = self._head
        if head is None or self.closed:
            return
        head += data
        found = _HEAD_END.search(head, max(0, len(head) - len(data) - 2), LARGEST_REQUEST)
        if not head[:1].isalpha():
            self._respond(plain(400, "This port speaks plain HTTP and WebSocket."))
        elif found:
            self._head = None
            self._receive_request(bytes(head[: found.end()]), bytes(head[found.end() :]))
        elif len(head) >= LARGEST_REQUEST:
            self._respond(plain(431, f"A request may have {LARGEST_REQUEST} bytes of headers."))

    def _receive_request(self, head: bytes, early_data: bytes) -> None:
        protocol = ServerProtocol(select_subprotocol=_select_subprotocol, logger=QUIET)
        protocol.receive_data(head)
        discard(protocol)
        match protocol.events_received():
            case [Request() as request] if header(request, "Upgrade").lower() == "websocket":
                self._upgrade(request, protocol.accept(request), early_data)
            case [Request() as request]:
                self._connections.start_task(self._serve(request))
            case _:
                advice = "Send an HTTP request with no body. STOMP over plain TCP has a port of its own."
                self._respond(plain(400, advice))

    async def _serve(self, request: Request) -> None:
        try:
            response = await self._routes.respond(request, from_proxy=self._proxies.trusts(self._host))
        except Exception:
            self._log.exception("internal-error")
            response = plain(500, "The broker met a bug.")
        if request.method == "HEAD":
            response.body = b""
        self._respond(response)

    def _upgrade(self, request: Request, response: Response, early_data: bytes) -> None:
        path = request.path.partition("?")[0]
        address = self._proxies.client_of(self._host, request.headers.get_all("X-Forwarded-For"))
        origin = header(request, "Origin")
        if path not in SOCKET_PATHS and not _SOCKJS_PATH.fullmatch(path):
            self._respond(plain(404, "The WebSocket is at /ws."))
        elif response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            self._respond(response)
        elif origin and not allows_origin(self._settings.allow_origin, origin, header(request, "Host")):
            self._refuse(
                Fault("origin-refused", "Pages from this origin may not connect", limit="allow-origin")
            )
        elif self._connections.stopping:
            self._respond(plain(503, "The broker is stopping."))
        elif full := self._connections.limits.check(address):
            self._refuse(full)
        else:
            self.socket.write(response.serialize())
            self.connection_lost(None)
            kind = WebSocketTransport if path in SOCKET_PATHS else SockJsTransport
            transport = self._connections.open(kind, self.socket, address, self._accepted_at)
            if early_data:
                transport.data_received(early_data)

    def _refuse(self, fault: Fault) -> None:
        if not self.closed and fault.limit:
            self._metrics.limits[fault.limit] += 1
            self._log.info("refused", address=self._address.name, limit=fault.limit)
            self._respond(plain(_LIMIT_STATUS.get(fault.limit, 503), str(fault)))

    def _respond(self, response: Response) -> None:
        self.hang_up(response.serialize())


def _select_subprotocol(_: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    return next((Subprotocol(each) for each in SUBPROTOCOLS if each in offered), None)
