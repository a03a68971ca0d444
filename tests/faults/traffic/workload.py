"""Keeps games and messages going on a broker, and judges each game once it has survived one more fault."""

import asyncio
from collections import Counter

from tests.faults.audit import audit
from tests.faults.traffic.evening import Evening
from tests.faults.traffic.kept_room import KeptRoom
from tests.faults.traffic.queue_traffic import ADMIN_TOKEN, RESULTS, Ledger, QueueTraffic
from tests.faults.traffic.scripts import (
    CLOCK_SECONDS,
    SCRIPTS,
    CoinScript,
    EveningScript,
    KeptRoomScript,
    losses,
)
from tests.faults.traffic.table import Table

FLAGS = (
    "--game-seconds",
    CLOCK_SECONDS,
    "--log-level",
    "error",
    "--results",
    RESULTS,
    "--admin-token",
    ADMIN_TOKEN,
)
TABLES = [*((Table, script) for script in SCRIPTS), (Evening, EveningScript()), (KeptRoom, KeptRoomScript())]
THINK_SECONDS = 0.05
PATIENCE_SECONDS = 60  # a game with no new version for this long is stuck, and a message is lost


class Breach(Exception):
    """Ends the run, since games on a broker that has lost steps may never finish."""


class Workload:
    """Its findings are pairs of a check's name and what it found."""

    def __init__(self, tables, random):
        self.figures = Counter()
        self.findings = []
        self._tables = tables
        self._random = random
        self._ledger = Ledger()
        self._moves = 0
        self._next_fault = asyncio.Event()
        self._winding_down = False

    async def run(self, url):
        """Until `wind_down`, and then until every game is judged and every message is in. Raises Breach."""
        traffic = QueueTraffic(url, self._ledger, self.figures, self._random)
        await traffic.run_beside(self._play_games(url), PATIENCE_SECONDS)
        self.findings += self._ledger.audit()

    async def let_play(self, moves_per_table):
        """A fault must land among moves, not in the lull after the one before."""
        enough = self._moves + moves_per_table * self._tables
        while self._moves < enough:  # noqa: ASYNC110
            await asyncio.sleep(0.005)

    def note_fault(self):
        self._next_fault.set()
        self._next_fault.clear()

    def wind_down(self):
        self._winding_down = True
        self._next_fault.set()

    async def _think(self):
        self._moves += 1
        await asyncio.sleep(
            self._random.uniform(0, THINK_SECONDS / 10 if self._winding_down else THINK_SECONDS)
        )

    async def _play_games(self, url):
        async with asyncio.TaskGroup() as self._tasks:
            for number in range(self._tables):
                self._tasks.create_task(self._keep_playing(url, *TABLES[number % len(TABLES)]))

    async def _keep_playing(self, url, kind, script):
        while not self._winding_down:
            table = kind(url, script, self._random, self._think)
            await self._attend(table, table.play())
            self._tasks.create_task(self._judge(table))

    async def _attend(self, table, activity):
        """Note how a table fails, if it does."""
        task, history, version = asyncio.create_task(activity), table.history, None
        try:
            while not (await asyncio.wait([task], timeout=PATIENCE_SECONDS))[0]:
                newest = history.states[-1:]
                if version == (version := [state.version for state in newest]):
                    history.failure = f"it got stuck at {newest}"
                    return
            if task.exception():
                history.failure = f"a client failed: {task.exception()!r}"
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _judge(self, table):
        history = table.history
        if not history.failure:
            await self._next_fault.wait()
            await self._attend(table, table.read_back())
        self.findings += [(check, f"{history.script.game}: {finding}") for check, finding in audit(history)]
        self._ledger.finished |= history.results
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
