"""Stored, then published: the one path by which any session changes.

Jobs queue by session. A round takes at most one step from each queue, commits them all in
one transaction, and only then shows them. Rounds never overlap, so nothing needs a lock.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import islice
from time import perf_counter

from structlog.typing import FilteringBoundLogger

from game.errors import Refusal
from game.sessions.document import AnySession, Unreadable, decode_session
from game.sessions.draft import World
from game.sessions.requests import Request
from game.sessions.stage import Stage
from game.sessions.steps import Step
from game.store.contract import StoreError, Verdict

ROUND_SESSIONS = 256
ROUND_SECONDS = 0.005  # spent deciding, before the sockets get their turn


class Collision(Exception):
    """A step's key is taken or its index is full, so its job must think again."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


FORESEEN = Refusal, StoreError, Unreadable, Collision  # anything else is a bug


class Job(ABC):
    session_id: str
    request: Request | None = None
    yields_to_timers = False  # those that are overdue, as after a stall or a store fault
    yielded: tuple[int, int] | None = None  # when it first did, and to which version last

    @abstractmethod
    def decide(self, session: AnySession | None) -> Step | None:
        """The step to take, if any. This may be asked again, of a newer version."""

    @abstractmethod
    def succeed(self) -> None:
        """The last decision stands, and its step has been stored and shown."""

    @abstractmethod
    def fail(self, error: Exception) -> None:
        """The job was refused, or met a fault."""


