"""A socket on the main port: HTTP requests, one at a time, until it closes or becomes a WebSocket."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from time import monotonic

from broker.connection.client_connection import ClientConnection
from broker.connection.connections import Connections
from broker.http import handshake
from broker.http.exchange import MOST_HEAD_BYTES, HttpExchange, HttpRequest, HttpResponse, plain, refusal
from broker.http.origins import allows_origin, cors_headers
from broker.http.routes import Routes
from broker.runtime.work_queue import WorkQueue
from broker.stomp.frames import Fault
from broker.transport.addresses import Address, Proxies, address_of
from broker.transport.sockets import Socket, peer_host

BODY_SLICE_BYTES = 4_096  # read in one turn of the loop

_FIRST_SEGMENT = re.compile(rb"[A-Z]{1,8} /[\w.]{0,32}|")


class HttpConnection(Socket):
    """Reads a request's head, waits its turn in the queue, and answers."""

    unsent_bytes = 0  # as the memory budget sees it

    def __init__(self, connections: Connections, routes: Routes, queue: WorkQueue) -> None:
        super().__init__(connections.sockets)
        self._connections = connections
        self._settings = connections.settings
        self._routes = routes
        self._queue = queue
        self._proxies = Proxies(self._settings.trusted_proxy)
        self._unread = bytearray()
        self._exchange = HttpExchange(self._settings.max_frame_bytes)
        self._is_busy = False  # with a request
        self._has_answered = False
        self._socket_is_full = False
        self._input_changed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._host = peer_host(transport)
        self._address = address_of(self._host)
        self._from_proxy = self._proxies.trusts(self._host)
        self._start_timeout()
        crowded = self._connections.arriving.check(self._address)
        self._connections.arriving.add(self._address)
        if crowded and not self._from_proxy:
            self._refuse(crowded)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        self._input_changed.set()
        self._timeout.cancel()
        self._connections.arriving.remove(self._address)

    def data_received(self, data: bytes) -> None:
        if not self.closed:
            self._unread += data
            self._input_changed.set()
            if len(self._unread) >= MOST_HEAD_BYTES:
                self.socket.pause_reading()
            self._guard(self._look_for_request)

    def eof_received(self) -> bool:
        """A client that has only stopped sending still gets its answers."""
        self.got_eof = True
        self._input_changed.set()
        return (self._is_busy or self._socket_is_full) and not self.closed and self.socket.can_write_eof()

    def pause_writing(self) -> None:
        self._socket_is_full = True

    def resume_writing(self) -> None:
        self._socket_is_full = False
        self._guard(self._look_for_request)

    def shed(self) -> None:
        self._refuse(Fault("out-of-memory", "The broker is short of memory", limit="max-buffer-bytes"))

    def _guard(self, work: Callable[[], None]) -> None:
        """Whatever goes wrong in this call costs this request only."""
        try:
            if not self.closed:
                work()
        except Fault as fault:
            self._refuse(fault)
        except Exception as error:
            self._connections.log.error("internal-error", exc_info=error)
            self._exchange = HttpExchange(0)
            self._respond(plain(500, "The broker has a bug. Its log has the details."), close=True)

    def _submit(self, work: Callable[[], None]) -> None:
        self._queue.add(partial(self._guard, work), self._group)

    def _look_for_request(self) -> None:
        if self._is_busy or self._socket_is_full:
            return
        if head := self._exchange.take_head(self._unread):
            self._timeout.cancel()
            self._is_busy = True
            # So a flood of one route from one address delays only itself.
            self._group = self._address.name, _FIRST_SEGMENT.findall(head, 0, 64)[0]
            self._submit(partial(self._serve, head, monotonic() - self._waiting_since))
        elif self.got_eof:
            self.socket.close()
        else:
            self.socket.resume_reading()

    def _serve(self, head: bytes, seconds_used: float) -> None:
        request = self._exchange.read(head, from_proxy=self._from_proxy)
        client = self._proxies.client_of(self._host, request.header("x-forwarded-for"))
        address = address_of(client, request.is_forwarded)
        is_upgrade = request.header("upgrade").lower() == "websocket"
        if self._connections.stopping and (is_upgrade or request.method == "POST"):
            raise Fault("broker-stopping", "The broker is stopping.")
        if is_upgrade:
            self._upgrade(request, address, monotonic() - seconds_used)  # time in the queue is not theirs
            return
        response = self._routes.respond(request, address, self._read_body)
        if isinstance(response, HttpResponse):
            self._respond(response)
        else:
            self._connections.start_task(response).add_done_callback(self._response_ready)

    async def _read_body(self) -> bytes:
        exchange = self._exchange
        try:
            async with asyncio.timeout(self._settings.connect_seconds):
                if not self.closed:
                    self.socket.write(exchange.ask_for_body())
                while not exchange.is_read:
                    self._connections.budget.update(self, len(exchange.body))  # which may close it
                    rest = exchange.read_body(await self._next_slice())
                    self._unread[:0] = rest
        except TimeoutError:
            raise Fault("connect-timeout", "The body came too slowly", limit="connect-seconds") from None
        finally:
            self._connections.budget.forget(self)
        return bytes(exchange.body)

    async def _next_slice(self) -> bytes:
        await asyncio.sleep(0)
        while not (self._unread or self.got_eof or self.closed):
            self._input_changed.clear()
            self.socket.resume_reading()
            await self._input_changed.wait()
        data = b"" if self.closed else bytes(self._unread[:BODY_SLICE_BYTES])
        del self._unread[:BODY_SLICE_BYTES]
        return data

    def _response_ready(self, response: asyncio.Future[HttpResponse]) -> None:
        if not response.cancelled():
            self._submit(lambda: self._respond(response.result()))

    def _upgrade(self, request: HttpRequest, address: Address, accepted_at: float) -> None:
        kind = handshake.transport_at(self._settings.endpoint, request.path)
        is_good, response = handshake.accept(request)
        if not is_good:
            self.hang_up(response)
        elif request.header("origin") and not allows_origin(self._settings, request):
            advice = (
                "Pages from this origin may not connect. If it is the broker's own address, "
                "give it as --public-url, and otherwise as --allow-origin"
            )
            self._refuse(Fault("origin-refused", advice, limit="allow-origin"))
        elif full := self._connections.check(address):
            self._refuse(full)
        elif not self.socket.is_closing():
            self.socket.write(response)
            self.socket.resume_reading()
            self.connection_lost(None)
            tokens = handshake.tokens_in(request)
            client = ClientConnection(self._connections, kind, self.socket, address, accepted_at, tokens)
            if self._unread:
                client.transport.data_received(bytes(self._unread))
            if self.got_eof:
                client.transport.eof_received()

    def _respond(self, response: HttpResponse, *, close: bool = False) -> None:
        if self.closed or self.socket.is_closing():
            return
        exchange, self._exchange = self._exchange, HttpExchange(self._settings.max_frame_bytes)
        response.headers |= cors_headers(self._settings, exchange.request)
        self.socket.writelines(exchange.write(response, close=close or self._connections.stopping))
        self._has_answered, self._is_busy = True, False
        if exchange.keeps_alive:
            self._start_timeout()
            self._guard(self._look_for_request)
        else:
            self.hang_up()

    def hang_up(self, last_bytes: bytes = b"") -> None:
        super().hang_up(last_bytes)
        if self._has_answered and self._connections.stopping:
            self.socket.close()  # a browser does not notice that an idle connection is half closed

    def _start_timeout(self) -> None:
        self._waiting_since = monotonic()
        self._timeout = asyncio.get_running_loop().call_later(self._settings.connect_seconds, self._time_out)

    def _time_out(self) -> None:
        if self._has_answered:
            self.hang_up()
        else:
            detail = f"No request came within {self._settings.connect_seconds:g} seconds"
            self._refuse(Fault("connect-timeout", detail, limit="connect-seconds"))

    def _refuse(self, fault: Fault) -> None:
        if not self.closed and fault.limit:
            self._connections.log.metrics.count_limit(fault.limit)
            self._connections.log.info("refused", address=self._address.name, limit=fault.limit)
        self._respond(refusal(fault), close=True)
