"""A STOMP-over-WebSocket client cut to the bone, so that one core can load a server with it."""

import asyncio
import base64
import os
from collections import deque
from itertools import count

from tests.bench.load.ledger import RunFailed

TEXT, BINARY, CLOSE, PING, PONG = 0x1, 0x2, 0x8, 0x9, 0xA
NO_MASK = bytes(4)  # a legal key, which leaves the payload as it is
ANSWER_SECONDS = 60


def packet(payload, opcode=TEXT):
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
    return bytes([0x80 | opcode]) + length + NO_MASK + payload


def frame(command, headers, body=b""):
    """A STOMP frame, ready for the socket."""
    lines = [command, *(f"{name}:{value}" for name, value in headers.items())]
    return packet("\n".join(lines).encode() + b"\n\n" + body + b"\0")


class Wire(asyncio.Protocol):
    """One connection. The body of each MESSAGE goes to `on_message`, or else waits for `read`.

    If `on_frame` is set, it gets the head and body of every frame instead.
    """

    def __init__(self, on_failure):
        self.on_failure = on_failure
        self.on_message = self.on_frame = None
        self.upgraded = False
        self.unparsed = b""
        self.inbox = deque()
        self.arrival = None
        self.subscription_ids = count()

    async def upgrade(self, port, more_headers):
        self.write(
            f"GET /ws HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Version: 13\r\n{more_headers}"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n".encode()
        )
        await self.read(b"HTTP/1.1 101")

    async def greet(self, port, heart_beat_ms):
        await self.upgrade(port, "Sec-WebSocket-Protocol: v12.stomp\r\n")
        beat = f"{heart_beat_ms},{heart_beat_ms}"
        self.write(frame("CONNECT", {"accept-version": "1.1,1.2", "host": "/", "heart-beat": beat}))
        head, _ = await self.read(b"CONNECTED")
        if heart_beat_ms and f"heart-beat:{beat}".encode() not in head:
            raise RunFailed(f"the server did not agree to heart-beats of {beat}: {head!r}")

    async def subscribe(self, *topics, receipts=True):
        """Return once the server has the subscriptions. Without receipts, a pong shows that it read them."""
        for topic in topics:
            headers = {"id": f"sub-{next(self.subscription_ids)}", "destination": topic}
            if receipts:
                await self.confirm("SUBSCRIBE", headers)
            else:
                self.write(frame("SUBSCRIBE", headers) + packet(b"", PING))
                await self.read(b"pong")

    def publish(self, topic, body):
        self.write(frame("SEND", {"destination": topic, "content-type": "text/plain"}, body))

    async def confirm(self, command, headers, body=b""):
        self.write(frame(command, headers | {"receipt": "done"}, body))
        await self.read(b"RECEIPT")

    async def read(self, kind):
        """The head and body of the next arrival, which must be of this kind."""
        if not self.inbox:
            self.arrival = asyncio.get_running_loop().create_future()
            try:
                await asyncio.wait_for(self.arrival, ANSWER_SECONDS)
            except TimeoutError:
                raise RunFailed(f"no {kind.decode()} came") from None
        head, body = self.inbox.popleft()
        if not head.startswith(kind):
            raise RunFailed(f"{kind.decode()} was due, got {head!r} {body!r:.300}")
        return head, body

    def connection_made(self, transport):
        self.transport = transport
        self.write = transport.write

    def connection_lost(self, error):
        self.on_failure(RunFailed("the server closed a connection"))

    def data_received(self, data):
        data = self.unparsed + data
        try:
            self.unparsed = self._take_packets(data) if self.upgraded else self._take_upgrade(data)
        except Exception as error:
            self.on_failure(error)

    def _take_upgrade(self, data):
        head, blank_line, rest = data.partition(b"\r\n\r\n")
        if not blank_line:
            return data
        self.upgraded = True
        self._hold(head, b"")
        return self._take_packets(rest)

    def _take_packets(self, data):
        taken, total = 0, len(data)
        while taken + 2 <= total:
            start, size = taken + 2, data[taken + 1]
            if size > 125:
                start += 2 if size == 126 else 8
                size = int.from_bytes(data[taken + 2 : start])
            if start + size > total:
                break
            opcode, payload = data[taken] & 0xF, data[start : start + size]
            taken = start + size
            if opcode < CLOSE:
                self._take_frames(payload)
            elif opcode == PING:
                self.write(packet(payload, PONG))
            elif opcode == PONG:
                self._hold(b"pong", payload)
            else:
                raise RunFailed(f"the server closed a connection: {payload!r}")
        return data[taken:]

    def _take_frames(self, payload):
        for text in payload.split(b"\0")[:-1]:
            head, _, body = text.lstrip(b"\n").partition(b"\n\n")
            if self.on_frame:
                self.on_frame(head, body)
            elif self.on_message is None:
                self._hold(head, body)
            elif head.startswith(b"MESSAGE"):
                self.on_message(body)
            else:
                raise RunFailed(f"MESSAGE was due, got {head!r} {body!r:.300}")

    def _hold(self, head, body):
        self.inbox.append((head, body))
        if self.arrival and not self.arrival.done():
            self.arrival.set_result(None)
