"""What every transport does alike: reading a slice at a time, and keeping to the limits on memory."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import ClassVar, Protocol

from websockets.frames import CloseCode

from broker.stomp.decoder import Decoder
from broker.stomp.frames import Fault
from broker.transport.writing import SocketPool, WritingSocket

URGENT_BYTES = 2_048  # this little input, such as a move, is read at once; more waits in the work queue
SLICE_BYTES = 8_192  # read from one connection in one step
RECOUNT_BYTES = 4_096  # read from a connection that holds little, before its memory is counted again


class Receiver(Protocol):
    """The connection above a transport."""

    @property
    def held_bytes(self) -> int: ...

    def receive(self, data: bytes) -> None:
        """Take some STOMP bytes. No more come until `request_data`."""

    def count_frames(self, count: int) -> None:
        """Charge the rate limit for frames of the transport's own."""

    def schedule(self, step: Callable[[], object], *, urgent: bool) -> None: ...

    def writable(self) -> None: ...

    def fail(self, fault: Fault) -> None: ...

    def close(self, code: int, reason: str) -> None: ...


class Transport(WritingSocket):
    """A socket that carries STOMP. As it stands it is plain TCP, and a subclass adds framing."""

    __slots__ = (
        "_data_requested", "_decoder", "_end_of_input", "_heard_at", "_is_attached", "_receiver", "_unread",
        "_until_recount",
    )  # fmt: skip

    name: ClassVar[str] = "tcp"
    can_ping: ClassVar[bool] = False
    text_only: ClassVar[bool] = False

    def __init__(
        self, socket: asyncio.Transport, pool: SocketPool, decoder: Decoder, receiver: Receiver
    ) -> None:
        super().__init__(socket, pool)
        self._decoder = decoder  # for its limit on a frame's size
        self._receiver = receiver
        self._is_attached = True
        self._heard_at = monotonic()
        self._unread = b""
        self._data_requested = True
        self._end_of_input: Fault | str | None = None  # why no more will come
        self._until_recount = RECOUNT_BYTES

    def unwrap(self, data: bytes) -> bytes:
        """The STOMP bytes in some socket data."""
        return data

    def partial_message_bytes(self) -> int:
        return 0

    def closing_bytes(self, code: int, reason: str) -> bytes:
        return b""

    def ping(self) -> None:
        raise NotImplementedError

    def data_received(self, data: bytes) -> None:
        if self.closed or self._end_of_input:
            return
        self._heard_at = monotonic()
        if self._data_requested and len(data) <= URGENT_BYTES:  # so nothing is unread
            self._data_requested = False
            self._until_recount -= len(data)
            self._receiver.receive(self.unwrap(data))
            return
        self._unread += data
        if len(self._unread) > SLICE_BYTES:
            self.socket.pause_reading()
            self._recount()
        if self._data_requested:
            self.request_data()

    def eof_received(self) -> bool:
        self.got_eof = True
        self.end_input("closed")
        has_more_to_write = not self.closed or self._backlog is not None
        return has_more_to_write and self.socket.can_write_eof()

    def connection_lost(self, error: Exception | None) -> None:
        self.end_input("connection-lost")
        super().connection_lost(error)
        self._recount()

    def end_input(self, why: Fault | str) -> None:
        """What has arrived still takes effect, and then the connection ends."""
        if not self.closed:
            self._end_of_input = self._end_of_input or why
            if self._data_requested:
                self.request_data()

    def request_data(self) -> None:
        """Pass on the next slice of input when there is one, and never within this call."""
        if self._unread or self._end_of_input:
            self._data_requested = False
            self._receiver.schedule(self._pass_on, urgent=0 < len(self._unread) <= URGENT_BYTES)
        else:
            self._data_requested = True
        if self._until_recount < 0:
            self._recount()

    def last_heard(self, now: float) -> float:
        if len(self._unread) > SLICE_BYTES:  # reading is paused, so the silence is ours
            self._heard_at = now
        return self._heard_at

    def backlog_changed(self) -> None:
        self._recount()
        if self.has_room:
            self._receiver.writable()
        elif not self.closed and self.unsent_bytes > (most := self._pool.settings.max_unsent_bytes):
            detail = f"Over {most} bytes were waiting to be read"
            self._receiver.fail(Fault("slow-reader", detail, limit="max-unsent-bytes"))

    def shed(self) -> None:
        if self._backlog:  # it would be long before it read an ERROR
            self._drop_backlog()
            self.closed = True
            self.socket.abort()
        if self._is_attached:
            detail = "The broker is short of memory, and this connection held the most"
            self._receiver.fail(Fault("out-of-memory", detail, limit="max-buffer-bytes"))

    def close(self, code: int, reason: str, last_frame: bytes = b"") -> None:
        self._unread = b""
        if not self.closed:
            if last_frame:
                self.send(last_frame)
            self.hang_up(self.closing_bytes(code, reason))

    def detach(self) -> None:
        """After the close. What the connection held is freed now, though the socket may linger."""
        self._is_attached, self._end_of_input = False, None
        del self._receiver, self._decoder
        self._recount()

    def _pass_on(self) -> None:
        self._data_requested = False
        if unread := self._unread:
            data, self._unread = unread[:SLICE_BYTES], unread[SLICE_BYTES:]
            self._until_recount -= len(data)
            data = self.unwrap(data)
            if len(unread) > SLICE_BYTES >= len(self._unread) and not self.socket.is_closing():
                self.socket.resume_reading()
            self._receiver.receive(data)
        elif isinstance(self._end_of_input, Fault):
            self._receiver.fail(self._end_of_input)
        elif self._end_of_input:
            self._receiver.close(CloseCode.NORMAL_CLOSURE, self._end_of_input)

    def _recount(self) -> None:
        held = self.socket.get_write_buffer_size() if self._backlog else 0
        if self._is_attached:
            held += len(self._unread) + self.partial_message_bytes() + self._receiver.held_bytes
        self._until_recount = -1 if self._pool.budget.update(self, held) else RECOUNT_BYTES
