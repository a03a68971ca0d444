"""A load balancer with no stickiness, which can cut the connections that pass through it."""

import asyncio
from contextlib import suppress

from tests.support.processes import free_port

DEAF_SECONDS = 0.1


class Passage:
    def __init__(self, client, broker):
        self.deaf = False
        self._client = client
        self._broker = broker

    async def run(self):
        await asyncio.gather(self._carry(self._client, self._broker), self._carry(self._broker, self._client))

    def cut(self):
        self._client[1].transport.abort()
        self._broker[1].transport.abort()

    async def _carry(self, source, target):
        with suppress(OSError):
            while (data := await source[0].read(65_536)) and not target[1].is_closing():
                if not (self.deaf and target is self._client):
                    target[1].write(data)
        target[1].close()


class Balancer:
    def __init__(self, ports, random):
        self._ports = ports
        self._random = random
        self._passages = []

    async def cut_some(self):
        """Lose the broker's answers first, so that commands are sent again after they have applied."""
        victims = self._random.sample(self._passages, len(self._passages) // 4)
        for passage in victims:
            passage.deaf = True
        await asyncio.sleep(DEAF_SECONDS)
        for passage in victims:
            passage.cut()
        return len(victims)

    async def __aenter__(self):
        port = free_port()
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", port)
        self.url = f"ws://127.0.0.1:{port}/ws"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        while self._passages:
            for passage in self._passages:
                passage.cut()
            await asyncio.sleep(0)

    async def _serve(self, *client):
        for port in self._random.sample(self._ports, len(self._ports)):
            try:
                passage = Passage(client, await asyncio.open_connection("127.0.0.1", port))
            except OSError:
                continue
            self._passages.append(passage)
            try:
                await passage.run()
            finally:
                self._passages.remove(passage)
            break
        client[1].close()
