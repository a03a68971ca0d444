"""A connection that is opened again whenever it fails. It knows nothing of games."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import TypeVar

from client.connection.dialer import Dialer
from client.connection.stomp_connection import StompConnection
from client.errors import Closed, ConnectionFailed, LoginRefused, UnreadableAnswer

T = TypeVar("T")
Operation = Callable[[StompConnection], Awaitable[T]]

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2.0  # well inside the 15 seconds for which a restarted broker holds a seat


class Backoff:
    """Pauses that double, with jitter, so that a restarted broker's clients do not all return at once."""

    def __init__(self, seconds: float) -> None:
        self._give_up_at = time.monotonic() + seconds
        self._pause = FIRST_PAUSE

    async def wait(self) -> bool:
        """Pause, and say whether there is time for another try."""
        left = self._give_up_at - time.monotonic()
        if left <= 0:
            return False
        await asyncio.sleep(min(left, self._pause * random.uniform(0.5, 1)))
        self._pause = min(LONGEST_PAUSE, self._pause * 2)
        return True


async def _do_nothing(stomp: StompConnection) -> None:
    pass


@dataclass
class ReconnectingConnection:
    """Carries calls through outages, one after another."""

    dialer: Dialer
    restore: Operation[None] = _do_nothing  # before any call goes through
    on_outage: Callable[[], None] = lambda: None  # also after each failed try
    is_needed: Callable[[], bool] = lambda: True  # if not, it is open only during calls
    failure: BaseException | None = None  # why it has ended for good

    def __post_init__(self) -> None:
        self.changed = asyncio.Event()  # set it when a condition of `wait_for` may have come true
        self._task: asyncio.Task[None] | None = None
        self._stomp: StompConnection | None = None  # set only while calls can go through
        self._one_at_a_time = asyncio.Lock()  # so that a retry never overtakes a later call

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
            await self.call(_do_nothing)
        except BaseException:
            await self.aclose()  # the caller gets nothing that it could close
            raise

    def connect(self) -> None:
        """Start connecting, unless it is connected or has ended."""
        if self.dialer.is_closed:
            self.end(Closed("the client is closed"))
        if not (self._task or self.failure):
            self._task = self.dialer.start(self._stay_connected())
            self._task.add_done_callback(self._on_task_done)

    async def call(self, operation: Operation[T], *, resend: bool = True) -> T:
        """Run an operation once connected, and again after each reconnection until it is done."""
        resending: Backoff | None = None
        try:
            async with self._one_at_a_time:
                while True:
                    stomp = await self._ready()
                    try:
                        return await operation(stomp)
                    except ConnectionFailed:
                        resending = resending or Backoff(self.dialer.endpoint.retry_seconds)
                        if stomp.is_open or not resend or not await resending.wait():
                            raise
        finally:
            self.hang_up_if_idle()

    def hang_up_if_idle(self) -> None:
        """Disconnect if nothing needs the connection. A later call opens it again."""
        if self._task and not self._one_at_a_time.locked() and not self.is_needed():
            self._task.cancel()
            self._task = self._stomp = None

    def end(self, failure: BaseException) -> None:
        self.failure = self.failure or failure
        self.changed.set()

    async def aclose(self) -> None:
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
                async with aclosing(await self.dialer.dial()) as stomp:
                    await self.restore(stomp)
                    self._stomp, outage = stomp, None
                    self.changed.set()
                    await stomp.wait_for(asyncio.Future())  # until it fails
            except ConnectionFailed as failure:
                self.on_outage()
                outage = outage or Backoff(self.dialer.endpoint.retry_seconds)
                if isinstance(failure, LoginRefused | UnreadableAnswer) or not await outage.wait():
                    raise

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        failure = None if task.cancelled() else task.exception()
        if task is self._task:
            self.end(failure or Closed("the client is closed"))


async def call_alone(dialer: Dialer, operation: Operation[T], resend: bool = True) -> T:
    """On a connection of its own, which ends with it."""
    async with aclosing(ReconnectingConnection(dialer)) as connection:
        return await connection.call(operation, resend=resend)
