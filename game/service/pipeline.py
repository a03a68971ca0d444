"""Stored, then published: the one path by which any session changes.

A round takes at most one step from each session's queue, commits them all in one transaction, and only then
publishes them. Rounds never overlap, so nothing needs a lock.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from time import perf_counter, thread_time

from game.core.loading import Unreadable, load
from game.core.model.inputs import BotMove, Command, ConnectionEnded, Context, Input
from game.core.model.session import CHAT_PREFIX, Session
from game.core.model.step import Step
from game.history.recording import record, seeded_step
from game.logger import Logger
from game.plugins.budget import RULE_SECONDS, Overrun
from game.service.jobs import Job, JobQueue, Outcome
from game.service.publisher import StepPublisher
from game.service.scheduler import HORIZON_MS, Scheduler
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.sessions import Verdict

# Each priority's share of a round: the most sessions, and the seconds spent deciding.
SHARES = (256, 0.005), (32, 0.002), (32, 0.002)
# On a slow disk, a round takes its shares once more for each such time that the last commit took.
COMMIT_SECONDS_PER_SHARE, MOST_SHARES = 0.01, 50
MOVE_SHARES = 4  # moves take so many in any case, since a commit costs as much as several of them
PUBLISHED_PER_TURN = 320

Found = Session | Exception | None


class Collision(Exception):
    """A step's key is taken, or its index is full."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


