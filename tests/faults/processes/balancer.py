"""A TCP load balancer with no stickiness, which can cut or stall the connections that pass through it."""

import asyncio
from collections import defaultdict
from contextlib import contextmanager, suppress

from tests.support.processes import free_port

DEAF_SECONDS = 0.05


class Passage:
    """One client's connection, joined to one of a server's."""

    def __init__(self, client, server, port):
        self.deaf = False  # the server's bytes are lost
        self.client = client
        self.server = server
        self.port = port

    def cut(self):
        self.client[1].transport.abort()
        self.server[1].transport.abort()


class Balancer:
    """A new connection waits until some port is in rotation."""

    def __init__(self, ports, random):
        self._in_rotation = list(ports)
        self._random = random
        self._passages = []
        self._tasks = set()
        self._rotation_grew = asyncio.Event()
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._logins = defaultdict(asyncio.Event)

    async def cut_some(self):
        """Lose the broker's answers first, so that commands are sent again after they have applied."""
        victims = self._random.sample(self._passages, len(self._passages) // 4)
        for passage in victims:
            passage.deaf = True
        await asyncio.sleep(DEAF_SECONDS)
        for passage in victims:
            passage.cut()
        return len(victims)

    def cut_all(self):
        for passage in self._passages:
            passage.cut()

    def give_up_on(self, port):
        """Send this port's clients elsewhere. Its server can still read what they have sent."""
        for passage in self._passages:
            if passage.port == port:
                passage.client[1].transport.abort()

    async def next_login(self, port):
        """Returns between a CONNECTED from this port and its client's next frame."""
        self._logins[port].clear()
        await self._logins[port].wait()

    @contextmanager
    def without(self, port):
        self._in_rotation.remove(port)
        try:
            yield
        finally:
            self._in_rotation.append(port)
            self._rotation_grew.set()

    @contextmanager
    def stalled(self):
        """Bytes are held, and arrive late, as they do when a network comes back."""
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    async def __aenter__(self):
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}/ws"
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", self.port)
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut_all()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, *client):
        self._tasks.add(task := asyncio.create_task(self._serve(client)))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: client[1].close())

    async def _serve(self, client):
        while not self._in_rotation:
            self._rotation_grew.clear()
            await self._rotation_grew.wait()
        port = self._random.choice(self._in_rotation)
        with suppress(OSError):
            passage = Passage(client, await asyncio.open_connection("127.0.0.1", port), port)
            self._passages.append(passage)
            try:
                await asyncio.gather(
                    self._carry(passage, client, passage.server), self._carry(passage, passage.server, client)
                )
            finally:
                self._passages.remove(passage)

    async def _carry(self, passage, source, target):
        with suppress(OSError):
            while data := await source[0].read(65_536):
                await self._flowing.wait()
                if target[1].is_closing():
                    break
                if source is passage.client or not passage.deaf:
                    target[1].write(data)
                if data.startswith(b"CONNECTED\n", 2):
                    self._logins[passage.port].set()
        target[1].close()
