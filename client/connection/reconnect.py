"""A connection that is opened again whenever it fails. It knows nothing of games."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

from client.connection.address import Endpoint
from client.connection.backoff import Backoff
from client.connection.stomp_connection import StompConnection
from client.connection.tokens import TokenCache, TokenSupplier
from client.errors import Closed, ConnectionFailed, FrameRejected, LoginRefused, UnreadableAnswer, refused
from game.wire.errors import ErrorType

T = TypeVar("T")


class Dialer:
    """Opens the connections of one client, and closes them all at its end."""

    def __init__(self, endpoint: Endpoint, supplier: TokenSupplier | None) -> None:
        self.endpoint = endpoint
        self._tokens = supplier and TokenCache(supplier)
        self.is_closed = False
        # Numbered, so that a request that is late on an old connection cannot take a seat from a new one.
        self._sequences = map(f"{secrets.token_urlsafe(9)}.{{}}".format, count(1))
        self._spare: StompConnection | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def check(self) -> None:
        """Prove the address and the login, and keep that connection for the first `dial`."""
        self._spare = await self.dial()

    async def dial(self) -> StompConnection:
        spare, self._spare = self._spare, None
        if spare and spare.is_open:
            return spare
        if not self._tokens:
            return await StompConnection.open(self.endpoint, next(self._sequences))
        try:
            stomp = await self._open_with(await self._tokens.get())
        except LoginRefused:  # the kept token may have expired by the broker's clock, or lost its key
            stomp = await self._open_with(await self._tokens.get(fresh=True))
        stomp.run_while_open(self._tokens.keep_renewing(stomp))
        return stomp

    async def _open_with(self, token: str) -> StompConnection:
        self.endpoint = replace(self.endpoint, token=token)
        return await StompConnection.open(self.endpoint, next(self._sequences))

    def start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        self.is_closed = True
        for task in self._tasks:
            task.cancel()
        spare = [self._spare.close()] if self._spare else []
        await asyncio.gather(*spare, *self._tasks, return_exceptions=True)


async def _nothing_to_restore(stomp: StompConnection) -> None:
    pass


@dataclass
class ReconnectingConnection:
    """Carries calls through outages, one after another."""

    dialer: Dialer
    restore: Callable[[StompConnection], Awaitable[None]] = (
        _nothing_to_restore  # before any call goes through
    )
    on_outage: Callable[[], None] = lambda: None  # also after each failed try
    is_needed: Callable[[], bool] = lambda: True  # if not, it is open only during calls
    failure: BaseException | None = None  # why it has ended for good

    def __post_init__(self) -> None:
        self.changed = asyncio.Event()  # set it when a condition of `wait_for` may have come true
        self._task: asyncio.Task[None] | None = None
        self._stomp: StompConnection | None = None  # set only while calls can go through
        self._one_at_a_time = asyncio.Lock()  # so that a retry never overtakes a later call
        self._holders = 0

    @property
    def is_online(self) -> bool:
        return bool(self._stomp and self._stomp.is_open)

    async def wait_for(self, condition: Callable[[], object]) -> None:
        """Raises if the connection ends for good first."""
        while not condition():
            self.require_open()
            self.changed.clear()
            await self.changed.wait()

    def require_open(self) -> None:
        if self.failure:
            raise self.failure

    async def open(self) -> None:
        """Connect now, and return once it is restored."""
        try:
            with self._held_open():
                await self._ready()
        except BaseException:
            await self.close()  # the caller gets nothing that it could close
            raise

    def connect(self) -> None:
        """Start connecting, unless it is connected or has ended."""
        if self.dialer.is_closed:
            self.end(Closed("the client is closed"))
        if not (self._task or self.failure):
            self._task = self.dialer.start(self._stay_connected())
            self._task.add_done_callback(self._on_task_done)

    async def call(self, operation: Callable[[StompConnection], Awaitable[T]], *, resend: bool = True) -> T:
        """Run an operation once connected, and again after each reconnection until it is done."""
        with self._held_open():
            async with self._one_at_a_time:
                resending: Backoff | None = None
                while True:
                    stomp = await self._ready()
                    try:
                        with _refusing_rejected_frames():
                            return await operation(stomp)
                    except ConnectionFailed:
                        resending = resending or Backoff(self.dialer.endpoint.retry_seconds)
                        if stomp.is_open or not resend or not await resending.wait():
                            raise

    @contextmanager
    def _held_open(self) -> Iterator[None]:
        self._holders += 1
        try:
            yield
        finally:
            self._holders -= 1
            self.hang_up_if_idle()

    def hang_up_if_idle(self) -> None:
        """Disconnect if nothing needs the connection. A later call opens it again."""
        if self._task and not self._holders and not self.is_needed():
            self._task.cancel()
            self._task = self._stomp = None

    def end(self, failure: BaseException) -> None:
        self.failure = self.failure or failure
        self.changed.set()

    async def close(self) -> None:
        self.end(Closed("the connection is closed"))
        if task := self._task:
            task.cancel()
            await asyncio.wait([task])

    async def _ready(self) -> StompConnection:
        self.connect()
        self.require_open()
        await self.wait_for(lambda: self.is_online)
        assert self._stomp
        return self._stomp

    async def _stay_connected(self) -> None:
        outage: Backoff | None = None
        while True:
            try:
                stomp = await self.dialer.dial()
                try:
                    with _refusing_rejected_frames():
                        await self.restore(stomp)
                    self._stomp, outage = stomp, None
                    self.changed.set()
                    await stomp.wait_for(asyncio.Future())  # until it fails
                finally:
                    await stomp.close()
            except ConnectionFailed as failure:
                self.on_outage()
                outage = outage or Backoff(self.dialer.endpoint.retry_seconds)
                if isinstance(failure, LoginRefused | UnreadableAnswer) or not await outage.wait():
                    raise

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        failure = None if task.cancelled() else task.exception()
        if task is self._task:
            self.end(failure or Closed("the client is closed"))


async def call_alone(
    dialer: Dialer, operation: Callable[[StompConnection], Awaitable[T]], resend: bool = True
) -> T:
    """On a connection of its own, which ends with it."""
    connection = ReconnectingConnection(dialer)
    try:
        return await connection.call(operation, resend=resend)
    finally:
        await connection.close()


@contextmanager
def _refusing_rejected_frames() -> Iterator[None]:
    try:
        yield
    except FrameRejected as rejection:
        raise refused(ErrorType.INVALID_REQUEST, str(rejection), rejection.reason) from None
