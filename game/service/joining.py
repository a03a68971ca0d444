"""The entrances: each finds its session in the store's indexes, and gets the caller a seat there."""

import asyncio
import secrets
import uuid
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from game.core.bodies import convert, read_fields
from game.core.entrances import NoMatch, no_seat, too_many_seats, wrong_code
from game.core.inputs import Context, Create, Evict, Join, Resume
from game.core.loading import Unreadable
from game.core.session import BY_CODE, BY_TOKEN, EVERY_SESSION, FINISHED, hash_token, queue_index
from game.core.step import Step
from game.dto import MemberDto
from game.errors import ErrorType, OverLimit, Refusal, invalid_request
from game.service.entrance_bodies import (
    ENTRANCES,
    CreateSession,
    Entrant,
    JoinSession,
    QuickMatch,
    ResumeSession,
    entry_code_of,
)
from game.service.jobs import JobQueue
from game.service.pipeline import Collision
from game.service.publisher import Publisher
from game.service.requests import Caller, Request
from game.store.contract import Store, StoreSilent, Verdict

ATTEMPTS = 100  # at a free code, a place in the queue, or room among the sessions


class Joining:
    """Turns an entrance into the core's inputs."""

    def __init__(
        self, jobs: JobQueue, store: Store, publisher: Publisher, context: Callable[[], Context]
    ) -> None:
        self._jobs = jobs
        self._store = store
        self._publisher = publisher
        self._context = context
        self._games, self._policy = context().games, context().policy
        # One at a time for each game, or a crowd would all race for the same seat.
        self._matchmaking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def enter(self, request: Request) -> Step:
        body = convert(read_fields(request.body, self._policy), ENTRANCES[request.verb])
        if isinstance(body, ResumeSession):
            if session_id := await self._store.find(BY_TOKEN, hash_token(body.resume_token)):
                return await self._admit(request, session_id, self._resume(request.caller, body.resume_token))
            raise no_seat()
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

    async def _attempt(self, request: Request, body: Entrant, member: MemberDto) -> Step:
        caller, token = request.caller, body.resume_token or secrets.token_urlsafe(24)
        code = entry_code_of(body.entry_code) or "" if isinstance(body, JoinSession) else None
        repeated = body.resume_token and await self._store.find(BY_TOKEN, hash_token(token))
        if not repeated and self._at_seat_limit(caller):
            creating = isinstance(body, CreateSession)
            error_type = ErrorType.SESSION_CREATION_FAILED if creating else ErrorType.RATE_LIMIT_EXCEEDED
            raise too_many_seats(error_type, self._policy)
        game = self._game_named(body.game) if isinstance(body, CreateSession | QuickMatch) else None
        if repeated:
            resume = replace(self._resume(caller, token), user_id=member.user_id, game=game, code=code)
            return await self._admit(request, repeated, resume)
        if game is None:
            session_id = await self._session_with_code(caller, code)
            return await self._admit(request, session_id, Join(caller.id, token, member))
        create = Create(caller.id, token, member, str(uuid.uuid4()), game)
        if isinstance(body, CreateSession):
            return await self._create(request, replace(create, options=body.options))
        return await self._match(request, replace(create, quick_match=True))

    def _resume(self, caller: Caller, token: str) -> Resume:
        return Resume(caller.id, token, caller.identity, self._at_seat_limit(caller))

    def _at_seat_limit(self, caller: Caller) -> bool:
        return sum(caller.seats.values()) >= self._policy.max_seats > 0

    async def _session_with_code(self, caller: Caller, code: str | None) -> str:
        session_id = await self._store.find(BY_CODE, code) if code else None
        if most := self._policy.max_wrong_codes:
            # Counted after the look-up and in one call, so that guesses in parallel gain nothing.
            wrong = int(session_id is None)
            if await self._tally(f"wrong-codes:{caller.address}", wrong) - wrong >= most:
                message = f"This address has tried {most} wrong codes in a minute"
                raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "max-wrong-codes", message)
        if session_id is None:
            raise wrong_code()
        return session_id

    async def _match(self, request: Request, create: Create) -> Step:
        if not self._games[create.game].starts_by_itself:
            offered = ", ".join(name for name, each in self._games.items() if each.starts_by_itself)
            raise invalid_request(f"`game` must be one that starts by itself: {offered}.")
        queue, join = queue_index(create.game), Join(create.connection, create.token, create.member, True)
        async with self._matchmaking[create.game]:
            passed_over = 0
            for session_id in await self._store.sessions_in(queue):
                try:
                    return await self._admit(request, session_id, join)
                except NoMatch as miss:
                    passed_over += miss.still_queued
                except Unreadable:
                    passed_over += 1
            # If another broker queues someone first, this collides, and the next attempt joins them.
            return await self._create(request, replace(create, caps=((queue, passed_over + 1),)))

    async def _create(self, request: Request, create: Create) -> Step:
        policy, caller = self._policy, request.caller
        most = 0 if caller.is_local else policy.max_new_sessions
        counter = f"new-sessions:{caller.address}"
        if most and await self._tally(counter, 1) > most:
            message = f"This address has opened {most} sessions in a minute"
            raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "max-new-sessions", message)
        if policy.max_sessions:
            create = replace(create, caps=(*create.caps, (EVERY_SESSION, policy.max_sessions)))
        try:
            return await self._admit(request, create.session_id, create)
        except (Collision, Refusal):
            if most:
                await self._tally(counter, -1)  # nothing was opened
            raise

    async def _make_room(self) -> None:
        most = self._policy.max_sessions
        if not await self._store.count(EVERY_SESSION) >= most > 0:
            return
        for session_id in await self._store.sessions_in(FINISHED, ATTEMPTS):
            with suppress(Unreadable):  # it is left as it is, and the next oldest goes
                await self._jobs.run(session_id, Evict())
                return
        raise OverLimit(ErrorType.SESSION_CREATION_FAILED, "max-sessions", f"{most} sessions are in play")

    async def _admit(self, request: Request, session_id: str, entrance: Create | Join | Resume) -> Step:
        caller = request.caller
        request.session_id = caller.entering = session_id
        self._publisher.seat(caller, session_id)
        may_have_seat = False
        try:
            return await self._jobs.run(session_id, entrance, request)
        except StoreSilent:
            may_have_seat = True  # so it stays noted, to be dropped with the connection
            raise
        finally:
            caller.entering = None
            if not (may_have_seat or caller.seats.get(session_id)):
                self._publisher.unseat(caller, session_id)

    def _game_named(self, word: str | int) -> str:
        name = str(word).strip().lower().replace("_", "-")
        if name not in self._games:
            raise invalid_request(f"`game` must be one of: {', '.join(self._games)}.")
        return name

    async def _tally(self, name: str, add: int) -> int:
        return await self._store.tally(name, add, self._context().now)
