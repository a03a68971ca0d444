"""A command to a session, checked in the contract's order."""

from collections.abc import Callable

from game.dto import GameErrorDto
from game.errors import ErrorType, Refusal, invalid_request
from game.sessions import verbs
from game.sessions.bodies import convert, read_fields
from game.sessions.document import AnySession
from game.sessions.draft import Draft, World
from game.sessions.pipeline import Job
from game.sessions.replies import Replies
from game.sessions.requests import Request, user_id_of
from game.sessions.steps import Step, seal
from game.sessions.views import encode_state

REMEMBERED_REQUESTS = 16


class Desk:
    """What every command needs of the service."""

    def __init__(self, world: World, replies: Replies, share: Callable[[GameErrorDto], None]) -> None:
        self.world = world
        self.replies = replies
        self.share = share  # passes a public refusal to the other brokers


class Command(Job):
    request: Request
    yields_to_timers = True

    def __init__(self, desk: Desk, request: Request, session_id: str) -> None:
        self.session_id = session_id
        self.request = request
        self._desk = desk
        self._seated = False

    def decide(self, session: AnySession | None) -> Step | None:
        request, policy = self.request, self._desk.world.policy
        self._answer: bytes | None = None
        self._seated = False
        if session is None:
            raise Refusal(ErrorType.SESSION_NOT_FOUND, "There is no such session.")
        draft = Draft(session, self._desk.world)
        body_type = verbs.body_type(draft.game, request.verb)
        fields = read_fields(request.body, policy.max_command_bytes, policy.max_command_depth)
        body = convert(fields, body_type)
        named = request.user_id = None if fields.get("userId") is None else user_id_of(fields["userId"])
        held = session.seats_of(request.caller.id)
        if request.verb == verbs.GET_STATE or session.result:
            request.user_id = named if named in held else next(iter(held), None)
            self._answer = self._look(draft, named)
            return None
        user_id = request.user_id = _seat_among(held, named)
        self._seated = True
        if request.request_id:
            recent = session.requests.get(user_id, ())
            if request.request_id in recent:
                self._answer = encode_state(draft, user_id)
                return None
            recent = (*recent[1 - REMEMBERED_REQUESTS :], request.request_id)
            draft.change(requests=session.requests | {user_id: recent})
        verbs.perform(draft, user_id, request.verb, body)
        return seal(session, draft)

    def succeed(self) -> None:
        self._desk.replies.accept(self.request, self._answer)

    def fail(self, error: Exception) -> None:
        in_public = self._seated and isinstance(error, Refusal)
        refusal = self._desk.replies.refuse(self.request, error, in_public=in_public)
        if in_public:
            self._desk.share(refusal)

    def _look(self, draft: Draft, named: str | None) -> bytes:
        """Answer `get-state`, and a finished session's repeats, which may come from a new connection."""
        request, accepted = self.request, draft.session.requests
        seats = draft.session.seats_of(request.caller.id) or accepted
        repeat = any(request.request_id in accepted.get(seat, ()) for seat in seats)
        if request.verb != verbs.GET_STATE and not repeat:
            self._seated = request.user_id is not None and named in (None, request.user_id)
            raise Refusal(ErrorType.WRONG_GAME_STATE, "The game is over.")
        return encode_state(draft, request.user_id)


def _seat_among(held: tuple[str, ...], named: str | None) -> str:
    if named is None and len(held) > 1:
        raise invalid_request("`userId` is required, since this connection holds several seats.")
    if named is None and held:
        return held[0]
    if named is None or named not in held:
        raise Refusal(ErrorType.PLAYER_NOT_FOUND, "This connection does not hold that seat.")
    return named
