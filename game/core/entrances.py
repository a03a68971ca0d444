"""The inputs that give a connection a seat: in a new session, in a waiting one, or its old seat."""

from msgspec import Raw

from game.core import finish, seats
from game.core.bodies import convert
from game.core.draft import Draft
from game.core.inputs import Context, Create, Join, Policy, Resume
from game.core.session import FORMAT, Claim, Session, awaits_match, hash_token
from game.core.step import Step
from game.errors import ErrorType, OverLimit, Refusal, invalid_request

RESERVED_CODE = "123456"


class NoMatch(Refusal):
    """A session in the quick-match queue that this player cannot join."""

    def __init__(self, *, still_queued: bool) -> None:
        super().__init__(ErrorType.SESSION_FULL, "No match here.")
        self.still_queued = still_queued


def empty_session(create: Create, context: Context) -> Session:
    code = RESERVED_CODE
    while code == RESERVED_CODE:
        code = f"{context.random.randrange(1_000_000):06}"
    return Session(
        format=FORMAT,
        game=create.game,
        state_format=context.games[create.game].state_format,
        id=create.session_id,
        code=code,
        president=create.member.user_id,
        created_at=context.now,
        state=Raw(),
        quick_match=create.quick_match,
    )


def enter(draft: Draft, entrance: Create | Join | Resume) -> Step:
    match entrance:
        case Create():
            return _create(draft, entrance)
        case Join():
            return _join(draft, entrance)
        case Resume():
            return _resume(draft, entrance)


def _create(draft: Draft, create: Create) -> Step:
    draft.method = "setup"
    options = convert(create.options, draft.game.options_type, "$.options")
    draft.accept(draft.call("setup", draft.game.setup, options, may_refuse=True))
    _take_seat(draft, create)
    return finish.next_version(draft, create.caps)


def _join(draft: Draft, join: Join) -> Step:
    session = draft.session
    if join.quick_match and not awaits_match(session):
        raise NoMatch(still_queued=False)
    if join.quick_match and (join.member.user_id in session.claims or draft.orphans()):
        raise NoMatch(still_queued=True)
    if session.result:
        raise wrong_code()
    _take_seat(draft, join)
    return finish.next_version(draft)


def _resume(draft: Draft, resume: Resume) -> Step:
    session, token_hash = draft.session, hash_token(resume.token)
    user_id = next((each for each, claim in session.claims.items() if claim.token_hash == token_hash), None)
    if user_id is None or resume.identity not in (None, user_id):
        raise no_seat()
    expected, found = (resume.user_id, resume.game, resume.code), (user_id, session.game, session.code)
    if any(wanted not in (None, actual) for wanted, actual in zip(expected, found, strict=True)):
        raise invalid_request("This `resumeToken` holds another seat. Make a new one for each request.")
    draft.actor = user_id
    if session.result or session.claims[user_id].holder == resume.connection:
        return Step(session, user_id=user_id)
    if resume.at_seat_limit:
        raise too_many_seats(ErrorType.RATE_LIMIT_EXCEEDED, draft.context.policy)
    seats.resume(draft, user_id, resume.connection)
    return finish.next_version(draft)


def too_many_seats(error_type: ErrorType, policy: Policy) -> Refusal:
    return OverLimit(error_type, "max-seats", f"This connection holds {policy.max_seats} seats already")


def wrong_code() -> Refusal:
    return Refusal(ErrorType.INVALID_ENTRY_CODE, "No game has this entry code.")


def no_seat() -> Refusal:
    return Refusal(ErrorType.PLAYER_NOT_FOUND, "This `resumeToken` holds no seat.")


def _take_seat(draft: Draft, entrance: Create | Join) -> None:
    draft.actor = entrance.member.user_id
    seats.take_seat(draft, entrance.member, Claim(hash_token(entrance.token), entrance.connection))
