"""What every transport does alike: reading in fair turns, and gathering what it writes."""

from __future__ import annotations

import asyncio
from time import monotonic
from typing import TYPE_CHECKING, ClassVar

from websockets.frames import CloseCode

from broker.stomp.frames import Fault
from broker.transport.sockets import Socket

if TYPE_CHECKING:
    from broker.hub import Hub
    from broker.peer import Peer

SLICE_BYTES = 8_192  # read from one connection in one turn of the loop
GATHER_BYTES = 65_536  # gathered for one connection before it is written early


class Link(Socket):
    """A socket that carries STOMP. A subclass supplies its framing."""

    __slots__ = (
        "_ending",
        "_gathered",
        "_heard_at",
        "_outbox",
        "_output",
        "_paused",
        "_pumping",
        "_unread",
        "_woken",
        "peer",
        "spoke_at",
    )
    name: ClassVar[str]
    can_ping: ClassVar[bool] = False
    text_only: ClassVar[bool] = False
    peer: Peer

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self._unread = b""
        self._output: list[bytes] = []
        self._gathered = 0
        self._outbox = hub.outbox
        self._heard_at = self.spoke_at = monotonic()
        self._pumping = self._paused = self._woken = False
        self._ending: Fault | str | None = None  # why there will be no more input

    @property
    def is_busy(self) -> bool:
        return not self.closed and self.peer.is_busy

    def unwrap(self, data: bytes) -> bytes:
        """Give the STOMP bytes in some socket data to the peer's decoder. Returns what can wait a turn."""
        raise NotImplementedError

    def send(self, start: bytes, middle: bytes = b"", end: bytes = b"", is_text: bool = True) -> None:
        """Send one whole frame, given in parts so that recipients can share the long one."""
        raise NotImplementedError

    def farewell(self, code: int, reason: str) -> bytes:
        return b""

    def ping(self) -> None:
        raise NotImplementedError

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.transport.set_write_buffer_limits(self.hub.settings.max_unsent_bytes)

    def data_received(self, data: bytes) -> None:
        if not self.closed:
            self._heard_at = monotonic()
            self._unread += data
            self.pump()

    def eof_received(self) -> bool:
        if self.closed:
            return False
        self.end_input("closed")
        self.pump()
        # A half-closed client still reads its answers, unless it has been hung up on just now.
        return not self.closed and self.transport.can_write_eof()

    def connection_lost(self, error: Exception | None) -> None:
        was_open = not self.closed
        super().connection_lost(error)
        if was_open:
            self.end_input("connection-lost")
            self.pump()

    def pause_writing(self) -> None:
        detail = f"Over {self.hub.settings.max_unsent_bytes} bytes were waiting to be read"
        self.peer.fail(Fault("slow-reader", detail, limit="max-unsent-bytes"))

    def end_input(self, why: Fault | str) -> None:
        """What has arrived still takes effect, and then the connection ends."""
        self._ending = self._ending or why

    def has_input(self) -> bool:
        return bool(self._unread or self._paused or self._ending)

    def last_heard(self, now: float) -> float:
        if self._paused:  # the silence is ours
            self._heard_at = now
        return self._heard_at

    def pump(self) -> None:
        """Give the peer its turn, with one more slice of data if it wants it."""
        if self._pumping:
            return
        peer = self.peer
        self._pumping = True
        try:
            if not peer.hungry:
                peer.work()
            if peer.hungry and self._unread:
                data, self._unread = self._unread[:SLICE_BYTES], self._unread[SLICE_BYTES:]
                if rest := self.unwrap(data):
                    self._unread = rest + self._unread
                peer.work()
        except Exception:
            self.hub.log.exception("internal-error", connection=peer.id)
            peer.close(CloseCode.INTERNAL_ERROR, "internal-error")
        finally:
            self._pumping = False
        if self.has_input() or not (peer.hungry or peer.waiting_since):
            self._plan_next_turn()

    def write(self, data: bytes) -> None:
        if not self._output:
            self._outbox.add(self)
        self._output.append(data)
        self._gathered += len(data)
        if self._gathered > GATHER_BYTES:
            self.flush()

    def flush(self) -> None:
        data = b"".join(self._output)
        self._output.clear()
        self._gathered = 0
        if data and not (self.closed or self.transport.is_closing()):
            self.transport.write(data)

    def close(self, code: int, reason: str) -> None:
        self._unread = b""
        if not self.closed:
            self.write(self.farewell(code, reason))
            last_words = b"".join(self._output)
            self._output.clear()
            self.hang_up(last_words)
            if self._ending == "closed":
                self.transport.close()

    def stop(self) -> None:
        if not self.closed:
            self.peer.close(CloseCode.SERVICE_RESTART, "broker-stopping")

    def _plan_next_turn(self) -> None:
        peer = self.peer
        if peer.has_ended or (self.hub.stopping and not peer.is_busy):
            return
        if not self.closed and self._paused != (len(self._unread) > SLICE_BYTES):
            self._paused = not self._paused
            (self.transport.pause_reading if self._paused else self.transport.resume_reading)()
        if peer.waiting_since:
            return
        if self._unread or not peer.hungry:
            if not self._woken:
                self._woken = True
                self.hub.loop.call_soon(self._wake)
        elif isinstance(self._ending, Fault):
            peer.fail(self._ending)
        elif self._ending:
            peer.close(CloseCode.NORMAL_CLOSURE, self._ending)

    def _wake(self) -> None:
        self._woken = False
        self.pump()
