"""The writing half of every transport: one write in each turn, and a backlog for a slow reader."""

import asyncio
from collections.abc import Callable
from time import monotonic

from broker.runtime.memory_budget import MemoryBudget
from broker.settings import Settings
from broker.stomp.messages import OutgoingMessage, StompSubscription
from broker.transport.backlog import Backlog
from broker.transport.sockets import Socket

BATCH_BYTES = 32_768  # gathered for one connection before it is written early
WRITE_BYTES = 65_536  # the most that is given to asyncio at once
FULL_BYTES = 16_384  # in asyncio's buffer, which is a copy, before the rest waits in the backlog
REMEMBERED_SIZES = 4_096


class Framing(dict[int, bytes]):
    """What goes before a text frame of each size. `header` also gives it for a binary one."""

    def __init__(self, header: Callable[[int, bool], bytes]) -> None:
        self.header = header

    def __missing__(self, size: int) -> bytes:
        header = self.header(size, True)
        return self.setdefault(size, header) if size < REMEMBERED_SIZES else header


class SocketPool:
    """A broker's sockets, and what they share. Each is written once, at the end of a turn of the loop."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sockets: set[Socket] = set()  # also those of HTTP requests, and those that linger after a close
        self.budget = MemoryBudget(settings.max_buffer_bytes)
        self.unflushed: list[WritingSocket] = []  # whoever appends the first also schedules `flush`
        self.loop = asyncio.get_running_loop()

    def flush(self) -> None:
        sockets, self.unflushed, now = self.unflushed, [], monotonic()
        for each in reversed(sockets):  # so that a game's step does not wait for a fan-out before it
            each.flush(now)


class WritingSocket(Socket):
    """A socket that is given whole frames to write."""

    __slots__ = (
        "_backlog", "_framing", "_is_full", "_output", "_output_bytes", "_pool", "deliveries", "spoke_at",
    )  # fmt: skip

    framing = Framing(lambda size, is_text: b"")

    def __init__(self, socket: asyncio.Transport, pool: SocketPool) -> None:
        super().__init__(pool.sockets)
        self.connection_made(socket)
        socket.set_write_buffer_limits(FULL_BYTES)
        socket.set_protocol(self)
        self.spoke_at = monotonic()
        self.deliveries = 0
        self._pool = pool
        self._framing = self.framing  # a slot is quicker to read
        self._output: list[bytes] | None = None
        self._output_bytes = 0
        self._is_full = False
        self._backlog: Backlog | None = None  # only while the reader is behind

    def wrap(self, head: bytes, headers: bytes, body: bytes, end: bytes) -> tuple[bytes, bytes, bytes, bytes]:
        """The parts of a frame, as a transport that carries only text sends them."""
        raise NotImplementedError

    def backlog_changed(self) -> None:
        raise NotImplementedError

    @property
    def has_room(self) -> bool:
        return not (self.closed or self._backlog)

    @property
    def unsent_bytes(self) -> int:
        return self._backlog.size + self.socket.get_write_buffer_size() if self._backlog else 0

    def deliver(
        self, subscription: StompSubscription, message: OutgoingMessage, newest_only: bool = False
    ) -> None:
        """Send a MESSAGE in parts, so that its recipients share the long ones.

        With `newest_only`, a reader that is behind skips it if the subscription's next comes first.
        """
        self.deliveries += 1
        head, dialect = subscription.head, subscription.dialect
        headers, body, end, size = message.encoded.get(dialect) or message.encode(dialect)
        size += len(head)
        if dialect.text_only:
            head, headers, body, end = self.wrap(head, headers, body, end)
            size = len(head) + len(headers) + len(body) + len(end)
        framing = self._framing[size] if message.is_text else self._framing.header(size, dialect.text_only)
        if self._backlog and newest_only:
            self._replace(subscription, [framing, head, headers, body, end])
            return
        if self._output:
            self._output += framing, head, headers, body, end
            size += self._output_bytes
        else:  # as in `write`, without the cost of a call
            self._output, pool = [framing, head, headers, body, end], self._pool
            if not pool.unflushed:
                pool.loop.call_soon(pool.flush)
            pool.unflushed.append(self)
        self._output_bytes = size
        if size > BATCH_BYTES:
            self.flush(monotonic())

    def send(self, frame: bytes) -> None:
        """Send any other frame."""
        self.write(self._framing[len(frame)] + frame)

    def write(self, data: bytes) -> None:
        """Send bytes that are framed already."""
        if self._output:
            self._output.append(data)
            self._output_bytes += len(data)
        else:
            self._output, self._output_bytes, pool = [data], len(data), self._pool
            if not pool.unflushed:
                pool.loop.call_soon(pool.flush)
            pool.unflushed.append(self)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        self._drop_backlog()

    def pause_writing(self) -> None:
        self._is_full = True
        self._backlog = self._backlog or Backlog(self._pool.budget)

    def resume_writing(self) -> None:
        self._is_full = False
        self._pool.loop.call_soon(self._catch_up)  # asyncio may be in the middle of a write

    def hang_up(self, last_bytes: bytes = b"") -> None:
        self.write(last_bytes)
        self.flush(monotonic())
        super().hang_up()

    def end_writing(self) -> None:
        if not (self._backlog and self._backlog.size):
            super().end_writing()

    def flush(self, now: float) -> None:
        self.spoke_at = now
        output, self._output = self._output, None
        if not output or self.closed or self.socket.is_closing():
            return
        if self._backlog:
            self._backlog.add(output)
        elif self._output_bytes > WRITE_BYTES:
            self._backlog = Backlog(self._pool.budget)
            self._backlog.add(output)
            self._write_backlog(self._backlog)
        else:
            self.socket.write(b"".join(output))
        if self._backlog:
            self.backlog_changed()

    def _replace(self, key: object, parts: list[bytes]) -> None:
        self.flush(monotonic())  # what has been gathered goes first
        if self._backlog and not self.closed:
            self._backlog.replace(key, parts)
            self.backlog_changed()

    def _write_backlog(self, backlog: Backlog) -> None:
        while backlog.size and not (self._is_full or self.socket.is_closing()):
            self.socket.write(backlog.take(BATCH_BYTES))
        if not self._is_full:
            self._drop_backlog()

    def _catch_up(self) -> None:
        if self._backlog:
            self._write_backlog(self._backlog)
            if self.closed:
                self.end_writing()
            self.backlog_changed()

    def _drop_backlog(self) -> None:
        if self._backlog:
            self._backlog.clear()
            self._backlog = None
