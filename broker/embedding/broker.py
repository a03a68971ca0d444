"""The public face of a broker."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Self

from broker.destinations.routes import Function
from broker.server import Server
from broker.settings import Settings


class Broker:
    """Serves from entering `async with` until leaving it.

    A seed makes tosses, boards and entry codes repeat, which is for tests only.
    """

    def __init__(self, settings: Settings | None = None, *, seed: int | None = None) -> None:
        self._server = Server(settings or Settings(), seed=seed)

    @property
    def port(self) -> int:
        return self._server.port

    @property
    def tcp_port(self) -> int | None:
        return self._server.tcp_port

    @property
    def url(self) -> str:
        """Where a STOMP client on this machine connects."""
        return self._server.url

    @property
    def http_url(self) -> str:
        return self._server.http_url

    async def advance(self, seconds: float) -> None:
        """Move the games' clock ahead. On return, the resulting steps are stored and published."""
        await self._server.advance(seconds)

    def route(
        self, destination: str, *, to: str | None = None, timeout: float = 10
    ) -> Callable[[Function], Function]:
        """Decorates a sync or async function of a `Message`, which then serves this destination.

        What it returns for a SEND goes to `to`, by default the same name under /topic/.
        What it returns for a SUBSCRIBE goes to that subscriber alone.
        """
        return self._server.route(destination, to=to, timeout=timeout)

    def publish(
        self, destination: str, body: object, headers: Mapping[str, object] | None = None
    ) -> Awaitable[None]:
        """Send to a topic, a queue or a user. On the broker's own loop, await it to know that it is done."""
        return self._server.publish(destination, body, headers)

    async def serve_forever(self) -> None:
        """Wait until cancelled. If the broker itself fails, raise that."""
        await self._server.serve_forever()

    async def __aenter__(self) -> Self:
        await self._server.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._server.__aexit__()
