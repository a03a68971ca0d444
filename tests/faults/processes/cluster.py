"""The brokers, their store and the network around them, and each fault that can be done to them."""

import asyncio
import signal
from collections import Counter
from contextlib import AsyncExitStack, contextmanager, suppress

from redis import Redis

from game.store.valkey.store import LEASE_MS
from tests.faults.processes.balancer import Balancer
from tests.faults.processes.disk import Disk
from tests.faults.processes.fork_server import ForkedBroker
from tests.support.processes import EngineProcess

BROKERS_ON_AN_ENGINE = 3
BRIEF_SECONDS = 0.3
PAST_THE_LEASE_SECONDS = LEASE_MS / 1000 + 1.5


class Cluster:
    """`store` is sqlite, for one broker, or redis, for three. Clients come in through `balancer`."""

    def __init__(self, folder, store, flags, random, *, fsync, can_lose_power):
        self.figures = Counter()
        self.brokers = []
        self._folder = folder
        self._flags = flags if fsync else (*flags, "--no-fsync")
        self._random = random
        self._disk = Disk(folder) if can_lose_power else None
        self._store_folder, self._disk_env = (
            (self._disk.folder, self._disk.env) if self._disk else (folder, {})
        )
        self.engine = None
        if store == "redis":
            # A short log of writes keeps the engine's restarts quick.
            settings = (
                "--auto-aof-rewrite-min-size",
                "4mb",
                "--appendfsync",
                "always" if fsync else "everysec",
            )
            self.engine = EngineProcess(self._store_folder, *settings, env=self._disk_env)
        self._engine_links = {}  # by broker
        self._afflicted = None  # the broker that is paused or cut off

    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            if self.engine:
                stack.enter_context(self.engine)
                for _ in range(BROKERS_ON_AN_ENGINE):
                    link = await stack.enter_async_context(Balancer([self.engine.port], self._random))
                    self._engine_links[await self._add_broker(stack, f"redis://127.0.0.1:{link.port}")] = link
            else:
                await self._add_broker(stack, f"sqlite:{self._store_folder / 'store.sqlite'}", self._disk_env)
            await asyncio.gather(*(broker.start() for broker in self.brokers))
            ports = [broker.port for broker in self.brokers]
            self.balancer = await stack.enter_async_context(Balancer(ports, self._random))
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def cut_connections(self):
        self.figures["connections cut"] += await self.balancer.cut_some()

    async def kill_a_broker(self, random):
        broker = random.choice([each for each in self.brokers if each is not self._afflicted])
        with self.balancer.without(broker.port):
            await broker.kill()
            if not self.engine and self.figures["broker kills"] % 2:
                self._cut_the_power()
            await broker.start()
        self.figures["broker kills"] += 1

    async def kill_the_engine(self):
        assert self.engine.process.poll() is None, "the engine died by itself"
        self.engine.kill()
        if self.figures["engine kills"] % 2 == 0:
            self._cut_the_power()
        starting = asyncio.create_task(asyncio.to_thread(self.engine.start))
        try:
            await asyncio.shield(starting)
        finally:
            await starting  # a process that is half started cannot be cleaned up
        self.figures["engine kills"] += 1

    async def pause_briefly(self, broker):
        with self._afflicting(broker, "brief pauses"), _paused(broker):
            await asyncio.sleep(BRIEF_SECONDS)

    async def cut_off_briefly(self, broker):
        link = self._engine_links[broker]
        with self._afflicting(broker, "brief cuts from the engine"), link.stalled():
            await asyncio.sleep(BRIEF_SECONDS)
            link.cut_all()

    async def pause_past_the_lease(self, broker):
        with self._afflicting(broker, "pauses past the lease"):
            await self._outlast_the_lease(broker, _paused(broker))

    async def cut_off_past_the_lease(self, broker):
        with self._afflicting(broker, "cuts from the engine past the lease"):
            await self._outlast_the_lease(broker, self._engine_links[broker].stalled())

    def store_kib(self):
        if not self.engine:
            return sum(file.stat().st_size for file in self._store_folder.glob("store.sqlite*")) // 1024
        with Redis.from_url(self.engine.url, protocol=2) as engine:
            return engine.info("memory")["used_memory"] // 1024

    def _cut_the_power(self):
        self._disk.lose_what_is_not_synced()
        self.figures["power cuts"] += 1

    async def _add_broker(self, stack, address, env=None):
        broker = ForkedBroker(self._folder, "--store", address, *self._flags, env=env)
        self.brokers.append(await stack.enter_async_context(broker))
        return broker

    async def _outlast_the_lease(self, broker, fault):
        """It begins with a `resume-session` on its way, and that player then resumes on another broker."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.balancer.next_login(broker.port), 2)
        with fault, self.balancer.without(broker.port):
            await asyncio.sleep(BRIEF_SECONDS)
            self.balancer.give_up_on(broker.port)
            await asyncio.sleep(PAST_THE_LEASE_SECONDS)

    @contextmanager
    def _afflicting(self, broker, figure):
        self._afflicted = broker
        yield
        self._afflicted = None
        self.figures[figure] += 1


@contextmanager
def _paused(broker):
    broker.signal(signal.SIGSTOP)
    try:
        yield
    finally:
        broker.signal(signal.SIGCONT)
