"""The connections of one run. A failure on any of them ends the run."""

import asyncio
from functools import partial

AT_ONCE = 50  # below every server's listen backlog


class Crowd:
    def __init__(self, server, heart_beat_ms=0):
        self.server = server
        self.heart_beat_ms = heart_beat_ms
        self.wires = []  # those that are CONNECTED
        self._transports = []
        self._failure = None

    async def connect(self, broker=0):
        """A new connection. The number picks one of several brokers, and wraps around."""
        port = self.server.ports[broker % len(self.server.ports)]
        loop = asyncio.get_running_loop()
        transport, wire = await loop.create_connection(
            partial(self.server.wire, self._fail), "127.0.0.1", port
        )
        self._transports.append(transport)
        await wire.greet(port, self.heart_beat_ms)
        self.wires.append(wire)
        return wire

    async def subscriber(self, *topics):
        wire = await self.connect()
        await wire.subscribe(*topics, receipts=self.server.sends_receipts)
        return wire

    def _fail(self, error):
        if self._run and not self._failure:
            self._failure = error
            self._run.cancel()

    async def __aenter__(self):
        self._run = asyncio.current_task()
        return self

    async def __aexit__(self, *_):
        run, self._run = self._run, None
        for transport in self._transports:
            transport.abort()
        if self._failure:
            run.uncancel()
            raise self._failure from None


async def in_batches(make, items):
    """`await make(item)` for every item, a few at a time."""
    made = []
    for start in range(0, len(items), AT_ONCE):
        made += await asyncio.gather(*map(make, items[start : start + AT_ONCE]))
    return made
