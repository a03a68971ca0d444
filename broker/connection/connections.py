"""All of one broker's client connections, and the parts that they share."""

import asyncio
from collections.abc import Awaitable
from itertools import count
from typing import Any

from broker.access.authentication import Authenticator
from broker.connection.limits import AddressLimit, open_file_limit
from broker.destinations.handler import Connection
from broker.destinations.table import DestinationTable
from broker.runtime.logs import Log
from broker.runtime.timer_wheel import TimerWheel
from broker.runtime.work_queue import WorkQueue
from broker.settings import Settings
from broker.stomp.frames import Fault
from broker.transport.addresses import Address
from broker.transport.writing import SocketPool

SPARE_FILES = 32  # for the store, /health, and telling people that the broker is full
SOCKETS_PER_PAGE = 6  # a browser opens this many to load one


class Connections(SocketPool):
    """Counts, limits and logs connections."""

    def __init__(
        self,
        broker_id: str,
        settings: Settings,
        table: DestinationTable,
        authenticator: Authenticator,
        work: WorkQueue,
        log: Log,
    ) -> None:
        super().__init__(settings)
        self.table = table
        self.authenticator = authenticator
        self.work = work
        self.log = log
        self.ids = map(f"{broker_id}.{{}}".format, count(1))
        self.by_id: dict[str, Connection] = {}
        self.tasks: set[asyncio.Future[Any]] = set()
        self.timers = TimerWheel()
        self.stopping = False
        # Sockets that have yet to say what they want.
        self.arriving = AddressLimit(settings.max_address_connections, SOCKETS_PER_PAGE)
        self._connected = AddressLimit(settings.max_address_connections)
        self._file_room = open_file_limit() - SPARE_FILES

    def check(self, address: Address) -> Fault | None:
        """Why one more connection cannot come in, if it cannot."""
        if len(self.by_id) >= (most := self.settings.max_connections) > 0:
            detail = f"The broker has {most} connections"
            return Fault("too-many-connections", detail, limit="max-connections")
        if len(self.by_id) >= self._file_room:
            return Fault("too-many-connections", "The broker can open no more files", limit="open-files")
        return self._connected.check(address)

    def add(self, connection: Connection) -> None:
        refusal = self.check(connection.address)
        self.by_id[connection.id] = connection
        self._connected.add(connection.address)
        self.log.metrics.connections[connection.transport.name] += 1
        if refusal:
            connection.fail(refusal)
        elif self.stopping:
            connection.stop()

    def admit(self, connection: Connection) -> None:
        address, transport = connection.address, connection.transport.name
        if connection.grants.everything:  # such as a relay, which has a connection for each of its users
            self._connected.remove(address)
        self.log.info("connect", connection=connection.id, address=address.name, transport=transport)

    def remove(self, connection: Connection, fields: dict[str, object]) -> None:
        del self.by_id[connection.id]
        if not connection.grants.everything:
            self._connected.remove(connection.address)
        self.log.metrics.connections[connection.transport.name] -= 1
        self.log.info("disconnect", connection=connection.id, address=connection.address.name, **fields)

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

    def start_task(self, work: Awaitable[object]) -> asyncio.Future[Any]:
        task = asyncio.ensure_future(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task
