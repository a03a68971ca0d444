"""Pub/sub on one connection, which comes back by itself and then reports the gap."""

import asyncio
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import NoPermissionError, RedisError, ResponseError

from game.store.contract import Warn
from game.store.errors import StoreError, StoreSilent
from game.store.valkey.engine import PATIENCE_SECONDS, PREFIX, Engine

RETRY_SECONDS = 0.2
LARGE_MESSAGE_BYTES = 16 * 1024
WIDEST_PATTERN = f"{PREFIX}*".encode()  # an account with these channels may subscribe to no narrower one


class ValkeyBus:
    """A Bus on an engine. It connects on first use."""

    def __init__(self, engine: Engine, warn: Warn) -> None:
        self._warn = warn
        self._gap_receivers: list[Callable[[], None]] = []
        self._keeper: asyncio.Task[None] | None = None
        self._refusal: str | None = None  # why the engine ended the last connection
        self._large_message = asyncio.Lock()
        self._engine = engine
        self._receivers: dict[bytes, Callable[[bytes], None]] = {}
        self._prefix = self._pattern = b""
        self._prefix_receiver: Callable[[str, bytes], None] | None = None
        self._closed = False
        self._outbox: asyncio.Queue[tuple[str | bytes, ...]] | None = None  # None while disconnected
        self._pongs: deque[asyncio.Future[bool]] = deque()
        self._subscribes = self._subscribes_confirmed = 0

    @property
    def unconfirmed(self) -> bool:
        """Whether a `listen` may not hold yet."""
        return self._subscribes_confirmed < self._subscribes

    async def close(self) -> None:
        self._closed = True  # a connection that fails just now swallows the cancellation
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        await self._engine.close()

    def dial_again(self) -> None:
        self._send("QUIT")

    def listen_for_gaps(self, receive: Callable[[], None]) -> None:
        self._gap_receivers.append(receive)

    def listen(self, channel: str, receive: Callable[[bytes], None]) -> None:
        self._start()
        self._receivers[self._name(channel)] = receive
        self._subscribe("SUBSCRIBE", self._name(channel))

    def unlisten(self, channel: str) -> None:
        del self._receivers[self._name(channel)]
        self._send("UNSUBSCRIBE", self._name(channel))

    def listen_prefix(self, prefix: str, receive: Callable[[str, bytes], None]) -> None:
        self._start()
        self._prefix, self._prefix_receiver = self._name(prefix), receive
        self._pattern = self._pattern or self._prefix + b"*"
        self._subscribe("PSUBSCRIBE", self._pattern)

    def unlisten_prefix(self, prefix: str) -> None:
        self._prefix_receiver = None
        self._send("PUNSUBSCRIBE", self._pattern)

    async def publish(self, channel: str, message: bytes) -> None:
        if len(message) < LARGE_MESSAGE_BYTES:
            await self._engine.call("PUBLISH", self._name(channel), message)
            return
        # The engine closes a connection that falls far behind, so each is read before the next is sent.
        async with self._large_message:
            await self._engine.call("PUBLISH", self._name(channel), message)
            await self.catch_up()

    async def catch_up(self) -> None:
        if not self._keeper:
            return
        # The engine answers in order, so a pong follows all that it sent before.
        if self._outbox is not None:
            subscribes = self._subscribes
            pong: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
            self._pongs.append(pong)
            self._send("PING")
            await asyncio.wait([pong], timeout=PATIENCE_SECONDS)
            if not pong.done():
                self.dial_again()
            elif pong.result():
                self._subscribes_confirmed = max(self._subscribes_confirmed, subscribes)
                return
        if self._refusal:
            raise StoreError(f"the engine refused: {self._refusal}")
        raise StoreSilent("cannot reach the engine: its pub/sub connection is down")

    def _start(self) -> None:
        if not self._keeper:
            self._outbox = asyncio.Queue()
            self._keeper = asyncio.create_task(self._stay_connected())

    def _name(self, channel: str) -> bytes:
        return (self._engine.channel_prefix + channel).encode()

    def _subscribe(self, command: str, name: bytes) -> None:
        self._subscribes += 1
        self._send(command, name)

    def _send(self, *command: str | bytes) -> None:
        if self._outbox is not None:
            self._outbox.put_nowait(command)

    async def _stay_connected(self) -> None:
        while not self._closed:
            connection = self._engine.pool.make_connection()  # type: ignore[no-untyped-call]
            try:
                await self._converse(connection)
            except* ResponseError as errors:
                self._refusal = str(errors.exceptions[0])
            except* (RedisError, OSError):
                self._refusal = None  # the callers of catch_up report it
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
                self._subscribe("SUBSCRIBE", name)
            if self._prefix_receiver:
                self._subscribe("PSUBSCRIBE", self._pattern)
            for receive in self._gap_receivers:
                receive()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._write(connection, self._outbox))
            tasks.create_task(self._read(connection))
            tasks.create_task(self._keep_alive())

    async def _keep_alive(self) -> None:
        """Find out about a connection that has gone quiet, even if it only listens."""
        while True:
            await asyncio.sleep(PATIENCE_SECONDS)
            with suppress(StoreError):
                await self.catch_up()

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
            try:
                reply = await connection.read_response()
            except NoPermissionError as error:
                self._work_around(error)
                continue
            match reply:
                case [b"message", name, message]:
                    if receive := self._receivers.get(name):
                        receive(message)
                case [b"pmessage", _, name, message] if name.startswith(self._prefix):
                    channel = name.decode(errors="replace").removeprefix(self._engine.channel_prefix)
                    if self._prefix_receiver:
                        self._prefix_receiver(channel, message)
                case [b"pong", _] | b"PONG":
                    self._pongs.popleft().set_result(True)

    def _work_around(self, refusal: NoPermissionError) -> None:
        """An account's limits on patterns must not cost the channels that are listened to by name."""
        if re.search("'p(un)?subscribe'", str(refusal), re.IGNORECASE):
            self._warn("store-refuses-wildcards", cause=f"the engine refused: {refusal}")
        elif self._prefix_receiver and self._pattern != WIDEST_PATTERN:
            self._pattern = WIDEST_PATTERN
            self._subscribe("PSUBSCRIBE", self._pattern)
            self._pongs.appendleft(asyncio.get_running_loop().create_future())  # so all wait for a later pong
            self._send("PING")
        else:
            raise refusal
