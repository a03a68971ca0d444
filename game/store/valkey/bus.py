"""Pub/sub on one connection, which comes back by itself and then reports the gap."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import RedisError

from game.store.contract import StoreSilent
from game.store.valkey.engine import PATIENCE_SECONDS, Engine

RETRY_SECONDS = 0.2


class ValkeyBus:
    def __init__(self, engine: Engine) -> None:
        self.on_gap: Callable[[], None] = lambda: None
        self._engine = engine
        self._receivers: dict[bytes, Callable[[bytes], None]] = {}
        self._outbox: asyncio.Queue[tuple[str | bytes, ...]] | None = None  # None while disconnected
        self._pongs: deque[asyncio.Future[bool]] = deque()
        self._subscribes = self._subscribes_confirmed = 0

    @property
    def unconfirmed(self) -> bool:
        """Whether a `listen` may not hold yet."""
        return self._subscribes_confirmed < self._subscribes

    def open(self) -> None:
        self._outbox = asyncio.Queue()
        self._keeper = asyncio.create_task(self._stay_connected())

    async def close(self) -> None:
        self._keeper.cancel()
        await asyncio.wait([self._keeper])

    def listen(self, channel: str, receive: Callable[[bytes], None]) -> None:
        self._receivers[self._name(channel)] = receive
        self._subscribe(self._name(channel))

    def unlisten(self, channel: str) -> None:
        del self._receivers[self._name(channel)]
        self._send("UNSUBSCRIBE", self._name(channel))

    async def publish(self, channel: str, message: bytes) -> None:
        await self._engine.call("PUBLISH", self._name(channel), message)

    async def catch_up(self) -> None:
        # The engine answers in order, so a pong follows all that it sent before.
        if self._outbox is not None:
            subscribes = self._subscribes
            pong: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
            self._pongs.append(pong)
            self._send("PING")
            await asyncio.wait([pong], timeout=PATIENCE_SECONDS)
            if not pong.done():
                self._send("QUIT")
            elif pong.result():
                self._subscribes_confirmed = max(self._subscribes_confirmed, subscribes)
                return
        raise StoreSilent("cannot reach the engine: its pub/sub connection is down")

    def _name(self, channel: str) -> bytes:
        return (self._engine.channel_prefix + channel).encode()

    def _subscribe(self, name: bytes) -> None:
        self._subscribes += 1
        self._send("SUBSCRIBE", name)

    def _send(self, *command: str | bytes) -> None:
        if self._outbox is not None:
            self._outbox.put_nowait(command)

    async def _stay_connected(self) -> None:
        while True:
            connection = self._engine.pool.make_connection()  # type: ignore[no-untyped-call]
            try:
                await self._converse(connection)
            except* (RedisError, OSError):
                pass  # the callers of catch_up report it
            finally:
                self._outbox = None
                while self._pongs:
                    self._pongs.popleft().set_result(False)
                with suppress(RedisError):
                    await connection.disconnect(nowait=True)
            await asyncio.sleep(RETRY_SECONDS)

    async def _converse(self, connection: AbstractConnection) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await connection.connect()  # type: ignore[no-untyped-call]
        if self._outbox is None:
            self._outbox = asyncio.Queue()
            for name in self._receivers:
                self._subscribe(name)
            self.on_gap()
        async with asyncio.TaskGroup() as both:
            both.create_task(self._write(connection, self._outbox))
            both.create_task(self._read(connection))

    async def _write(
        self, connection: AbstractConnection, outbox: asyncio.Queue[tuple[str | bytes, ...]]
    ) -> None:
        while True:
            commands = [await outbox.get()]
            commands += [outbox.get_nowait() for _ in range(outbox.qsize())]
            if ("QUIT",) in commands or not connection.is_connected:
                raise ConnectionError("the engine has gone quiet")
            await connection.send_packed_command(connection.pack_commands(commands), check_health=False)

    async def _read(self, connection: AbstractConnection) -> None:
        while True:
            match await connection.read_response():
                case [b"message", name, message]:
                    if receive := self._receivers.get(name):
                        receive(message)
                case [b"pong", _] | b"PONG":
                    self._pongs.popleft().set_result(True)
