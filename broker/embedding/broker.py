"""The broker that a program embeds: a server, with the program's own routes and messages."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator, Mapping
from concurrent.futures import Future
from functools import cached_property
from typing import Any

from broker.access.authentication import Identity
from broker.access.grants import EVERYTHING
from broker.destinations.publishing import Publisher, encode_body, make_send
from broker.destinations.routes import Function, Route, RouteHandler
from broker.destinations.table import DestinationTable
from broker.server import Server
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from game.store.contract import Store


class Broker(Server):
    """Serves from entering `async with` until leaving it.

    A seed makes tosses, boards and entry codes repeat, which is for tests only.
    """

    async def advance(self, seconds: float) -> None:
        """Move the games' clock ahead. On return, the resulting steps are stored and published."""
        if not seconds >= 0:
            raise ValueError("the clock only moves ahead")
        await self._advance(seconds)

    def route(
        self, destination: str, *, to: str | None = None, timeout: float = 10
    ) -> Callable[[Function], Function]:
        """Decorates a sync or async function of a `Message`, which then serves this destination.

        What it returns for a SEND goes to `to`, by default the same name under /topic/.
        What it returns for a SUBSCRIBE goes to that subscriber alone.
        """

        def register(function: Function) -> Function:
            route = self._routes[destination] = Route(destination, function, to, timeout)
            if self._is_serving:
                self._table.add({route.row: self._route_handler})
            return function

        return register

    def publish(
        self, destination: str, body: object, headers: Mapping[str, object] | None = None
    ) -> Awaitable[None]:
        """Send to a topic, a queue or a user. On the broker's own loop, await it to know that it is done."""
        if not self._is_serving:
            raise RuntimeError("the broker is not running")
        content_type, data = encode_body(body)
        given = {name: str(value) for name, value in (headers or {}).items()}
        send = make_send(destination, content_type | given, data)
        if destination.startswith("/app/") or not self._table.find(destination).accepts_send(destination):
            raise ValueError(f"cannot publish to {destination!r}: it is no topic, queue or user destination")
        done = asyncio.run_coroutine_threadsafe(self._send(send), self._connections.loop)
        if threading.get_ident() != self._thread_id:
            done.result()
        return _Published(done)

    async def _send(self, send: Send) -> None:
        # Not as the admin, or a route's variables could lead its answer to the results queue.
        publisher = Publisher(Identity(EVERYTHING, user=send.headers.get("user-id")))
        try:
            async with self._turn_to_publish:
                await publisher.send(self._table, send)
        except Fault as fault:
            self.log.error("publish-failed", destination=send.destination[:200], cause=str(fault))
            raise RuntimeError(str(fault)) from None

    @cached_property
    def _routes(self) -> dict[str, Route]:
        return {}

    def _destinations(self, store: Store) -> DestinationTable:
        table = super()._destinations(store)
        self._thread_id, self._turn_to_publish = threading.get_ident(), asyncio.Lock()
        self._route_handler = RouteHandler(self._routes, self.publish, self.log)
        table.add({route.row: self._route_handler for route in self._routes.values()})
        return table


class _Published:
    """The outcome of `publish`, which nobody has to await."""

    def __init__(self, done: Future[None]) -> None:
        self._done = done

    def __await__(self) -> Generator[Any, None, None]:
        return asyncio.shield(asyncio.wrap_future(self._done)).__await__()
