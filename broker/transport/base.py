"""What every transport does alike: reading a slice at a time, and batching what it writes."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import ClassVar, Protocol

from websockets.frames import CloseCode

from broker.settings import Settings
from broker.stomp.decoder import Decoder
from broker.stomp.frames import Fault
from broker.transport.sockets import Socket
from broker.transport.write_batcher import WriteBatcher

SLICE_BYTES = 8_192  # read from one connection in one turn of the loop
BATCH_BYTES = 65_536  # gathered for one connection before it is written early


class Receiver(Protocol):
    """The connection above a transport."""

    def receive(self, data: bytes) -> None:
        """Take some STOMP bytes. No more come until `request_data`."""

    def writable(self) -> None: ...

    def guard(self, function: Callable[[], object]) -> None: ...

    def fail(self, fault: Fault) -> None: ...

    def close(self, code: int, reason: str) -> None: ...


class Transport(Socket):
    """A socket that carries STOMP. As it stands it is plain TCP, and a subclass adds framing."""

    name: ClassVar[str] = "tcp"
    can_ping: ClassVar[bool] = False
    text_only: ClassVar[bool] = False

    def __init__(
        self,
        socket: asyncio.Transport,
        open_sockets: set[Socket],
        batcher: WriteBatcher,
        decoder: Decoder,
        settings: Settings,
        receiver: Receiver,
    ) -> None:
        super().__init__(open_sockets)
        self._batcher = batcher
        self._decoder = decoder  # for its limit on a frame's size
        self._settings = settings
        self._receiver = receiver
        self._heard_at = self.spoke_at = monotonic()
        self._unread = b""
        self._data_requested = True
        self._end_of_input: Fault | str | None = None  # why no more will come
        self._output: list[bytes] = []
        self._output_bytes = 0
        self._socket_is_full = False
        self.connection_made(socket)
        socket.set_protocol(self)
        socket.set_write_buffer_limits(min(BATCH_BYTES, settings.max_unsent_bytes))

    def unwrap(self, data: bytes) -> bytes:
        """The STOMP bytes in some socket data."""
        return data

    def send(self, start: bytes, rest: bytes = b"", is_text: bool = True) -> None:
        """Send one whole frame. It comes in two parts, so that recipients can share the long one."""
        self.write(start, rest)

    def closing_bytes(self, code: int, reason: str) -> bytes:
        return b""

    def ping(self) -> None:
        raise NotImplementedError

    def data_received(self, data: bytes) -> None:
        if not self.closed:
            self._heard_at = monotonic()
            self._unread += data
            if self._data_requested:
                self._pass_on()
            if len(self._unread) > SLICE_BYTES:
                self.socket.pause_reading()

    def eof_received(self) -> bool:
        self.end_input("closed")
        return not self.closed and self.socket.can_write_eof()  # a half-closed client still reads its answers

    def connection_lost(self, error: Exception | None) -> None:
        self.end_input("connection-lost")
        super().connection_lost(error)

    def end_input(self, why: Fault | str) -> None:
        """What has arrived still takes effect, and then the connection ends."""
        if not self.closed:
            self._end_of_input = self._end_of_input or why
            if self._data_requested:
                self.request_data()

    def request_data(self) -> None:
        """Pass on the next slice of input when there is one, and never within this call."""
        self._data_requested = not (self._unread or self._end_of_input)
        if not self._data_requested:
            asyncio.get_running_loop().call_soon(self._receiver.guard, self._pass_on)

    def last_heard(self, now: float) -> float:
        if len(self._unread) > SLICE_BYTES:  # reading is paused, so the silence is ours
            self._heard_at = now
        return self._heard_at

    def _pass_on(self) -> None:
        self._data_requested = False
        if unread := self._unread:
            self._unread = unread[SLICE_BYTES:]
            data = self.unwrap(unread[:SLICE_BYTES])
            if len(unread) > SLICE_BYTES >= len(self._unread) and not self.socket.is_closing():
                self.socket.resume_reading()
            self._receiver.receive(data)
        elif isinstance(self._end_of_input, Fault):
            self._receiver.fail(self._end_of_input)
        elif self._end_of_input:
            self._receiver.close(CloseCode.NORMAL_CLOSURE, self._end_of_input)

    @property
    def has_room(self) -> bool:
        return not (self.closed or self._socket_is_full)

    def pause_writing(self) -> None:
        self._socket_is_full = True

    def resume_writing(self) -> None:
        self._socket_is_full = False
        if not self.closed:
            self._receiver.writable()

    def write(self, start: bytes, rest: bytes = b"") -> None:
        if self.closed:
            return
        if not self._output:
            self._batcher.add(self._flush)
        self._output += start, rest
        self._output_bytes += len(start) + len(rest)
        if self._output_bytes > BATCH_BYTES:
            self._flush(monotonic())

    def close(self, code: int, reason: str, last_frame: bytes = b"") -> None:
        self._unread = b""
        if not self.closed:
            if last_frame:
                self.send(last_frame)
            self.write(self.closing_bytes(code, reason))
            self.hang_up(b"".join(self._output))
            self._output.clear()
            if self._end_of_input == "closed":
                self.socket.close()

    def detach(self) -> None:
        """After the close: the two refer to each other, and should not wait for the garbage collector."""
        self._end_of_input = None
        del self._receiver

    def _flush(self, now: float) -> None:
        self.spoke_at = now
        data, self._output_bytes = b"".join(self._output), 0
        self._output.clear()
        if data and not (self.closed or self.socket.is_closing()):
            self.socket.write(data)
            if self._socket_is_full and self.socket.get_write_buffer_size() > (
                most := self._settings.max_unsent_bytes
            ):
                detail = f"Over {most} bytes were waiting to be read"
                self._receiver.fail(Fault("slow-reader", detail, limit="max-unsent-bytes"))
