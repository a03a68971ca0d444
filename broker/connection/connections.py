"""All of one broker's client connections."""

import asyncio
from collections.abc import Awaitable, Sequence
from functools import partial
from itertools import count
from time import monotonic
from typing import Any, cast

from broker.access.authentication import Authenticator, Identity
from broker.connection.client_connection import ClientConnection
from broker.connection.limits import ConnectionLimits
from broker.destinations.table import DestinationTable
from broker.runtime.memory_budget import MemoryBudget
from broker.runtime.metrics import Metrics
from broker.runtime.timer_wheel import TimerWheel
from broker.runtime.work_queue import WorkQueue
from broker.settings import Settings
from broker.stomp.frames import Fault
from broker.stomp.protocol import StompProtocol
from broker.transport.addresses import Address, address_of
from broker.transport.base import Transport
from broker.transport.sockets import Socket, peer_host
from broker.transport.writing import WriteBatcher
from game.logger import Logger


class Connections:
    """Makes connections, and authenticates, counts and logs them."""

    def __init__(
        self,
        broker_id: str,
        settings: Settings,
        table: DestinationTable,
        authenticator: Authenticator,
        metrics: Metrics,
        work: WorkQueue,
        log: Logger,
    ) -> None:
        self.by_id: dict[str, ClientConnection] = {}
        self.sockets: set[Socket] = set()  # also those of HTTP requests, and those that linger after a close
        self.tasks: set[asyncio.Future[Any]] = set()
        self.limits = ConnectionLimits(settings)
        self.timers = TimerWheel()
        self.stopping = False
        self._ids = map(f"{broker_id}.{{}}".format, count(1))
        self._batcher = WriteBatcher()
        self.budget = MemoryBudget(settings.max_buffer_bytes)
        self._work = work
        self._settings = settings
        self._table = table
        self._authenticator = authenticator
        self._handshake_tokens: dict[str, Sequence[str]] = {}  # by connection, until its CONNECT
        self._metrics = metrics
        self._log = log

    def open(
        self,
        kind: type[Transport],
        socket: asyncio.Transport,
        address: Address,
        accepted_at: float,
        handshake_tokens: Sequence[str] = (),
    ) -> Transport:
        """Start to speak STOMP on a socket."""
        settings, refusal = self._settings, self.limits.check(address)
        protocol = StompProtocol(settings, can_ping=kind.can_ping, text_only=kind.text_only)
        make_transport = partial(
            kind, socket, self.sockets, self._batcher, self.budget, protocol.decoder, settings
        )
        connection = ClientConnection(
            next(self._ids), address, protocol, make_transport, self._table, self.timers, self._work, self
        )
        self.by_id[connection.id] = connection
        if handshake_tokens:
            self._handshake_tokens[connection.id] = handshake_tokens
        self.limits.add(address.name)
        self._metrics.connections[kind.name] += 1
        self.timers.schedule(connection, accepted_at + settings.connect_seconds)
        if refusal:
            connection.fail(refusal)
        elif self.stopping:
            connection.stop()
        return connection.transport

    def cut(self, connection_id: str) -> bool:
        """End a connection with no goodbye, as a failed network does. Returns whether there was one."""
        if connection := self.by_id.get(connection_id):
            connection.transport.socket.abort()
        return connection is not None

    def stop(self) -> None:
        """Let the frames in progress finish, and start no others."""
        self.stopping = True
        for connection in self.by_id.values():
            connection.stop()

    def authenticate(
        self, connection: ClientConnection, headers: dict[str, str]
    ) -> Identity | Awaitable[Identity]:
        tokens = self._handshake_tokens.pop(connection.id, ())
        return self._authenticator.identify(headers, connection.address, tokens)

    def admit(self, connection: ClientConnection) -> None:
        address, transport = connection.address.name, connection.transport.name
        if connection.grants.everything:  # such as a relay, which has a connection for each of its users
            self.limits.exempt(address)
        self._log.info("connect", connection=connection.id, address=address, transport=transport)

    def start_task(self, work: Awaitable[object]) -> asyncio.Future[Any]:
        task = asyncio.ensure_future(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    def report(self, connection: ClientConnection, error: Exception) -> None:
        if not isinstance(error, Fault):
            self._log.error("internal-error", connection=connection.id, exc_info=error)
        elif error.limit:
            self._metrics.limits[error.limit] += 1

    def remove(self, connection: ClientConnection, reason: str) -> None:
        del self.by_id[connection.id]
        self._handshake_tokens.pop(connection.id, None)
        self.limits.remove(connection.address.name, is_exempt=connection.grants.everything)
        self._metrics.connections[connection.transport.name] -= 1
        record: dict[str, object] = {"connection": connection.id, "address": connection.address.name}
        for handler in self._table.handlers:
            connection.guard(lambda closed: record.update(closed(connection) or {}), handler.closed)
        self._log.info("disconnect", **record, reason=reason)


class TcpAcceptor(asyncio.Protocol):
    """Hands a new socket straight to a connection: STOMP over plain TCP has no handshake."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        address = address_of(peer_host(transport))
        self._connections.open(Transport, cast(asyncio.Transport, transport), address, monotonic())
