"""Watches the store: whether it works, and which deadlines are near enough to need a timer.

Deadlines live in the store, so they survive this process, and any broker can run them.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from game.core.deadlines import ORPHAN_MS
from game.core.loading import Unreadable
from game.core.model.inputs import Input, Wake
from game.logger import Logger
from game.plugins.budget import Watchdog
from game.plugins.catalog import Catalog
from game.service.bots import Thinkers
from game.service.clock import Clock
from game.service.jobs import BACKGROUND, Job, JobQueue, Outcome
from game.store.contract import Store
from game.store.errors import LeaseLost, StoreError, StoreFull
from game.store.sessions import HELD_BY

POLL_SECONDS = 0.5
HORIZON_MS = 1_500
TIMERS_PER_TURN = 100

Deadlines = list[tuple[int, str]]


@dataclass(eq=False, repr=False)
class Scheduler:
    """Submits the jobs that nobody waits for, when they are due and the store works."""

    games: Catalog
    jobs: JobQueue
    store: Store
    clock: Clock
    on_lease_lost: Callable[[], Awaitable[None]]
    sweep_chats: Callable[[Deadlines], Awaitable[Deadlines]]
    log: Logger
    store_is_up: bool = True
    store_is_full: bool = False
    store_failed_at: int = 0  # when the store was last known not to work

    def __post_init__(self) -> None:
        self.watchdog = Watchdog()
        self.thinkers = Thinkers(self.games, self.watchdog, self.submit_until_done)
        self._timers: dict[str, tuple[int, asyncio.TimerHandle]] = {}
        self._waking: set[str] = set()
        self._unreadable: set[str] = set()
        self._settled_outages: set[tuple[str, int]] = set()
        self._woken_at: dict[str, int] = {}  # by session, while an outage has seats left
        self._waiting: list[tuple[int, Job]] = []  # for a time, or for the store to work
        self._stopped = False

    async def run(self) -> None:
        try:
            while True:
                await self._poll()
                await asyncio.sleep(POLL_SECONDS)
        finally:
            self._stopped = True
            self._disarm()
            for task in self.thinkers.tasks:
                task.cancel()

    def arm(self, session_id: str, at: int) -> None:
        if (armed := self._timers.get(session_id)) and armed[0] <= at:
            return
        wait_ms = at - self.clock.now()
        if wait_ms > HORIZON_MS or self._stopped:
            return
        if armed:
            armed[1].cancel()
        # The loop rounds to milliseconds. One more avoids waking too early to act.
        timer = asyncio.get_running_loop().call_later(max(0, wait_ms + 1) / 1000, self._wake, session_id)
        self._timers[session_id] = at, timer

    def wake_job(self, session_id: str) -> Job:
        self._waking.add(session_id)
        return Job(session_id, Wake(), self._woke, priority=BACKGROUND)

    def submit_until_done(self, session_id: str, event: Input, not_before: int = 0) -> None:
        """If the store fails, the input is submitted again once it works."""
        self._submit_at(not_before, Job(session_id, event, self._retry_if_failed, priority=BACKGROUND))

    def note_failure(self, error: StoreError) -> None:
        if self.store_is_up:
            self.log.error("store-down", cause=str(error))
        self.store_is_up, self.store_is_full = False, isinstance(error, StoreFull)
        self.store_failed_at = self.clock.now()

    async def advance(self, milliseconds: int) -> None:
        """Move the clock ahead, stopping at each deadline on the way."""
        clock = self.clock
        await self._settle()
        target = clock.now() + milliseconds
        while self.store_is_up and (due := await self._due(target)):
            clock.ahead += max(0, min(due)[0] - clock.now())
            for at, session_id in due:
                if at <= clock.now():
                    self.jobs.submit(self.wake_job(session_id))
            await self._settle()
        clock.ahead += max(0, target - clock.now())
        self._disarm()
        await self._poll()
        await self._settle()

    async def _settle(self) -> None:
        await self.jobs.drain()
        while self.thinkers.tasks:
            await asyncio.wait(self.thinkers.tasks)
            await self.jobs.drain()

    async def _poll(self) -> None:
        try:
            if jump := await self.clock.check(self.store):
                self.log.warning("clock-jumped", seconds=round(jump / 1000))
            now = self.clock.now()
            await self._check_store(now)
            due = await self._due(now + HORIZON_MS)
        except StoreError as error:
            self.note_failure(error)
            return
        for number, (at, session_id) in enumerate(due, 1):
            if session_id not in self._waking:
                self.arm(session_id, at)
            if not number % TIMERS_PER_TURN:
                await asyncio.sleep(0)

    async def _check_store(self, now: int) -> None:
        try:
            await self.store.pulse(now)
        except StoreFull as error:  # the timers go on, since endings and deletions make room
            self.note_failure(error)
            return
        except LeaseLost:
            self.log.warning("lease-lost")
            await self.on_lease_lost()
            await self.store.pulse(now)
        if not self.store_is_up:
            self.log.info("store-up")
            self.store_failed_at = self.clock.now()
        self.store_is_up, self.store_is_full = True, False
        waiting, self._waiting = self._waiting, []
        for at, job in waiting:
            self._submit_at(at, job)

    async def _due(self, until: int) -> Deadlines:
        store = self.store
        due = await self.sweep_chats(await store.due(until))
        self._settled_outages &= set(store.outages.items())
        for broker_id, since in set(store.outages.items()) - self._settled_outages:
            if since + ORPHAN_MS <= until:
                held = set(await store.sessions_in(HELD_BY + broker_id)) - self._unreadable
                # One wake is enough, since it stores the time of the next.
                orphaned = [each for each in held if self._woken_at.get(each, 0) < since + ORPHAN_MS]
                due += [(since + ORPHAN_MS, session_id) for session_id in orphaned]
                if not orphaned:
                    self._settled_outages.add((broker_id, since))
        if len(self._settled_outages) == len(store.outages):
            self._woken_at.clear()
        return [(at, session_id) for at, session_id in due if session_id not in self._unreadable]

    def _submit_at(self, at: int, job: Job) -> None:
        if at and at > self.clock.now():
            self._waiting.append((at, job))
        else:
            self.jobs.submit(job)

    def _wake(self, session_id: str) -> None:
        del self._timers[session_id]
        self.jobs.submit(self.wake_job(session_id))

    def _woke(self, job: Job, outcome: Outcome) -> None:
        self._waking.discard(job.session_id)
        if isinstance(outcome, Unreadable):
            self._unreadable.add(job.session_id)
        elif not isinstance(outcome, Exception) and len(self._settled_outages) < len(self.store.outages):
            self._woken_at[job.session_id] = self.clock.now()

    def _retry_if_failed(self, job: Job, outcome: Outcome) -> None:
        if isinstance(outcome, StoreError):
            self._waiting.append((0, job))

    def _disarm(self) -> None:
        for _, timer in self._timers.values():
            timer.cancel()
        self._timers.clear()
