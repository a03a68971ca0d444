"""A network between a client and a broker, which a test can cut or make lose things."""

import asyncio
from contextlib import suppress

from websockets.protocol import State
from websockets.server import ServerProtocol


def unmasked(data):
    """The payloads of the whole WebSocket messages that a client has written."""
    protocol = ServerProtocol(state=State.OPEN)
    protocol.receive_data(data)
    return b"".join(frame.data for frame in protocol.events_received())


class Cable:
    """Relays from its own `url`. While `deaf` it loses the broker's bytes; while `dead`, everyone's."""

    def __init__(self, broker_port):
        self.deaf = self.dead = False
        self.lost = asyncio.Queue()
        self.hearing = asyncio.Event()  # while it is clear, the broker's bytes wait
        self.hearing.set()
        self.swap = b"", b""  # old and new bytes, of one length, in what the broker sends
        self.delays = None  # a client that writes these bytes is cut off, and they wait for `deliver_late`
        self.on_send = {}  # by bytes that a client writes: what to call, once, before they go on
        self._late = None
        self._broker_port = broker_port
        self._ends = []
        self._relays = []

    def cut(self):
        """Break every connection. New ones work."""
        for end in self._ends:
            end.transport.abort()
        self.deaf = self.dead = False

    async def deliver_late(self):
        """Returns once the broker has acted on the delayed bytes, and has closed their connection."""
        to_broker, data, relay = self._late
        to_broker.write(data)
        to_broker.write_eof()
        await relay

    async def loses(self, text):
        while text.encode() not in await self.lost.get():
            pass

    async def falls_idle(self):
        """Wait until every connection so far has ended."""
        await asyncio.gather(*self._relays)

    async def _relay(self, from_client, to_client):
        self._relays.append(asyncio.current_task())
        self._ends.append(to_client)
        from_broker, to_broker = await asyncio.open_connection("127.0.0.1", self._broker_port)
        self._ends.append(to_broker)
        relay = asyncio.current_task()

        async def upstream():
            with suppress(ConnectionError):
                while data := await from_client.read(65536):
                    for text in [text for text in self.on_send if text in unmasked(data)]:
                        self.on_send.pop(text)()
                    if self.delays and self.delays in unmasked(data):
                        self.delays, self._late = None, (to_broker, data, relay)
                        to_client.transport.abort()
                        return
                    self._carry(data, to_broker, is_lost=self.dead)
            if not self.dead:
                to_broker.close()

        async def downstream():
            with suppress(ConnectionError):
                while data := await from_broker.read(65536):
                    await self.hearing.wait()
                    self._carry(data, to_client, is_lost=self.dead or self.deaf)
            if not (self.dead or self.deaf):
                to_client.close()

        await asyncio.gather(upstream(), downstream())

    def _carry(self, data, writer, is_lost):
        if is_lost:
            self.lost.put_nowait(data)
        else:
            writer.write(data.replace(*self.swap))

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        for relay in self._relays:
            relay.cancel()
        await asyncio.gather(*self._relays, return_exceptions=True)
