"""The writing half of every transport: one write in each turn, and a backlog for a slow reader."""

import asyncio
from time import monotonic

from broker.memory_budget import MemoryBudget
from broker.transport.backlog import Backlog
from broker.transport.sockets import Socket
from broker.transport.write_batcher import WriteBatcher

BATCH_BYTES = 32_768  # gathered for one connection before it is written early
FULL_BYTES = 16_384  # in asyncio's buffer, which is a copy, before the rest waits in the backlog


class WritingSocket(Socket):
    """A socket that is given whole frames to write."""

    __slots__ = ("_backlog", "_batcher", "_budget", "_is_full", "_output", "_output_bytes", "spoke_at")

    def __init__(self, open_sockets: set[Socket], batcher: WriteBatcher, budget: MemoryBudget) -> None:
        super().__init__(open_sockets)
        self.spoke_at = monotonic()
        self._batcher = batcher
        self._budget = budget
        self._output: list[bytes] = []
        self._output_bytes = 0
        self._is_full = False
        self._backlog: Backlog | None = None  # only while the reader is behind

    @staticmethod
    def header(size: int, is_text: bool) -> bytes:
        """What goes before a frame of this size."""
        return b""

    def backlog_changed(self) -> None:
        raise NotImplementedError

    @property
    def has_room(self) -> bool:
        return not (self.closed or self._backlog)

    @property
    def unsent_bytes(self) -> int:
        return self._backlog.size + self.socket.get_write_buffer_size() if self._backlog else 0

    def send(self, start: bytes, rest: bytes = b"", is_text: bool = True, replaces: object = None) -> None:
        """Send one whole frame. It comes in two parts, so that recipients can share the long one.

        A reader that is behind gets only the newest of the frames with the same `replaces`.
        """
        if self.closed:
            return
        size = len(start) + len(rest)
        if self._backlog and replaces:
            self._replace(replaces, [self.header(size, is_text), start, rest])
            return
        if not self._output:
            if not self._batcher:
                self._batcher.start()
            self._batcher.append(self)
        self._output += self.header(size, is_text), start, rest
        self._output_bytes += size
        if self._output_bytes > BATCH_BYTES:
            self.flush(monotonic())

    def write(self, data: bytes) -> None:
        """Send bytes that are framed already."""
        if not self._output:
            if not self._batcher:
                self._batcher.start()
            self._batcher.append(self)
        self._output.append(data)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.socket.set_write_buffer_limits(FULL_BYTES)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        self._drop_backlog()

    def pause_writing(self) -> None:
        self._is_full = True
        self._backlog = self._backlog or Backlog(self._budget)

    def resume_writing(self) -> None:
        self._is_full = False
        asyncio.get_running_loop().call_soon(self._catch_up)  # asyncio may be in the middle of a write

    def hang_up(self, last_bytes: bytes = b"") -> None:
        self.write(last_bytes)
        self.flush(monotonic())
        super().hang_up()

    def end_writing(self) -> None:
        if not (self._backlog and self._backlog.size):
            super().end_writing()

    def flush(self, now: float) -> None:
        self.spoke_at = now
        output, size = self._output, self._output_bytes
        self._output, self._output_bytes = [], 0
        if not output or self.closed or self.socket.is_closing():
            return
        if self._backlog:
            self._backlog.add(output)
        elif size > 2 * BATCH_BYTES:
            self._backlog = Backlog(self._budget)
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
