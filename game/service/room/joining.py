"""The entrances: each finds its session in the store's indexes, and gets the caller a seat there."""

import asyncio
import secrets
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from msgspec.structs import replace

from game.core.bodies import convert, convert_field, read_fields
from game.core.entrances import NoMatch, no_seat, token_in_use, too_many_seats, wrong_code
from game.core.loading import Unreadable
from game.core.model.inputs import Context, Create, Decline, Entrance, Join, LinkRematch, Resume, Watch
from game.core.model.session import BY_CODE, BY_SERIES, BY_TOKEN, Session, hash_token, queue_index
from game.core.model.step import Step
from game.core.room import door
from game.core.room.options import chosen, game_named
from game.core.room.series import NextGame
from game.service.jobs import JobQueue
from game.service.pipeline import Collision
from game.service.publisher import StepPublisher
from game.service.requests import Caller, Delivery, Request
from game.service.room import entrance_bodies as bodies
from game.service.room.limits import Limits
from game.service.room.listing import list_sessions
from game.service.scheduler import Scheduler
from game.store.contract import Store
from game.store.errors import StoreError, StoreSilent
from game.store.sessions import Verdict
from game.wire.dto import MemberDto, RematchDto, RoomOptions
from game.wire.errors import ErrorType, Refusal, invalid_request

ATTEMPTS = 100  # at a free code, a place in the queue, or room among the sessions
MATCH_CANDIDATES = 8  # a player passes over only the rooms that have their own userId

_new_token = partial(secrets.token_urlsafe, 24)