class Pipeline:
    wake_job: Callable[[str], Job]  # makes the job that fires a session's earliest timer

    def __init__(self, world: World, stage: Stage, log: FilteringBoundLogger) -> None:
        self.on_stored: Callable[[Step], None] = lambda step: None
        self.on_store_error: Callable[[StoreError], None] = lambda error: None
        self.missed: set[str] = set()  # sessions whose news may have been lost
        self._world = world
        self._stage = stage
        self._log = log
        self._queues: dict[str, list[Job]] = {}  # short, since a connection waits for its command
        self._doubted: set[str] = set()  # to be read again before their next job
        self._outdated: dict[str, int] = {}  # versions that the store has just turned down as stale
        self._work = asyncio.Event()
        self._rest = asyncio.Event()
        stage.on_news = self._work.set

    def submit(self, job: Job) -> None:
        if queue := self._queues.get(job.session_id):
            queue.append(job)
        else:
            self._queues[job.session_id] = [job]
        self._work.set()

    async def drain(self) -> None:
        while self._queues:
            self._rest.clear()
            await self._rest.wait()

    async def run(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            self._stage.read_news()
            if self._queues:
                await self._round()
            if self._queues:
                self._work.set()
                await asyncio.sleep(0)
            else:
                self._rest.set()

    async def _round(self) -> None:
        # A job that arrives during a read must not be judged by it, so note who is here now.
        waiting = {
            session_id: len(queue) for session_id, queue in islice(self._queues.items(), ROUND_SESSIONS)
        }
        shown = self._stage.sessions
        unknown = [each for each in waiting if each not in shown or each in self._doubted]
        try:
            fresh = await self._read(unknown) if unknown else {}
        except StoreError as error:
            self.on_store_error(error)
            fresh = dict.fromkeys(unknown, error)
        steps: list[Step] = []
        stop_at = perf_counter() + ROUND_SECONDS
        for session_id, count in waiting.items():
            if step := self._decide(session_id, count, fresh):
                steps.append(step)
            if perf_counter() > stop_at:
                break
        if steps:
            await self._commit(steps)

    async def _read(self, session_ids: list[str]) -> dict[str, AnySession | Exception | None]:
        documents = await self._world.store.load(session_ids)
        self._doubted.difference_update(session_ids)
        fresh: dict[str, AnySession | Exception | None] = {}
        for session_id, document in zip(session_ids, documents, strict=True):
            try:
                fresh[session_id] = self._decode(session_id, document)
            except Unreadable as cause:
                self._log.error("session-unreadable", session_id=session_id, cause=str(cause))
                fresh[session_id] = cause
        self._reconcile({each: found for each, found in fresh.items() if not isinstance(found, Exception)})
        return fresh

    def _decode(self, session_id: str, document: bytes | None) -> AnySession | None:
        outdated = self._outdated.pop(session_id, None)
        if document is None:
            return None
        session = decode_session(document, self._world.games)
        if session.id != session_id:
            raise Unreadable("its id is not the one that it is stored under")
        if session.version == outdated:  # every write would be stale, and be tried again for ever
            raise Unreadable("its version is not the one that it is stored under")
        return session

    def _reconcile(self, found: dict[str, AnySession | None]) -> None:
        """Bring the stage up to what was read: step by step where there is news, else in one jump."""
        stage = self._stage
        for session_id, session in found.items():
            shown = stage.sessions.get(session_id)
            if shown and (session is None or session.version <= shown.version):
                stage.show(session_id, session)  # no step is behind this, unless the store lost some
        stage.read_news()
        for session_id, session in found.items():
            if session and (session_id in stage.sessions or session_id in self.missed):
                stage.show_foreign(session)
            elif session:
                stage.show(session_id, session)
            self.missed.discard(session_id)

    def _decide(
        self, session_id: str, count: int, fresh: dict[str, AnySession | Exception | None]
    ) -> Step | None:
        """Answer this session's jobs, up to the first that takes a step."""
        queue = self._queues[session_id]
        session = fresh.get(session_id)
        if isinstance(session, Exception):
            for _ in range(count):
                self._settle(session_id, session)
            return None
        session = self._stage.sessions.get(session_id, session)
        if session is None and session_id not in fresh:
            return None  # it left the stage during the read; the next round fetches it
        for _ in range(count):
            if session and session.wake_at <= (now := self._world.clock.now()):
                self._put_timer_first(queue, session, now)
            error = None
            try:
                if step := queue[0].decide(session):
                    return step
            except Exception as refusal_or_bug:
                error = refusal_or_bug
            if self._world.store.bus and session_id not in fresh:
                # A write checks its own version. An answer without one needs the latest.
                self._doubted.add(session_id)
                break
            self._settle(session_id, error)
        return None

    def _put_timer_first(self, queue: list[Job], session: AnySession, now: int) -> None:
        """A job waits for no timer that fell due after it came up, nor twice for one that fails."""
        job = queue[0]
        came_up_at, version = job.yielded or (now, 0)
        if job.yields_to_timers and session.wake_at <= came_up_at and session.version != version:
            job.yielded = came_up_at, session.version
            queue.insert(0, self.wake_job(session.id))

    async def _commit(self, steps: list[Step]) -> None:
        try:
            verdicts = await self._world.store.commit([step.write for step in steps])
        except StoreError as error:
            self.on_store_error(error)
            for step in steps:
                self._settle(step.write.session_id, error)
            return
        for step, verdict in zip(steps, verdicts, strict=True):
            session_id = step.write.session_id
            if verdict is Verdict.STORED:
                cause = self._queues[session_id][0].request
                self._stage.show(session_id, step.session, step.errors, step.states, cause)
                self.on_stored(step)
                self._settle(session_id, None)
            elif verdict is Verdict.STALE:
                self._doubted.add(session_id)
                self._outdated[session_id] = step.write.follows
            else:
                self._settle(session_id, Collision(verdict))

    def _settle(self, session_id: str, error: Exception | None) -> None:
        queue = self._queues.pop(session_id)
        job = queue.pop(0)
        if queue:
            self._queues[session_id] = queue  # at the back, so that every session gets its turn
        if error is None:
            job.succeed()
            return
        if not isinstance(error, FORESEEN):
            self._log.error("internal-error", session_id=session_id, exc_info=error)
        job.fail(error)
