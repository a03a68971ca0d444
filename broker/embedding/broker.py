"""The broker that a program embeds: a server, with the program's own routes and messages."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property

from broker.destinations.routes import Function, Route, RouteHandler, make_route
from broker.destinations.table import DestinationTable
from broker.destinations.topics.fan_out import FanOut
from broker.server import Server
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
            route = self._routes[destination] = make_route(destination, function, to, timeout)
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
        return self._publisher.publish(destination, body, headers)

    @cached_property
    def _routes(self) -> dict[str, Route]:
        return {}

    def _destinations(self, store: Store, fan_out: FanOut) -> DestinationTable:
        table = super()._destinations(store, fan_out)
        self._route_handler = RouteHandler(self._routes, self.publish, self.log)
        table.add({route.row: self._route_handler for route in self._routes.values()})
        return table