@dataclass(eq=False, repr=False)
class Joining:
    """Turns an entrance into the core's inputs."""

    jobs: JobQueue
    store: Store
    publisher: StepPublisher
    scheduler: Scheduler
    delivery: Delivery
    context: Callable[[], Context]

    def __post_init__(self) -> None:
        self._limits = Limits(self.jobs, self.store, self.context)
        self._games, self._policy = self.context().games, self.context().policy
        self._locks: WeakValueDictionary[tuple[str, ...], asyncio.Lock] = WeakValueDictionary()

    async def enter(self, request: Request) -> Step:
        body = convert(read_fields(request.body, self._policy), bodies.ENTRANCES[request.verb])
        match body:
            case bodies.ResumeSession():
                return await self._resume(request, body)
            case bodies.WatchSession():
                return await self._watch(request, bodies.entry_code_of(body.entry_code))
            case bodies.ListSessions():
                game = None if body.game is None else game_named(self._games, body.game)
                return Step(None, reply=await list_sessions(self.store, self._games, game))
            case bodies.JoinSession():
                return await _until_admitted(self._join_by_code, request, body, _member_for(request, body))
        assert isinstance(body, bodies.CreateSession)
        return await _until_admitted(self._open, request, body, _member_for(request, body))

    async def rematch(self, request: Request, finished: Session, join: Join) -> Step:
        """The series' index leads to its latest session, so two that ask at once make one game."""
        step = await _until_admitted(self._join_latest, request, finished, join)
        await self._link(finished.id, step)
        return step

    async def decline(self, finished: Session, leaving: Step) -> Step:
        """Someone has left a kept room's finished game, so its latest need not wait for them."""
        with suppress(StoreError, Refusal):  # then it stops waiting by itself
            if latest_id := await self.store.find(BY_SERIES, finished.series or finished.id):
                await self.jobs.run(latest_id, Decline(leaving.user_id or ""))
        return leaving

    async def _link(self, finished_id: str, step: Step) -> None:
        if (session := step.session) and session.id != finished_id:
            link = LinkRematch(RematchDto(session.id, session.code))
            try:
                await self.jobs.run(finished_id, link)
            except (StoreError, Refusal):  # the sender has its seat all the same
                self.scheduler.submit_until_done(finished_id, link)

    async def _watch(self, request: Request, code: str) -> Step:
        caller = request.caller
        session_id = await self._session_with_code(caller, code)
        if session_id in caller.kicked_from:
            raise door.kicked()
        watch = Watch(is_outsider=session_id not in caller.seats, identity=caller.identity)
        return await self.jobs.run(session_id, watch, then=partial(self._reply, request))

    async def _open(self, request: Request, body: bodies.CreateSession, member: MemberDto) -> Step:
        game, token = game_named(self._games, body.game), body.resume_token
        if step := await self._repeat(request, token, user_id=member.user_id, game=game):
            return step
        room = body.room_options or RoomOptions()
        create = Create(request.caller.id, token or _new_token(), member, "", game, body.options, room)
        if isinstance(body, bodies.QuickMatch):
            return await self._match(request, replace(create, quick_match=True))
        return await self._create(request, create)

    async def _join_by_code(self, request: Request, body: bodies.JoinSession, member: MemberDto) -> Step:
        caller, code, token = request.caller, bodies.entry_code_of(body.entry_code), body.resume_token
        if step := await self._repeat(request, token, user_id=member.user_id, code=code):
            return step
        join = Join(caller.id, token or _new_token(), member, verified=bool(caller.identity))
        # For a connection that still has its seat in a kept room's finished game, a join is a rematch.
        for session in filter(None, map(self.publisher.sessions.get, caller.seats)):
            is_room = session.result and session.keep_ms and session.code == code
            if is_room and member.user_id in session.seats_of(caller.id):
                join = replace(join, origin=session.claims[member.user_id].person)
                break
        return await self._join(request, await self._session_with_code(caller, code), join)

    async def _join_latest(self, request: Request, finished: Session, join: Join) -> Step:
        series = finished.series or finished.id
        if any(hash_token(join.token) in claim.token_hashes for claim in finished.claims.values()):
            raise token_in_use()
        if step := await self._repeat(request, join.token, user_id=join.member.user_id, series=series):
            return step
        latest_id = await self.store.find(BY_SERIES, series) or finished.id
        return await self._join(request, latest_id, replace(join, token=join.token or _new_token()))

    async def _join(self, request: Request, session_id: str, join: Join) -> Step:
        """Take a seat in this session or, if it has finished, open the room's next."""
        try:
            return await self._admit(request, session_id, join)
        except NextGame as next_game:
            create = next_game.create
        try:
            step = await self._create(request, create)
        except Collision as collision:
            if collision.verdict is not Verdict.FULL:
                raise
            step = await self._create(request, create)  # the finished one may have gone, to make room
        await self._link(session_id, step)
        return step

    async def _resume(self, request: Request, body: bodies.ResumeSession) -> Step:
        if (token := body.resume_token) is not None:
            if session_id := await self.store.find(BY_TOKEN, hash_token(token)):
                return await self._resume_in(request, session_id, token, takes_over=body.take_over)
            raise no_seat()
        if body.entry_code is None:
            raise invalid_request("`resumeToken` is required, or with a JWT, `entryCode`.")
        if request.caller.identity is None:
            raise Refusal(ErrorType.PLAYER_NOT_FOUND, "Without a JWT, only its `resumeToken` resumes a seat.")
        session_id = await self._session_with_code(request.caller, bodies.entry_code_of(body.entry_code))
        return await self._resume_in(
            request, session_id, _new_token(), by_identity=True, takes_over=body.take_over
        )

    async def _repeat(self, request: Request, token: str | None, **expected: str) -> Step | None:
        """Resume the seat that an earlier try took. If there is none, check that a new one is allowed."""
        if token and (session_id := await self.store.find(BY_TOKEN, hash_token(token))):
            return await self._resume_in(request, session_id, token, **expected)
        if self._at_seat_limit(request.caller):
            creating = request.verb == "create-session"
            error_type = ErrorType.SESSION_CREATION_FAILED if creating else ErrorType.RATE_LIMIT_EXCEEDED
            raise too_many_seats(error_type, self._policy)
        return None

    async def _resume_in(self, request: Request, session_id: str, token: str, **more: Any) -> Step:
        caller = request.caller
        resume = Resume(caller.id, token, caller.identity, self._at_seat_limit(caller), **more)
        return await self._admit(request, session_id, resume)

    def _at_seat_limit(self, caller: Caller) -> bool:
        return sum(caller.seats.values()) >= self._policy.max_seats > 0

    async def _session_with_code(self, caller: Caller, code: str) -> str:
        session_id = await self.store.find(BY_CODE, code) if code else None
        if self._policy.max_wrong_codes:
            await self._limits.count_guess(caller, wrong=int(session_id is None))
        if session_id is None:
            raise wrong_code()
        return session_id

    async def _match(self, request: Request, create: Create) -> Step:
        if not self._games[create.game].starts_by_itself:
            offered = ", ".join(name for name, each in self._games.items() if each.starts_by_itself)
            raise invalid_request(f"`game` must be one that starts by itself: {offered}.")
        asked = convert_field("options", create.options, self._games[create.game].options_type)
        queue = queue_index(create.game, chosen(asked))
        join = Join(create.connection, create.token, create.member, quick_match=True)
        # One at a time, or a crowd would race for one seat. A crowd with one userId first waits for itself.
        async with self._lock(create.game, create.member.user_id), self._lock(create.game):
            waiting = await self.store.count(queue)
            for session_id in await self.store.sessions_in(queue, MATCH_CANDIDATES):
                with suppress(NoMatch, Unreadable):
                    return await self._admit(request, session_id, join)
            # If another broker queues someone first, this collides, and the next attempt joins them.
            return await self._create(request, replace(create, caps=((queue, waiting + 1),)))

    def _lock(self, *key: str) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())

    async def _create(self, request: Request, create: Create) -> Step:
        session_id = str(uuid.uuid4())
        async with self._limits.opening(request.caller, create) as capped:
            return await self._admit(request, session_id, replace(capped, session_id=session_id))

    async def _admit(self, request: Request, session_id: str, entrance: Entrance) -> Step:
        caller = request.caller
        caller.entering, entrance = session_id, replace(entrance, sequence=caller.sequence)
        may_have_seat = session_id in caller.seats
        self.publisher.seat(caller, session_id)
        try:
            # Nobody follows a new session yet, so its answer can wait for the request's end.
            then = None if isinstance(entrance, Create) else partial(self._reply, request)
            step = await self.jobs.run(session_id, entrance, request, then)
            may_have_seat = True
            return step
        except StoreSilent:
            may_have_seat = True  # so it stays noted, to be dropped with the connection
            raise
        finally:
            caller.entering = None
            if not (may_have_seat or caller.seats.get(session_id)):
                self.publisher.unseat(caller, session_id)

    def _reply(self, request: Request, step: Step) -> None:
        """At once, or the session's next state could overtake it."""
        if step.session and step.session.id in request.caller.kicked_from:
            self.delivery.set_muted(request.caller, step.session.id, muted=False)
        if step.reply:
            self.delivery.reply(request, step.reply)
            step.reply = None


def _member_for(request: Request, body: bodies.Entrant) -> MemberDto:
    member = body.member()
    request.user_id = member.user_id
    if request.caller.identity not in (None, member.user_id):
        raise Refusal(ErrorType.PLAYER_NOT_FOUND, "This connection's token is for another `userId`.")
    return member


async def _until_admitted(attempt: Callable[..., Awaitable[Step]], *arguments: object) -> Step:
    for _ in range(ATTEMPTS):
        with suppress(NoMatch, Collision):
            return await attempt(*arguments)
    raise Refusal(ErrorType.SESSION_CREATION_FAILED, "The broker is too busy to open a session. Try again.")
