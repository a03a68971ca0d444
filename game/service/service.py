"""The session service, as the broker sees it: requests go in, and each is concluded once."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any, cast

from game.core.bodies import read_fields
from game.core.deadlines import ORPHAN_MS
from game.core.entrances import too_many_kept
from game.core.loading import Unreadable
from game.core.model import inputs
from game.core.model.session import EVERY_SESSION, census_index
from game.core.model.step import Step, encode_error
from game.core.room.door import kicked
from game.core.room.options import game_named
from game.core.verbs import LEAVE, SAY, SET_OPTIONS, unknown_verb, verbs_of
from game.history.randomness import StepRandom
from game.logger import Logger
from game.plugins.catalog import Catalog
from game.service.archive import GET_HISTORY, NEVER, Archive
from game.service.clock import Clock
from game.service.jobs import Job, JobQueue, Outcome
from game.service.pipeline import Collision, Pipeline
from game.service.publisher import StepPublisher
from game.service.requests import Caller, Delivery, Request
from game.service.room import listing
from game.service.room.chat import Chats, is_chat
from game.service.room.entrance_bodies import ENTRANCES
from game.service.room.joining import Joining
from game.service.scheduler import Scheduler
from game.store.contract import Store
from game.store.errors import StoreError, StoreSilent
from game.store.sessions import Verdict
from game.wire.dto import Phase
from game.wire.errors import ErrorType, Refusal, invalid_request
from game.wire.times import local_time

LONGEST_SESSION_ID = 64


@dataclass(eq=False, repr=False)
class SessionService:
    """Hosts the sessions of one store."""

    games: Catalog
    store: Store
    policy: inputs.Policy
    clock: Clock
    random: Random
    delivery: Delivery
    close_connections: Callable[[str], None]
    log: Logger

    def __post_init__(self) -> None:
        self._step_random = StepRandom(self.random)
        self._tasks: set[asyncio.Task[None]] = set()
        self._failure_to_fake: list[ErrorType] = []
        jobs = self._jobs = JobQueue()
        store, clock, delivery, log = self.store, self.clock, self.delivery, self.log
        publisher = self._publisher = StepPublisher(store, delivery, self._context, jobs.has_work.set, log)
        self._chats = Chats(jobs, store, publisher, clock)
        scheduler = self._scheduler = Scheduler(
            self.games, jobs, store, clock, self._close_old_connections, self._chats.sweep, log
        )
        self._pipeline = Pipeline(jobs, store, publisher, scheduler, self._context, log)
        self._joining = Joining(jobs, store, publisher, scheduler, delivery, self._context)
        self.archive = Archive(store, self._context)
        self.watch, self.unwatch, self.advance = publisher.watch, publisher.unwatch, scheduler.advance
        if store.bus:
            store.bus.listen_for_gaps(self._read_all_again)

    @property
    def store_is_up(self) -> bool:
        return self._scheduler.store_is_up

    def start(self) -> list[asyncio.Task[None]]:
        """The tasks that it runs on. They end only by `stop`, or by a bug."""
        self._stepping = asyncio.create_task(self._pipeline.run())
        self._scheduling = asyncio.create_task(self._scheduler.run())
        self._pruning = asyncio.create_task(self.archive.keep_pruning(lambda: self._scheduler.store_is_full))
        return [self._stepping, self._scheduling, self._pruning]

    def stop_timers(self) -> None:
        """Leave the deadlines to the next broker."""
        self._scheduling.cancel()

    async def stop(self) -> None:
        """Finish the steps in flight."""
        draining = asyncio.create_task(self._drain())
        await asyncio.wait([draining, self._stepping], return_when=asyncio.FIRST_COMPLETED)
        tasks = [draining, self._stepping, self._scheduling, self._pruning, *self._tasks]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    def handle(self, request: Request) -> None:
        try:
            if self._failure_to_fake:
                raise Refusal(self._failure_to_fake.pop(), "A test asked for this refusal.")
            if request.session_id is None and self._is_entrance(request):
                self._spawn(self._conclude_after(request, self._joining.enter(request)))
                return
            session_id = (request.session_id or self._session_in_body(request))[:LONGEST_SESSION_ID]
            if session_id in request.caller.kicked_from:
                raise kicked()
        except Refusal as refusal:
            self.conclude(request, refusal)
            return
        request.session_id, caller, verb = session_id, request.caller, request.verb
        too_fast = verb == SAY and caller.chat_rate.wait(self.clock.now() / 1000) > 0
        quota = caller.quota if verb == SET_OPTIONS else ""
        command = inputs.Command(caller.id, verb, request.body, request.request_id, too_fast, quota)
        self._jobs.submit(Job(session_id, command, self._command_done, request))

    def conclude(self, request: Request, outcome: Outcome) -> None:
        """Log a request, and reply to it."""
        step = outcome if isinstance(outcome, Step) else self._failed(request, outcome)
        reply, refusal, user_id = step.reply, step.refusal, step.user_id or request.user_id
        if refusal:
            reply = encode_error(refusal, request.session_id, user_id, self.policy, refusal.reason)
        if request.logged:
            self.log.info(
                "command",
                verb=request.verb,
                outcome=refusal.error_type.value if refusal else "ok",
                session_id=step.session.id if step.session else request.session_id,
                user_id=None if step.is_secret else user_id,
                connection=None if step.is_secret else request.caller.id,
            )
        self.delivery.conclude(request, reply, refusal)

    def disconnect(self, caller: Caller) -> None:
        """A connection has ended, with no command in flight."""
        for session_id in list(caller.seats):
            self._publisher.unseat(caller, session_id)
            self._scheduler.submit_until_done(session_id, inputs.ConnectionEnded(caller.id), caller.drops_at)

    async def census(self) -> dict[tuple[str, Phase], int]:
        """How many sessions the store holds, by game and phase."""
        count = self.store.count
        return {
            (game, phase): await count(census_index(game, phase)) for game in self.games for phase in Phase
        }

    async def summaries(self, game: str | None, most: int) -> list[dict[str, object]]:
        return await listing.summaries(self.store, self.games, game and game_named(self.games, game), most)

    async def inspect(self, session_id: str) -> bytes:
        """The state as a watcher sees it."""
        return (await self._jobs.run(session_id, inputs.Watch())).reply or b""

    async def end(self, session_id: str) -> None:
        await self._run_or_discard(session_id, inputs.End())

    async def kick(self, session_id: str, user_id: str) -> None:
        await self._jobs.run(session_id, inputs.Kick(user_id))

    async def catch_up(self, session_id: str) -> None:
        """Publish all that the store has of a session, if it can be read."""
        with suppress(Refusal, StoreError):
            await self._jobs.run(session_id, inputs.Refresh())

    def bans(self, session_id: str, user_id: str | None) -> bool:
        """As far as this broker has caught up with a session that it follows."""
        session = self._publisher.sessions.get(session_id)
        return session is not None and user_id in session.banned

    async def holder_of(self, session_id: str, user_id: str) -> str | None:
        """The connection that holds a seat."""
        session = (await self._jobs.run(session_id, inputs.Refresh())).session
        return session.claims[user_id].holder if session and user_id in session.claims else None

    def fail_next(self, error_type: ErrorType) -> None:
        self._failure_to_fake = [error_type]

    async def reset(self) -> None:
        """Forget every session."""
        self._failure_to_fake = []
        self.store.forget_tallies()
        session_ids = await self.store.sessions_in(EVERY_SESSION)
        await asyncio.gather(
            *(self._run_or_discard(each, inputs.Delete(only_if_finished=False)) for each in session_ids)
        )
        await self.store.history.prune(NEVER, 0, NEVER)

    async def _run_or_discard(self, session_id: str, ending: inputs.End | inputs.Delete) -> None:
        """No step can end a session that cannot be read, so it is removed as it is."""
        try:
            await self._jobs.run(session_id, ending)
        except Unreadable:
            await self.store.discard(session_id)

    def _context(self) -> inputs.Context:
        store = self.store
        return inputs.Context(
            self.games,
            self.policy,
            self.clock.now(),
            self._step_random,
            store.broker_id,
            store.outages,
            store.down_since,
            self._scheduler.store_failed_at,
            self.clock.jumped_at,
            local_time,
        )

    def _is_entrance(self, request: Request) -> bool:
        """A game's move of the same name wins, if the body names a session."""
        if request.verb in ENTRANCES and any(request.verb in game.moves for game in self.games.values()):
            with suppress(Refusal):
                return "sessionId" not in read_fields(request.body, self.policy)
        return request.verb in ENTRANCES

    def _failed(self, request: Request, error: Exception) -> Step:
        is_secret = any(
            request.verb in (SAY, *game.moves) and not game.public_refusals for game in self.games.values()
        )
        return Step(None, is_secret=is_secret, refusal=self.refusal_for(error))

    def _command_done(self, job: Job, outcome: Outcome) -> None:
        request = job.request
        assert request, "every command has one"
        may_go_on = isinstance(outcome, Step) and (not outcome.write or request.verb == LEAVE)
        if may_go_on and (work := self._work_after(request, cast(Step, outcome))):
            self._spawn(self._conclude_after(request, work))
        else:
            self.conclude(request, outcome)

    def _work_after(self, request: Request, step: Step) -> Awaitable[Step] | None:
        """The rest of a command that takes more than a step of its own session."""
        session = step.session
        if request.verb == GET_HISTORY and not (session and GET_HISTORY in self.games[session.game].moves):
            request.reply_kind = "history"
            return self.archive.answer(request, session)
        if session and step.rematch:
            request.user_id, request.reply_kind = step.user_id, "rematch"
            return self._joining.rematch(request, session, step.rematch)
        if session and is_chat(request, step):
            request.user_id, request.reply_kind = step.user_id, "chat"
            request.caller.chat_rate.spend(bool(step.line))
            return self._chats.answer(request, step, session)
        if session and step.write and session.keep_ms and session.result:
            return self._joining.decline(session, step)
        if step.refusal and step.messages and session and self.store.bus:
            self._spawn(self._publisher.tell_other_brokers(session.id, step.messages))
        return None

    async def _conclude_after(self, request: Request, work: Awaitable[Step]) -> None:
        outcome: Outcome
        try:
            outcome = await work
        except Exception as error:  # the guard around a request
            outcome = error
        self.conclude(request, outcome)

    def refusal_for(self, error: Exception) -> Refusal:
        match error:
            case Refusal():
                return error
            case Collision(verdict=Verdict.FULL):  # only asking to keep a room can collide in a command
                return too_many_kept(self.policy)
            case Collision():
                return Refusal(ErrorType.WRONG_GAME_STATE, "Another room has this one's entry code by now.")
            case StoreSilent():
                return Refusal(
                    ErrorType.NETWORK_TIMEOUT, "The store did not answer. Retry with the same request-id."
                )
            case StoreError():
                return Refusal(ErrorType.INTERNAL_SERVER_ERROR, "The store failed, so nothing has changed.")
        self.log.error("internal-error", exc_info=error)
        return Refusal(ErrorType.INTERNAL_SERVER_ERROR, "The broker has a bug. Nothing has changed.")

    def _session_in_body(self, request: Request) -> str:
        """With no session to check a verb against, it is checked against every game, before the body."""
        try:
            session_id = read_fields(request.body, self.policy).get("sessionId")
            if not isinstance(session_id, str) or not session_id.strip():
                raise invalid_request("`sessionId` is required, as a string.")
        except Refusal:
            known = dict.fromkeys(verb for game in self.games.values() for verb in verbs_of(game))
            if request.verb not in known:
                raise unknown_verb([*ENTRANCES, *known]) from None
            raise
        return session_id.strip()

    async def _close_old_connections(self) -> None:
        """The lease is lost, so their players may have resumed elsewhere. Nothing that they sent applies."""
        drops_at = self.clock.now() + ORPHAN_MS
        for callers in self._publisher.seated.values():
            for caller in callers.values():
                caller.drops_at = drops_at
        self.close_connections("lease-lost")
        await self._drain()  # the store refuses it all, until the next lease

    def _read_all_again(self) -> None:
        self._publisher.missed = set(self._publisher.seated)
        for session_id in self._publisher.missed:
            self._scheduler.submit_until_done(session_id, inputs.Refresh())

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)
        await self._jobs.drain()
