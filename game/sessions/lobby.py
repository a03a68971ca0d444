"""The four entrances: each finds its session, and gets the caller a seat there."""

import asyncio
import secrets
from collections import defaultdict
from contextlib import suppress
from typing import Any

from game.dto import MemberDto
from game.errors import ErrorType, OverLimit, Refusal, invalid_request
from game.sessions import admissions
from game.sessions.admissions import Admission, Create, Evict, Join, Match, NoMatch, Resume
from game.sessions.bodies import convert, read_fields
from game.sessions.document import (
    BY_CODE,
    BY_TOKEN,
    EVERY_SESSION,
    FINISHED,
    Unreadable,
    hash_token,
    queue_index,
)
from game.sessions.draft import World
from game.sessions.pipeline import Collision, Pipeline
from game.sessions.requests import (
    ENTRANCES,
    CreateSession,
    Entrant,
    JoinSession,
    QuickMatch,
    Request,
    ResumeSession,
    entry_code_of,
)
from game.sessions.stage import Stage
from game.store.contract import StoreSilent, Verdict

ATTEMPTS = 100  # at a free code, a place in the queue, or room among the sessions


class Lobby:
    def __init__(self, world: World, stage: Stage, pipeline: Pipeline) -> None:
        self._world = world
        self._store = world.store
        self._stage = stage
        self._pipeline = pipeline
        # One at a time for each game, or a crowd would all race for the same seat.
        self._matchmaking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def enter(self, request: Request) -> bytes:
        """The state that answers an entrance."""
        policy = self._world.policy
        fields = read_fields(request.body, policy.max_command_bytes, policy.max_command_depth)
        body = convert(fields, ENTRANCES[request.verb])
        if isinstance(body, ResumeSession):
            if resume := await self._seat_of(request, body.resume_token):
                return await self._admit(resume)
            raise admissions.no_seat()
        assert isinstance(body, Entrant)
        member = body.member()
        request.user_id = member.user_id
        if request.caller.identity not in (None, member.user_id):
            raise Refusal(ErrorType.PLAYER_NOT_FOUND, "This connection's token is for another `userId`.")
        for _ in range(ATTEMPTS):
            try:
                return await self._attempt(request, body, member)
            except Collision as collision:
                if collision.verdict is Verdict.FULL:
                    await self._make_room()
        raise Refusal(
            ErrorType.SESSION_CREATION_FAILED, "The broker is too busy to open a session. Try again."
        )

    async def _attempt(self, request: Request, body: Entrant, member: MemberDto) -> bytes:
        if body.resume_token and (repeat := await self._seat_of(request, body.resume_token)):
            repeat.expected_user = member.user_id
            if isinstance(body, JoinSession):
                repeat.expected_code = entry_code_of(body.entry_code) or ""
            elif isinstance(body, CreateSession | QuickMatch):
                repeat.expected_game = self._game_named(body.game)
            return await self._admit(repeat)
        admissions.require_seat_allowance(request, self._world)
        token = body.resume_token or secrets.token_urlsafe(24)
        if isinstance(body, JoinSession):
            session_id = await self._session_with_code(request, entry_code_of(body.entry_code))
            return await self._admit(Join(session_id, self._world, request, token, member))
        if isinstance(body, CreateSession):
            return await self._create(
                self._new(request, token, member, self._game_named(body.game), body.options)
            )
        assert isinstance(body, QuickMatch)
        return await self._match(request, token, member, self._game_named(body.game))

    async def _seat_of(self, request: Request, token: str) -> Resume | None:
        session_id = await self._store.find(BY_TOKEN, hash_token(token))
        return Resume(session_id, self._world, request, token) if session_id else None

    async def _session_with_code(self, request: Request, code: str | None) -> str:
        session_id = await self._store.find(BY_CODE, code) if code else None
        if most := self._world.policy.max_wrong_codes:
            # Counted after the look-up and in one move, so that guesses in parallel gain nothing.
            wrong = int(session_id is None)
            if await self._tally(f"wrong-codes:{request.caller.address}", wrong) - wrong >= most:
                message = f"This address has tried {most} wrong codes in a minute"
                raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "max-wrong-codes", message)
        if session_id is None:
            raise admissions.wrong_code()
        return session_id

    async def _match(self, request: Request, token: str, member: MemberDto, game: str) -> bytes:
        if not self._world.games[game].starts_by_itself:
            offered = ", ".join(name for name, each in self._world.games.items() if each.starts_by_itself)
            raise invalid_request(f"`game` must be one that starts by itself: {offered}.")
        async with self._matchmaking[game]:
            passed_over = 0
            for session_id in await self._store.sessions_in(queue_index(game)):
                try:
                    return await self._admit(Match(session_id, self._world, request, token, member))
                except NoMatch as miss:
                    passed_over += miss.still_queued
                except Unreadable:
                    passed_over += 1
            create = self._new(request, token, member, game, {})
            create.quick_match = True
            # If another broker queues someone first, this collides, and the next attempt joins them.
            create.caps.append((queue_index(game), passed_over + 1))
            return await self._create(create)

    def _new(
        self, request: Request, token: str, member: MemberDto, name: str, options: dict[str, Any]
    ) -> Create:
        game = self._world.games[name]
        state = game.setup(convert(options, game.options_type, "$.options"))
        return Create(self._world, request, token, member, name, state)

    async def _create(self, create: Create) -> bytes:
        policy, caller = self._world.policy, create.request.caller
        most = 0 if caller.is_local else policy.max_new_sessions
        counter = f"new-sessions:{caller.address}"
        if most and await self._tally(counter, 1) > most:
            message = f"This address has opened {most} sessions in a minute"
            raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "max-new-sessions", message)
        if policy.max_sessions:
            create.caps.append((EVERY_SESSION, policy.max_sessions))
        try:
            return await self._admit(create)
        except Collision:
            if most:
                await self._tally(counter, -1)  # the next attempt counts it again
            raise

    async def _make_room(self) -> None:
        most = self._world.policy.max_sessions
        if not await self._store.count(EVERY_SESSION) >= most > 0:
            return
        for session_id in await self._store.sessions_in(FINISHED, ATTEMPTS):
            eviction = Evict(session_id, self._world)
            self._pipeline.submit(eviction)
            with suppress(Unreadable):  # it is left as it is, and the next oldest goes
                await eviction.finished
                return
        raise OverLimit(ErrorType.SESSION_CREATION_FAILED, "max-sessions", f"{most} sessions are in play")

    async def _admit(self, admission: Admission) -> bytes:
        caller, session_id = admission.request.caller, admission.session_id
        admission.request.session_id = caller.entering = session_id
        self._stage.enrol(caller, session_id)
        self._pipeline.submit(admission)
        in_doubt = False
        try:
            await admission.finished
        except StoreSilent:
            in_doubt = True  # the seat may exist, so the caller stays enrolled, to be dropped with it
            raise
        finally:
            caller.entering = None
            if not (in_doubt or caller.seats.get(session_id)):
                self._stage.release(caller, session_id)
        return admission.answer

    def _game_named(self, word: str | int) -> str:
        name = str(word).strip().lower().replace("_", "-")
        if name not in self._world.games:
            raise invalid_request(f"`game` must be one of: {', '.join(self._world.games)}.")
        return name

    async def _tally(self, name: str, add: int) -> int:
        return await self._store.tally(name, add, self._world.clock.now())
