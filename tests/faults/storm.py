"""Keeps many games going while brokers are killed, connections are cut and the engine is restarted."""

import asyncio
from collections import Counter
from contextlib import ExitStack
from random import Random

from tests.faults.audit import audit
from tests.faults.balancer import Balancer
from tests.faults.scripts import CLOCK_SECONDS, SCRIPTS, CoinScript, losses
from tests.faults.table import Table
from tests.support.processes import BrokerProcess, EngineProcess

THINK_SECONDS = 0.05
KILLS_PER_ENGINE_RESTART = 3
PATIENCE_SECONDS = 90  # for one game, after which it counts as stuck


class Breach(Exception):
    """Ends the storm, since games on a broker that has lost steps may never finish."""


class Storm:
    """`store` is sqlite, for one broker, or redis, for three. The seed fixes the faults, not their timing."""

    def __init__(self, folder, store, *, kills, tables, seed=1, module="broker"):
        self.figures = Counter()
        self.findings = []
        self._kills = kills
        self._tables = tables
        self._faults = Random(seed)
        self._players = Random(f"players {seed}")
        self._engine = EngineProcess(folder) if store == "redis" else None
        address = self._engine.url if self._engine else f"sqlite:{folder / 'store.sqlite'}"
        flags = "--store", address, "--game-seconds", CLOCK_SECONDS, "--log-level", "error"
        self._brokers = [BrokerProcess(*flags, module=module) for _ in range(3 if self._engine else 1)]
        self._thoughts = 0
        self._restarted = asyncio.Condition()
        self._calm = False

    async def run(self):
        with ExitStack() as processes:
            for process in filter(None, [self._engine, *self._brokers]):
                processes.enter_context(process)
            try:
                await self._play()
            except* Breach:
                pass
        for broker in self._brokers:
            self.findings += [("no_bugs_logged", str(record)) for record in broker.logged("internal-error")]
        return self

    async def _play(self):
        ports = [broker.port for broker in self._brokers]
        async with Balancer(ports, self._players) as self._balancer, asyncio.TaskGroup() as self._tasks:
            for number in range(self._tables):
                self._tasks.create_task(self._keep_playing(SCRIPTS[number % len(SCRIPTS)]))
            await self._rage()

    async def _rage(self):
        for kill in range(1, self._kills + 1):
            await self._let_play()
            self.figures["connections cut"] += await self._balancer.cut_some()
            if self._engine and kill % KILLS_PER_ENGINE_RESTART == 1:
                await self._let_play()
                await self._restart(self._engine, "engine kills")
            await self._let_play()
            await self._restart(self._faults.choice(self._brokers), "broker kills")
            self._calm = kill == self._kills
            async with self._restarted:
                self._restarted.notify_all()

    async def _let_play(self):
        """A fault must land among moves, not in the lull after the one before."""
        enough = self._thoughts + self._faults.randint(5, 20) * self._tables
        while self._thoughts < enough:  # noqa: ASYNC110
            await asyncio.sleep(0.005)

    async def _restart(self, process, figure):
        assert process.process.poll() is None, f"it died by itself: {getattr(process, 'logs', '')}"
        process.kill()
        self.figures[figure] += 1
        starting = asyncio.create_task(asyncio.to_thread(process.start))
        try:
            await asyncio.shield(starting)
        finally:
            await starting  # a process that is half started cannot be cleaned up

    async def _think(self):
        self._thoughts += 1
        await asyncio.sleep(self._players.uniform(0, THINK_SECONDS / 10 if self._calm else THINK_SECONDS))

    async def _keep_playing(self, script):
        while not self._calm:
            table = Table(self._balancer.url, script, self._players, self._think)
            await self._attend(table, table.play())
            self._tasks.create_task(self._judge(table))

    async def _attend(self, table, activity):
        """Note how a table fails, if it does."""
        try:
            await asyncio.wait_for(activity, PATIENCE_SECONDS)
        except TimeoutError:
            table.history.failure = f"it got stuck at {table.history.states[-1:]}"
        except Exception as error:
            table.history.failure = f"a client failed: {error!r}"

    async def _judge(self, table):
        history = table.history
        if not history.failure:
            async with self._restarted:
                if not self._calm:
                    await self._restarted.wait()
            await self._attend(table, table.read_back())
        self.findings += [(check, f"{history.script.game}: {finding}") for check, finding in audit(history)]
        self._count(history)
        if self.findings:
            raise Breach

    def _count(self, history):
        states = history.states
        self.figures[f"games of {history.script.game}"] += 1
        self.figures["commands accepted"] += sum(bool(command.after) for command in history.commands)
        self.figures["states received"] += len(states)
        self.figures["seats resumed"] += history.reconnections
        if states and isinstance(history.script, CoinScript):
            self.figures["deadlines fired"] += losses(states[-1])
