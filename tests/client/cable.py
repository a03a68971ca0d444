"""A network between a client and a broker, which a test can cut or make lose things."""

import asyncio
from contextlib import suppress


class Cable:
    """Relays from its own `url`. While `deaf` it loses the broker's bytes; while `dead`, everyone's."""

    def __init__(self, broker_port):
        self.deaf = self.dead = False
        self.lost = asyncio.Queue()
        self.hearing = asyncio.Event()  # while it is clear, the broker's bytes wait
        self.hearing.set()
        self.swap = b"", b""  # old and new bytes, of one length, in what the broker sends
        self._broker_port = broker_port
        self._ends = []
        self._relays = []

    def cut(self):
        """Break every connection. New ones work."""
        for end in self._ends:
            end.transport.abort()
        self.deaf = self.dead = False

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
        await asyncio.gather(
            self._carry(from_client, to_broker, lambda: self.dead),
            self._carry(from_broker, to_client, lambda: self.dead or self.deaf, self.hearing),
        )

    async def _carry(self, reader, writer, is_losing, gate=None):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                if gate:
                    await gate.wait()
                if is_losing():
                    self.lost.put_nowait(data)
                else:
                    writer.write(data.replace(*self.swap))
        if not is_losing():
            writer.close()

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
