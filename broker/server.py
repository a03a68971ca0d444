"""A whole broker, to run in any asyncio program."""

import asyncio
import socket
import ssl
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from random import Random, SystemRandom
from time import monotonic
from typing import Any, Self

from platformdirs import user_state_path

from broker.access import Access
from broker.hub import Hub
from broker.logs import Log
from broker.settings import Settings, StartupError
from broker.transport.addresses import authority
from broker.transport.http import HttpSocket
from broker.transport.listeners import BACKLOG, listen, tls_context
from broker.transport.pages import Pages
from broker.transport.sockets import Socket
from broker.transport.tcp import TcpLink
from game.catalog import installed_games
from game.sessions.draft import World
from game.store import store_at
from game.store.contract import StoreError

# When the broker stops: for the frames in flight to take effect, then for clients to answer the close.
FINISHING_SECONDS = 5.0
GOODBYE_SECONDS = 1.0


class Broker:
    """Serves from entering `async with` until leaving it.

    A seed makes tosses, boards and entry codes repeat, which is for tests only.
    """

    def __init__(self, settings: Settings | None = None, *, seed: int | None = None) -> None:
        self._settings = settings or Settings()
        self._seed = seed

    @property
    def port(self) -> int:
        return self._port

    @property
    def tcp_port(self) -> int | None:
        return self._tcp_port

    @property
    def url(self) -> str:
        """Where a STOMP client on this machine connects."""
        return f"ws{self.http_url.removeprefix('http')}/ws"

    @property
    def http_url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self._settings.host, self._settings.host)
        return f"{'https' if self._settings.tls_cert else 'http'}://{authority(host, self._port)}"

    async def advance(self, seconds: float) -> None:
        """Move the games' clock ahead. On return, all that fell due has been stored and published."""
        if not seconds >= 0:
            raise ValueError("the clock only moves ahead")
        await self._hub.service.advance(round(seconds * 1000))

    async def serve_forever(self) -> None:
        """Wait until cancelled. If the broker itself fails, raise that."""
        ended, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as resources:
            await self._start(resources)
            self._resources = resources.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    async def _start(self, resources: AsyncExitStack) -> None:
        settings = self._settings
        journal = Log(settings.log_level, settings.log_format)
        resources.callback(journal.flush)
        log = journal.logger
        access, tls = Access(settings), tls_context(settings)
        main = resources.enter_context(listen(settings.host, settings.port))
        tcp = (
            None
            if settings.tcp_port is None
            else resources.enter_context(listen(settings.host, settings.tcp_port))
        )
        self._port: int = main.getsockname()[1]
        self._tcp_port: int | None = tcp.getsockname()[1] if tcp else None

        games = installed_games(
            lambda name, error: log.error("game-not-loaded", game=name, cause=repr(error))
        )
        try:
            store = store_at(store_address(settings), fsync=settings.fsync)
            world = World(
                games, store, settings, SystemRandom() if self._seed is None else Random(self._seed)
            )
            await store.open(world.clock.now())
        except StoreError as error:
            raise StartupError(str(error)) from error
        resources.push_async_callback(lambda: store.close(world.clock.now()))

        hub = self._hub = Hub(settings, access, world, log)
        self._tasks = [asyncio.create_task(hub.ticker.run()), *hub.service.start()]
        self._servers: list[asyncio.Server] = []
        resources.push_async_callback(self._stop)
        pages = Pages(hub)
        await self._accept(main, lambda: HttpSocket(hub, pages), tls)
        if tcp:
            await self._accept(tcp, lambda: TcpLink(hub), tls)

    async def _accept(
        self, listener: socket.socket, factory: Callable[[], Socket], tls: ssl.SSLContext | None
    ) -> None:
        patience = self._settings.connect_seconds if tls else None
        server = await self._hub.loop.create_server(
            factory, sock=listener, backlog=BACKLOG, ssl=tls, ssl_handshake_timeout=patience
        )
        self._servers.append(server)

    async def _stop(self) -> None:
        hub = self._hub
        hub.stopping = True
        hub.service.stop_timers()
        await _wait_until(lambda: not any(each.is_busy for each in hub.sockets), FINISHING_SECONDS)
        await hub.service.stop()
        if hub.errands:
            await asyncio.wait(hub.errands)
        for each in list(hub.sockets):
            each.stop()
        await _wait_until(lambda: not hub.sockets, GOODBYE_SECONDS)
        for server in self._servers:
            server.close()
        for each in list(hub.sockets):
            each.transport.abort()
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    give_up_at = monotonic() + seconds
    while not condition() and monotonic() < give_up_at:  # noqa: ASYNC110
        await asyncio.sleep(0.005)


def store_address(settings: Settings) -> str:
    if settings.store is not None:
        return settings.store
    if settings.port == 0:
        return "memory"
    return f"sqlite:{user_state_path('turtleship', appauthor=False) / f'broker-{settings.port}.sqlite'}"


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    """Run on uvloop where the platform has it."""
    try:
        import uvloop
    except ImportError:
        asyncio.run(main)
    else:
        uvloop.run(main)
