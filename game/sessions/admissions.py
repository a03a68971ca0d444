"""The jobs that seat a connection: in a new session, in a waiting one, or in its old seat."""

import asyncio
import uuid
from abc import abstractmethod
from collections.abc import Collection
from typing import Any

from game.dto import MemberDto
from game.errors import ErrorType, OverLimit, Refusal, invalid_request
from game.sessions import seats
from game.sessions.document import FORMAT, AnySession, Session, awaits_match, hash_token
from game.sessions.draft import Draft, World
from game.sessions.pipeline import Job
from game.sessions.requests import Request
from game.sessions.seating import Claim
from game.sessions.steps import Step, deletion, seal
from game.sessions.views import encode_state

RESERVED_CODE = "123456"


class NoMatch(Refusal):
    """A session in the quick-match queue that this player cannot be paired into."""

    def __init__(self, *, still_queued: bool) -> None:
        super().__init__(ErrorType.SESSION_FULL, "No match here.")
        self.still_queued = still_queued


class Errand(Job):
    """A job that a coroutine waits for."""

    def __init__(self, session_id: str, world: World) -> None:
        self.session_id = session_id
        self.world = world
        self.finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def succeed(self) -> None:
        self.finished.set_result(None)

    def fail(self, error: Exception) -> None:
        self.finished.set_exception(error)


class Evict(Errand):
    def decide(self, session: AnySession | None) -> Step | None:
        return deletion(session, self.world.store.broker_id) if session and session.result else None


class Admission(Errand):
    request: Request

    def __init__(self, session_id: str, world: World, request: Request, token: str) -> None:
        super().__init__(session_id, world)
        self.request = request
        self.token = token
        self.answer = b""

    @abstractmethod
    def decide(self, session: AnySession | None) -> Step | None:
        """Also prepares `answer`."""

    def _seat(
        self,
        before: AnySession | None,
        draft: Draft,
        member: MemberDto,
        caps: Collection[tuple[str, int]] = (),
    ) -> Step:
        draft.actor = member.user_id
        seats.take_seat(draft, member, Claim(hash_token(self.token), self.request.caller.id))
        step = seal(before, draft, caps)
        self.answer = encode_state(draft, member.user_id, self.token)
        return step


class Create(Admission):
    def __init__(
        self, world: World, request: Request, token: str, member: MemberDto, game: str, state: Any
    ) -> None:
        super().__init__(str(uuid.uuid4()), world, request, token)
        self.caps: list[tuple[str, int]] = []
        self.quick_match = False
        self._member = member
        self._game = game
        self._state = state

    def decide(self, session: AnySession | None) -> Step:
        code = RESERVED_CODE
        while code == RESERVED_CODE:
            code = f"{self.world.random.randrange(1_000_000):06}"
        empty = Session(
            format=FORMAT,
            game=self._game,
            state_format=self.world.games[self._game].state_format,
            id=self.session_id,
            code=code,
            president=self._member.user_id,
            created_at=self.world.clock.now(),
            state=self._state,
            quick_match=self.quick_match,
        )
        return self._seat(None, Draft(empty, self.world), self._member, self.caps)


class Join(Admission):
    def __init__(
        self, session_id: str, world: World, request: Request, token: str, member: MemberDto
    ) -> None:
        super().__init__(session_id, world, request, token)
        self._member = member

    def decide(self, session: AnySession | None) -> Step:
        if session is None or session.result:
            raise wrong_code()
        return self._seat(session, Draft(session, self.world), self._member)


class Match(Join):
    def decide(self, session: AnySession | None) -> Step:
        if session is None or not awaits_match(session):
            raise NoMatch(still_queued=False)
        if self._member.user_id in session.claims or Draft(session, self.world).orphans():
            raise NoMatch(still_queued=True)
        return super().decide(session)


class Resume(Admission):
    """Moves a token's seat to this connection. A repeated entrance names the seat that it expects."""

    expected_user: str | None = None
    expected_game: str | None = None
    expected_code: str | None = None

    def decide(self, session: AnySession | None) -> Step | None:
        caller, token_hash = self.request.caller, hash_token(self.token)
        claims = session.claims if session else {}
        user_id = next((each for each, claim in claims.items() if claim.token_hash == token_hash), None)
        if session is None or user_id is None or caller.identity not in (None, user_id):
            raise no_seat()
        expected = self.expected_user, self.expected_game, self.expected_code
        found = user_id, session.game, session.code
        if any(wanted not in (None, actual) for wanted, actual in zip(expected, found, strict=True)):
            raise invalid_request("This `resumeToken` holds another seat. Make a new one for each request.")
        draft = Draft(session, self.world)
        draft.actor = self.request.user_id = user_id
        step = None
        if not session.result and claims[user_id].holder != caller.id:
            require_seat_allowance(self.request, self.world)
            seats.resume(draft, user_id, caller.id)
            step = seal(session, draft)
        self.answer = encode_state(draft, user_id, self.token)
        return step


def require_seat_allowance(request: Request, world: World) -> None:
    if sum(request.caller.seats.values()) >= (most := world.policy.max_seats) > 0:
        creating = request.verb == "create-session"
        error_type = ErrorType.SESSION_CREATION_FAILED if creating else ErrorType.RATE_LIMIT_EXCEEDED
        raise OverLimit(error_type, "max-seats", f"This connection holds {most} seats already")


def wrong_code() -> Refusal:
    return Refusal(ErrorType.INVALID_ENTRY_CODE, "No game has this entry code.")


def no_seat() -> Refusal:
    return Refusal(ErrorType.PLAYER_NOT_FOUND, "This `resumeToken` holds no seat.")
