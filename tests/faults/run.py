"""The two kinds of run: one that kills brokers, and a soak that leaves them up and measures them."""

import asyncio
import time
from functools import partial
from itertools import cycle
from random import Random

from tests.bench.load.meter import resident_kib
from tests.faults.processes.cluster import Cluster
from tests.faults.traffic.workload import FLAGS, Breach, Workload

KILLS_PER_ENGINE_KILL = 3
KILLS_PER_OUTAGE = 2
MOVES_BETWEEN_FAULTS = 1, 5  # for each table
SECONDS_BETWEEN_CUTS = 1


class Run:
    """A workload on a cluster. The seed fixes the faults, but not their timing."""

    def __init__(self, folder, store, *, tables, seed=1, fsync=True):
        self._random = Random(seed)
        self._new_cluster = partial(Cluster, folder, store, FLAGS, Random(f"network {seed}"), fsync=fsync)
        self._workload = Workload(tables, Random(f"players {seed}"))

    async def kill(self, kills):
        self._cluster = self._new_cluster(can_lose_power=True)
        return await self._run(lambda: self._kill(kills))

    async def soak(self, seconds, samples, report):
        """`report` gets the seconds so far, the figures, each broker's KiB of memory, and the store's KiB."""
        self._cluster = self._new_cluster(can_lose_power=False)
        return await self._run(lambda: self._soak(seconds, samples, report))

    async def _run(self, do_faults):
        async with self._cluster as cluster:
            try:
                async with asyncio.TaskGroup() as self._tasks:
                    self._tasks.create_task(self._workload.run(cluster.balancer.url))
                    await do_faults()
                    self._workload.wind_down()
            except* Breach:
                pass
            for broker in cluster.brokers:
                broker.require_alive()
        bugs = [("no_bugs_logged", line) for broker in cluster.brokers for line in broker.bugs_logged()]
        self.findings = self._workload.findings + bugs
        self.figures = cluster.figures + self._workload.figures
        return self

    async def _kill(self, kills):
        cluster, outage = self._cluster, None
        outages = cycle(
            [
                cluster.pause_briefly,
                cluster.cut_off_briefly,
                cluster.pause_past_the_lease,
                cluster.cut_off_past_the_lease,
            ]
        )
        for kill in range(kills):
            if kill % KILLS_PER_OUTAGE == 0 and (not outage or outage.done()):
                broker = self._random.choice(cluster.brokers)
                if cluster.engine:  # the other brokers are killed meanwhile
                    outage = self._tasks.create_task(next(outages)(broker))
                elif kill % (5 * KILLS_PER_OUTAGE) == 0:
                    await self._let_play()
                    await cluster.pause_briefly(broker)
            await self._let_play()
            await cluster.cut_connections()
            if cluster.engine and kill % KILLS_PER_ENGINE_KILL == 0:
                await self._let_play()
                await cluster.kill_the_engine()
            await self._let_play()
            await cluster.kill_a_broker(self._random)
            self._workload.note_fault()

    async def _soak(self, seconds, samples, report):
        cluster, began = self._cluster, time.monotonic()
        for sample in range(1, samples + 1):
            while (left := began + seconds * sample / samples - time.monotonic()) > 0:
                await asyncio.sleep(min(left, SECONDS_BETWEEN_CUTS))
                await cluster.cut_connections()
                self._workload.note_fault()
            for broker in cluster.brokers:
                broker.require_alive()
            memory = [round(resident_kib([broker.pid])) for broker in cluster.brokers]
            report(time.monotonic() - began, self._workload.figures, memory, cluster.store_kib())

    async def _let_play(self):
        await self._workload.let_play(self._random.randint(*MOVES_BETWEEN_FAULTS))
