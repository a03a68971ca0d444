"""The session service, as the broker sees it."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from structlog.typing import FilteringBoundLogger

from game.dto import GameErrorDto, Phase
from game.errors import Refusal, invalid_request
from game.sessions.audience import Audience
from game.sessions.bodies import read_fields
from game.sessions.chores import Drop, Refresh
from game.sessions.commands import Command, Desk
from game.sessions.document import census_index
from game.sessions.draft import World
from game.sessions.lobby import Lobby
from game.sessions.patrol import Patrol
from game.sessions.pipeline import FORESEEN, Pipeline
from game.sessions.replies import Replies
from game.sessions.requests import ENTRANCES, Caller, Request, unknown_verb
from game.sessions.stage import Stage
from game.sessions.steps import Notice, Step
from game.sessions.verbs import verbs_of
from game.store.contract import Bus, StoreError, session_channel

LONGEST_SESSION_ID = 64


class SessionService:
    def __init__(self, world: World, audience: Audience, log: FilteringBoundLogger) -> None:
        self.world = world
        self._log = log
        self._replies = Replies(audience, log)
        self._stage = Stage(world, audience, log)
        self._pipeline = Pipeline(world, self._stage, log)
        self._patrol = Patrol(world, self._pipeline, log)
        self._lobby = Lobby(world, self._stage, self._pipeline)
        self._desk = Desk(world, self._replies, self._share)
        self._errands: set[asyncio.Task[None]] = set()
        self._pipeline.wake_job = self._patrol.wake_job
        self._pipeline.on_stored = self._after_step
        self._pipeline.on_store_error = self._patrol.note_failure
        if world.store.bus:
            world.store.bus.on_gap = self._read_all_again
        self.follow = self._stage.follow
        self.unfollow = self._stage.unfollow
        self.advance = self._patrol.advance

    @property
    def store_is_up(self) -> bool:
        return self._patrol.store_is_up

    def start(self) -> list[asyncio.Task[None]]:
        """The tasks that it runs on. They end only by `stop`, or by a bug."""
        self._stepping = asyncio.create_task(self._pipeline.run())
        self._patrolling = asyncio.create_task(self._patrol.run())
        return [self._stepping, self._patrolling]

    def stop_timers(self) -> None:
        """Leave the deadlines to the next broker."""
        self._patrolling.cancel()

    async def stop(self) -> None:
        """Finish the steps in flight."""
        draining = asyncio.create_task(self._drain())
        await asyncio.wait([draining, self._stepping], return_when=asyncio.FIRST_COMPLETED)
        tasks = [draining, self._stepping, self._patrolling, *self._errands]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    def handle(self, request: Request) -> None:
        """Start on a command. The audience hears when it is concluded."""
        if request.verb in ENTRANCES and request.session_id is None:
            self._run(self._enter(request))
            return
        try:
            session_id = request.session_id or self._session_in_body(request)
        except Refusal as refusal:
            self.refuse(request, refusal)
        else:
            request.session_id = session_id[:LONGEST_SESSION_ID]
            self._pipeline.submit(Command(self._desk, request, request.session_id))

    def refuse(self, request: Request, refusal: Refusal) -> None:
        self._replies.refuse(request, refusal)

    def disconnect(self, caller: Caller) -> None:
        """A connection has ended, with no command in flight."""
        for session_id in list(caller.seats):
            self._stage.release(caller, session_id)
            self._pipeline.submit(Drop(session_id, caller.id, self.world, self._patrol.retry))

    async def census(self) -> dict[tuple[str, Phase], int]:
        """How many sessions the store holds, by game and phase."""
        count = self.world.store.count
        return {
            (game, phase): await count(census_index(game, phase))
            for game in self.world.games
            for phase in Phase
        }

    async def _enter(self, request: Request) -> None:
        try:
            state = await self._lobby.enter(request)
        except Exception as error:
            if not isinstance(error, FORESEEN):
                self._log.exception("internal-error", verb=request.verb)
            self._replies.refuse(request, error)
        else:
            self._replies.accept(request, state)

    def _session_in_body(self, request: Request) -> str:
        """With no session to check a verb against, it is checked against every game, before the body."""
        policy = self.world.policy
        try:
            fields = read_fields(request.body, policy.max_command_bytes, policy.max_command_depth)
            session_id = fields.get("sessionId")
            if not isinstance(session_id, str) or not session_id.strip():
                raise invalid_request("`sessionId` is required, as a string.")
        except Refusal:
            known = dict.fromkeys(verb for game in self.world.games.values() for verb in verbs_of(game))
            if request.verb not in known:
                raise unknown_verb([*ENTRANCES, *known]) from None
            raise
        return session_id.strip()

    def _after_step(self, step: Step) -> None:
        if (session := step.session) is None:
            return
        self._patrol.arm(session.id, session.wake_at)
        if result := session.result:
            self._log.info(
                "game-ended",
                session_id=session.id,
                game=session.game,
                reason=result.reason,
                winner_ids=result.winner_ids,
                loser_ids=result.loser_ids,
            )

    def _share(self, refusal: GameErrorDto) -> None:
        if (bus := self.world.store.bus) and refusal.session_id:
            notice = Notice(self.world.store.broker_id, errors=[refusal])
            self._run(_try_to_publish(bus, session_channel(refusal.session_id), notice.encode()))

    def _read_all_again(self) -> None:
        self._pipeline.missed = set(self._stage.followers)
        for session_id in self._pipeline.missed:
            self._pipeline.submit(Refresh(session_id, self._patrol.retry))

    def _run(self, errand: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(errand)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    async def _drain(self) -> None:
        while self._errands:
            await asyncio.wait(self._errands)
        await self._pipeline.drain()


async def _try_to_publish(bus: Bus, channel: str, message: bytes) -> None:
    with suppress(StoreError):  # a refusal's sender has it, and nobody else waits for it
        await bus.publish(channel, message)
