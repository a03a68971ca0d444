"""Watches the store: whether it works, and which deadlines are near enough to need a timer.

Deadlines live in the store, so they survive this process, and any broker can fire them.
"""

import asyncio

from structlog.typing import FilteringBoundLogger

from game.sessions.chores import Wake
from game.sessions.document import Unreadable
from game.sessions.draft import World
from game.sessions.pipeline import Job, Pipeline
from game.sessions.timers import ORPHAN_MS
from game.store.contract import HELD_BY, StoreError

BEAT_SECONDS = 0.5
HORIZON_MS = 1_500


class Patrol:
    def __init__(self, world: World, pipeline: Pipeline, log: FilteringBoundLogger) -> None:
        self.store_is_up = True
        self._world = world
        self._pipeline = pipeline
        self._log = log
        self._alarms: dict[str, tuple[int, asyncio.TimerHandle]] = {}
        self._waking: set[str] = set()
        self._unreadable: set[str] = set()
        self._settled_outages: set[tuple[str, int]] = set()
        self._retries: list[Job] = []
        self._on_duty = True

    async def run(self) -> None:
        try:
            while True:
                await self._sweep()
                await asyncio.sleep(BEAT_SECONDS)
        finally:
            self._on_duty = False
            self._disarm()

    def arm(self, session_id: str, at: int) -> None:
        wait_ms = at - self._world.clock.now()
        if wait_ms > HORIZON_MS or not self._on_duty:
            return
        if armed := self._alarms.get(session_id):
            if armed[0] <= at:
                return
            armed[1].cancel()
        # The loop rounds to milliseconds. One more spares a wake that would come too early to act.
        alarm = asyncio.get_running_loop().call_later(max(0, wait_ms + 1) / 1000, self._ring, session_id)
        self._alarms[session_id] = at, alarm

    def wake_job(self, session_id: str) -> Job:
        self._waking.add(session_id)
        return Wake(session_id, self._world, self._log, self._woke)

    def retry(self, job: Job) -> None:
        """Run a job again once the store works."""
        self._retries.append(job)

    def note_failure(self, error: StoreError) -> None:
        if self.store_is_up:
            self._log.error("store-down", cause=str(error))
        self.store_is_up = False
        self._world.store_failed_at = self._world.clock.now()

    async def advance(self, milliseconds: int) -> None:
        """Move the clock ahead, stopping at each deadline on the way."""
        clock = self._world.clock
        await self._pipeline.drain()
        target = clock.now() + milliseconds
        while self.store_is_up and (due := await self._due(target)):
            clock.ahead += max(0, min(due)[0] - clock.now())
            for at, session_id in due:
                if at <= clock.now():
                    self._pipeline.submit(self.wake_job(session_id))
            await self._pipeline.drain()
        clock.ahead += max(0, target - clock.now())
        self._disarm()
        await self._sweep()

    async def _sweep(self) -> None:
        now = self._world.clock.now()
        try:
            await self._world.store.pulse(now)
            due = await self._due(now + HORIZON_MS)
        except StoreError as error:
            self.note_failure(error)
            return
        if not self.store_is_up:
            self._log.info("store-up")
            self._world.store_failed_at = self._world.clock.now()
        self.store_is_up = True
        retries, self._retries = self._retries, []
        for job in retries:
            self._pipeline.submit(job)
        for at, session_id in due:
            if session_id not in self._waking:
                self.arm(session_id, at)

    async def _due(self, until: int) -> list[tuple[int, str]]:
        store = self._world.store
        due = await store.due(until)
        self._settled_outages &= set(store.outages.items())
        for broker_id, since in set(store.outages.items()) - self._settled_outages:
            if since + ORPHAN_MS <= until:
                orphaned = set(await store.sessions_in(HELD_BY + broker_id)) - self._unreadable
                due += [(since + ORPHAN_MS, session_id) for session_id in orphaned]
                if not orphaned:
                    self._settled_outages.add((broker_id, since))
        return [(at, session_id) for at, session_id in due if session_id not in self._unreadable]

    def _ring(self, session_id: str) -> None:
        del self._alarms[session_id]
        self._pipeline.submit(self.wake_job(session_id))

    def _woke(self, session_id: str, next_at: int | None, error: Exception | None) -> None:
        self._waking.discard(session_id)
        if isinstance(error, Unreadable):
            self._unreadable.add(session_id)
        elif next_at is not None:
            self.arm(session_id, next_at)

    def _disarm(self) -> None:
        for _, alarm in self._alarms.values():
            alarm.cancel()
        self._alarms.clear()
