"""Builds a broker from its parts, top down, and takes it apart again."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from functools import partial
from random import Random, SystemRandom
from time import monotonic
from typing import Any, Self

import msgspec
from websockets.frames import CloseCode

from broker.access.authentication import Authenticator
from broker.connection.client_connection import TcpAcceptor
from broker.connection.connections import Connections
from broker.destinations.games.delivery import CREATED, JOINED, SESSION_TOPIC, GameDelivery
from broker.destinations.games.handler import APP, GameHandler
from broker.destinations.handler import Handler
from broker.destinations.queues.handler import QueueHandler
from broker.destinations.queues.headers import QUEUE, TEMP_QUEUE, TOPIC, USER
from broker.destinations.subscribers import Subscribers
from broker.destinations.table import DestinationTable
from broker.destinations.tokens import REFRESH_TOKEN, TokenHandler
from broker.destinations.topics.fan_out import FanOut
from broker.destinations.topics.handler import TopicHandler
from broker.destinations.users import BROKERS_OWN, UserHandler
from broker.http.connection import HttpConnection
from broker.http.routes import Routes
from broker.runtime.logs import Log, LogListener
from broker.runtime.metrics import Metrics
from broker.runtime.work_queue import WorkQueue
from broker.settings import Settings, StartupError
from broker.transport.addresses import authority
from broker.transport.sockets import BACKLOG, listen
from broker.transport.tls import reload_certificate, tls_context
from game.core.model.inputs import Policy
from game.plugins.catalog import Catalog, installed_games
from game.service.clock import Clock
from game.service.service import SessionService
from game.store import store_at
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.queues import REPLY_QUEUE, SUBSCRIPTION

# When the broker stops: for the frames in progress to take effect, then for clients to answer the close.
FINISHING_SECONDS = 5.0
GOODBYE_SECONDS = 1.0


class Server:
    """A broker, which serves inside `async with`. Tests may hand it a clock, an unopened store and games."""

    port: int
    tcp_port: int | None
    url: str  # where a STOMP client on this machine connects
    http_url: str

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        seed: int | None = None,
        clock: Clock | None = None,
        store: Store | None = None,
        games: Catalog | None = None,
        on_log: LogListener | None = None,
    ) -> None:
        self._settings = settings = settings or Settings()
        self._policy = msgspec.convert(settings, Policy, from_attributes=True)
        self._seed = settings.seed if seed is None else seed
        self._random = SystemRandom() if self._seed is None else Random(self._seed)
        self._clock = clock or Clock()
        self._store = store
        self._games = games
        self._on_log = on_log
        self.broken_games: dict[str, BaseException] = {}
        self._is_serving = False

    def reload(self) -> None:
        """Read the certificate and the JWT key again. What cannot be read stays as it was."""
        parts: dict[str, Callable[[], None]] = {
            "tls-cert": partial(reload_certificate, self._settings, self._tls),
            "jwt-public-key": self._authenticator.reload,
        }
        is_whole = True
        for name, load in parts.items():
            try:
                load()
            except StartupError as error:
                is_whole = False
                self.log.error("reload-failed", setting=name, cause=str(error))
        if is_whole:
            self.log.info("reloaded")

    async def serve_forever(self) -> None:
        """Wait until cancelled. If the broker itself fails, raise that."""
        await asyncio.shield(self._supervisor)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as resources:
            await self._start(resources)
            self._leave = asyncio.Event()
            self._supervisor = asyncio.create_task(self._supervise(resources.pop_all()))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._leave.set()
        await asyncio.shield(self._supervisor)

    async def _supervise(self, resources: AsyncExitStack) -> None:
        """Stop when asked, or when a background task ends: a broker never stays up half dead."""
        async with resources:
            self._tasks.append(asyncio.create_task(self._leave.wait()))
            ended, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
            if not self._leave.is_set():
                task = ended.pop()
                error = (None if task.cancelled() else task.exception()) or RuntimeError(f"{task} has ended")
                self.log.critical("broker-failed", exc_info=error)
                raise error

    async def _start(self, resources: AsyncExitStack) -> None:
        settings = self._settings
        metrics = self.metrics = Metrics()
        log = self.log = Log(settings.log_level, settings.log_format, metrics, self._on_log)
        resources.callback(log.close)
        authenticator = self._authenticator = Authenticator(settings, log)
        tls = self._tls = tls_context(settings)
        ports = [port for port in (settings.port, settings.tcp_port) if port is not None]
        listeners = [resources.enter_context(listen(settings.host, port)) for port in ports]
        self.port = listeners[0].getsockname()[1]
        self.tcp_port = listeners[1].getsockname()[1] if listeners[1:] else None
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        self.http_url = f"{'https' if tls else 'http'}://{authority(host, self.port)}"
        self.url = f"ws{self.http_url.removeprefix('http')}/ws"

        games = self._games or installed_games(self.broken_games.__setitem__, settings.game)
        for name, failure in self.broken_games.items():
            log.error("game-not-loaded", game=name, cause=repr(failure), exc_info=failure)
        if self.broken_games and (settings.game or settings.reload):  # open pages wait for the mended game
            raise StartupError(
                "; ".join(f"{name} did not load: {why}" for name, why in self.broken_games.items())
            )
        try:
            store = self._store or store_at(store_address(settings), fsync=settings.fsync, warn=log.warning)
            await self._clock.set_by(store)
            await store.open(self._clock.now())
        except StoreError as error:
            raise StartupError(str(error)) from error
        resources.push_async_callback(lambda: store.close(self._clock.now()))

        followers, work = Subscribers(), WorkQueue()
        delivery = GameDelivery(followers, metrics)
        self.service = SessionService(
            games, store, self._policy, self._clock, self._random, delivery, self._close_clients, log
        )
        self._game_handler = GameHandler(self.service, followers, store.bus)
        self._queue_handler = QueueHandler(store, settings, self._clock, log)
        resources.push_async_callback(self._queue_handler.rounds.flush)  # what the last connections left
        self._table = table = self._destinations(store)
        connections = Connections(store.broker_id, settings, table, authenticator, work, log)
        self._connections, self._is_serving = connections, True

        self._tasks: list[asyncio.Task[Any]] = [asyncio.create_task(connections.timers.run())]
        self._tasks += self.service.start()
        self._tasks.append(asyncio.create_task(self._queue_handler.rounds.run()))
        self._servers: list[asyncio.Server] = []
        resources.push_async_callback(self._stop)
        acceptors: list[Callable[[], asyncio.Protocol]] = [
            # A work queue of its own, so that a flood of requests delays no STOMP frame.
            partial(HttpConnection, connections, Routes(connections, games, self.service), WorkQueue()),
            partial(TcpAcceptor, connections),
        ]
        serve = partial(asyncio.get_running_loop().create_server, backlog=BACKLOG, ssl=tls)
        patience = settings.connect_seconds if tls else None
        for listener, accept in zip(listeners, acceptors, strict=False):
            self._servers.append(await serve(accept, sock=listener, ssl_handshake_timeout=patience))

    def _destinations(self, store: Store) -> DestinationTable:
        game_rows = [APP, SESSION_TOPIC, CREATED, JOINED, *(f"/user{name}" for name in BROKERS_OWN)]
        rows: dict[str, Handler] = dict.fromkeys(game_rows, self._game_handler)
        rows[REFRESH_TOKEN] = TokenHandler(self._authenticator)
        if self._settings.test_controls:  # what a default broker does not use is not imported
            from broker.destinations.controls import TEST, ControlHandler

            self.log.warning("test-controls-on")
            rows[TEST] = ControlHandler(
                self.service, lambda each: self._connections.cut(each), self._advance, self._reset
            )
        if self._settings.admin_token:
            from broker.destinations.admin import ADMIN, AdminHandler

            rows[ADMIN] = AdminHandler(self.service, store, self._policy, self._clock, self.log)
        queues = rows[QUEUE] = self._queue_handler  # with --no-relay, it serves the results queue alone
        advice = "Send commands to /app/…, and subscribe to /topic/session/… and /user/queue/errors"
        if self._settings.no_relay:
            advice += "; plain topics are off, as are queues and user messages."
            return DestinationTable(rows, queues, advice)
        advice += ". Messages go to /topic/…, /queue/… or /user/NAME/queue/…."
        fan_out = FanOut()
        rows |= {SUBSCRIPTION: queues, TEMP_QUEUE: queues.replies, REPLY_QUEUE: queues.replies}
        rows[TOPIC] = TopicHandler(fan_out, queues)
        rows[USER] = UserHandler(fan_out, queues)
        return DestinationTable(rows, queues, advice)

    async def _advance(self, seconds: float) -> None:
        await self._queue_handler.rounds.catch_up()  # what has happened is timed before the move
        await self.service.advance(round(seconds * 1000))
        await self._queue_handler.rounds.catch_up()

    async def _reset(self) -> None:
        await self.service.reset()
        await self._queue_handler.reset()
        self._random.seed(self._seed)
        self._clock.reset()

    def _close_clients(self, reason: str) -> None:
        for client in self._connections.by_id.values():
            client.close(CloseCode.SERVICE_RESTART, reason)

    async def _stop(self) -> None:
        connections, clients = self._connections, self._connections.by_id.values()
        connections.stop()
        self._game_handler.keep_seats()
        self.service.stop_timers()
        await _wait_until(lambda: not any(each.is_mid_frame for each in clients), FINISHING_SECONDS)
        self._is_serving = False
        await self.service.stop()
        self._close_clients("broker-stopping")
        await _wait_until(lambda: not connections.tasks, GOODBYE_SECONDS)
        for each in connections.sockets:
            each.hang_up()
        await _wait_until(lambda: not (connections.sockets or clients), GOODBYE_SECONDS)
        for server in self._servers:
            server.close()
        for each in list(connections.sockets):
            each.socket.abort()
        for task in (tasks := [*self._tasks, *connections.tasks]):
            task.cancel()
        await asyncio.wait(tasks)


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    give_up_at = monotonic() + seconds
    while not condition() and monotonic() < give_up_at:  # noqa: ASYNC110
        await asyncio.sleep(0.005)


def store_address(settings: Settings) -> str:
    if settings.store is not None:
        return settings.store
    if settings.port == 0 or settings.test_controls:
        return "memory"
    from platformdirs import user_state_path

    return f"sqlite:{user_state_path('turtleship', appauthor=False) / f'broker-{settings.port}.sqlite'}"


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    """Run on uvloop where the platform has it."""
    try:
        import uvloop
    except ImportError:
        asyncio.run(main)
    else:
        uvloop.run(main)