@dataclass(eq=False, repr=False)
class Pipeline:
    """Runs the jobs, round by round."""

    jobs: JobQueue
    store: Store
    publisher: StepPublisher
    scheduler: Scheduler
    context: Callable[[], Context]
    log: Logger

    def __post_init__(self) -> None:
        self._shares = 1
        self._near = 0  # the scheduler finds later deadlines in the store by itself
        self._unrecorded: list[tuple[Session | None, Input, Context, Step]] = []
        self._to_reread: dict[str, int | None] = {}  # with any version that the store refused to follow

    async def run(self) -> None:
        jobs = self.jobs
        with self.scheduler.watchdog.watching():
            while True:
                await jobs.has_work.wait()
                jobs.has_work.clear()
                self.publisher.read_notices()
                if jobs.by_session:
                    await self._round()
                if jobs.by_session:
                    jobs.has_work.set()
                    await asyncio.sleep(0)
                else:
                    jobs.is_empty.set()

    async def _round(self) -> None:
        counts = min(self._shares + MOVE_SHARES - 1, MOST_SHARES), self._shares, self._shares
        # A job that arrives during a read must not be judged by it, so note who is here now.
        shares = [
            ({each: len(queue) for each, queue in islice(line.items(), most * count)}, seconds, count)
            for line, (most, seconds), count in zip(self.jobs.lines, SHARES, counts, strict=True)
            if line
        ]
        cached, to_reread = self.publisher.sessions, self._to_reread
        unknown = [
            each for waiting, *_ in shares for each in waiting if each not in cached or each in to_reread
        ]
        found = await self._read(unknown) if unknown else {}
        context = self.context()
        self._near = context.now + HORIZON_MS
        steps: dict[str, Step] = {}
        for waiting, seconds, shares_left in shares:
            stop_at = perf_counter() + seconds
            for session_id, count in waiting.items():
                if step := self._decide(session_id, count, found, context):
                    steps[session_id] = step
                if perf_counter() > stop_at:
                    if not (shares_left := shares_left - 1):
                        break
                    self._record()
                    await asyncio.sleep(0)
                    stop_at = perf_counter() + seconds
        if steps:
            self._record()
            await self._commit(steps)

    async def _read(self, session_ids: list[str]) -> dict[str, Found]:
        try:
            documents = await self.store.load(session_ids)
        except StoreError as error:
            self.scheduler.note_failure(error)
            return dict.fromkeys(session_ids, error)
        found = {each: self._load(each, stored) for each, stored in zip(session_ids, documents, strict=True)}
        self.publisher.catch_up({each: got for each, got in found.items() if not isinstance(got, Exception)})
        return found

    def _load(self, session_id: str, document: bytes | None) -> Found:
        stale = self._to_reread.pop(session_id, None)
        try:
            is_chat = session_id.startswith(CHAT_PREFIX)  # a client can name any id
            session = load(document, self.context().games) if document and not is_chat else None
            if session and session.id != session_id:
                raise Unreadable("its id is not the one that it is stored under")
            if session and session.revision == stale:  # every write would be stale, and be retried forever
                raise Unreadable("its version is not the one that it is stored under")
        except Unreadable as error:
            self.log.error("session-unreadable", session_id=session_id, cause=error.cause)
            return error
        return session

    def _decide(self, session_id: str, count: int, found: dict[str, Found], context: Context) -> Step | None:
        """Answer this session's jobs, up to the first that has something to store."""
        session = found.get(session_id)
        if isinstance(session, Exception):
            for _ in range(count):
                self._settle(session_id, session)
            return None
        session = self.publisher.sessions.get(session_id, session)
        if session is None and session_id not in found:
            return None  # it left the cache during the read; the next round fetches it
        queue = self.jobs.by_session[session_id]
        for _ in range(count):
            if session and session.wake_at <= context.now:
                self._put_timer_first(queue, session, context.now)
            step = seeded_step(session, queue[0].input, context)
            if step.write:
                self._unrecorded.append((session, queue[0].input, context, step))
                return step
            if self.store.bus and session_id not in found:
                # A write checks its own version. An answer without one needs the latest.
                self._to_reread.setdefault(session_id, None)
                break
            session = step.session or session
            self._settle(session_id, step)
        return None

    def _put_timer_first(self, queue: list[Job], session: Session, now: int) -> None:
        """A command or a drop runs after the timers that were already overdue when its turn came."""
        job = queue[0]
        since, revision = job.yielded or (now, 0)
        if (
            isinstance(job.input, Command | BotMove | ConnectionEnded)
            and session.wake_at <= since
            and session.revision != revision
        ):
            job.yielded = since, session.revision
            queue.insert(0, self.scheduler.wake_job(session.id))

    def _record(self) -> None:
        """In a loop of its own, whose code stays in the CPU's caches. That halves its cost."""
        for each in self._unrecorded:
            record(*each)
        self._unrecorded.clear()

    async def _commit(self, steps: dict[str, Step]) -> None:
        if self.store.bus:
            self.publisher.attach_notices(steps.values())
        idle_before = perf_counter() - thread_time()  # the loop's other work is no sign of a slow disk
        try:
            verdicts = await self.store.commit([step.write for step in steps.values() if step.write])
        except StoreError as error:
            self.scheduler.note_failure(error)
            for session_id in steps:
                self._settle(session_id, error)
            return
        waited = max(0, perf_counter() - thread_time() - idle_before)
        self._shares = min(1 + int(waited / COMMIT_SECONDS_PER_SHARE), MOST_SHARES)
        for number, (session_id, verdict) in enumerate(zip(list(steps), verdicts, strict=True)):
            if number and not number % PUBLISHED_PER_TURN:
                await asyncio.sleep(0)
            step = steps.pop(session_id)  # so that its memory is used again while it is in the CPU's cache
            if verdict is Verdict.STORED:
                self._settle(session_id, step)
            elif verdict is Verdict.STALE and step.write:
                self._to_reread[session_id] = step.write.follows
            else:
                self._settle(session_id, Collision(verdict))

    def _settle(self, session_id: str, outcome: Outcome) -> None:
        job = self.jobs.pop(session_id)
        if isinstance(outcome, Step):
            self.publisher.publish(session_id, outcome, job.request)
            if outcome.session and outcome.session.wake_at < self._near:
                self.scheduler.arm(session_id, outcome.session.wake_at)
            if outcome.thought:
                self.scheduler.thinkers.start(session_id, outcome.thought)
            if outcome.failures and job.request and isinstance(outcome.failures[0].error, Overrun):
                # The sender waits for its answer, so it cannot keep the loop busy by sending it again.
                asyncio.get_running_loop().call_later(RULE_SECONDS, job.done, job, outcome)
                return
        job.done(job, outcome)
