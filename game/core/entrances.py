"""The inputs that give a connection a seat: in a new session, in a waiting one, or its old seat."""

from functools import partial

from msgspec import Raw
from msgspec.structs import fields, replace

from game.core import finish, seats
from game.core.draft import Draft
from game.core.model.inputs import Arrival, Context, Create, Entrance, Join, Policy, Resume
from game.core.model.session import FORMAT, Claim, Session, hash_token
from game.core.model.step import Close, Step
from game.core.room import door, options, series
from game.core.views import encode_state
from game.wire.errors import ErrorType, OverLimit, Refusal, invalid_request

RESERVED_CODE = "123456"
MORE_TOKENS = 4  # for one seat, besides its first
MORE_HOLDERS = 4  # of one seat in a finished session

wrong_code = partial(Refusal, ErrorType.INVALID_ENTRY_CODE, "No game has this entry code.")
no_seat = partial(Refusal, ErrorType.PLAYER_NOT_FOUND, "This `resumeToken` holds no seat.")
token_in_use = partial(
    invalid_request, "This `resumeToken` holds another seat. Make a new one for each request."
)


class NoMatch(Refusal):
    """A quick match or a rematch cannot use this session, and must look for another."""

    def __init__(self) -> None:
        super().__init__(ErrorType.SESSION_FULL, "This room cannot be matched.")


def empty_session(create: Create, context: Context) -> Session:
    code = RESERVED_CODE
    while code == RESERVED_CODE:
        code = f"{context.random.randrange(1_000_000):06}"
    session = Session(
        format=FORMAT,
        game=create.game,
        state_format=context.games[create.game].state_format,
        id=create.session_id,
        code=code,
        president=create.member.user_id,
        created_at=context.now,
        state=Raw(),
        room_options=create.room_options,
        quick_match=create.quick_match,
    )
    return replace(session, **create.inherited)


def enter(draft: Draft, entrance: Entrance) -> Step:
    if isinstance(entrance, Create):
        step = _create(draft, entrance)
    elif isinstance(entrance, Join):
        step = _join(draft, entrance)
    else:
        assert isinstance(entrance, Resume)
        step = _resume(draft, entrance)
    step.reply = encode_state(draft, draft.actor, str(entrance.token))  # it may be a TokenHash
    return step


def not_found(entrance: Entrance) -> Refusal:
    if isinstance(entrance, Join):
        return NoMatch() if entrance.quick_match or entrance.origin else wrong_code()
    return no_seat()


def too_many_seats(error_type: ErrorType, policy: Policy) -> Refusal:
    return OverLimit(error_type, "max-seats", f"This connection holds {policy.max_seats} seats already")


def too_many_kept(policy: Policy) -> Refusal:
    message = f"This address keeps {policy.max_kept_sessions} sessions already"
    return OverLimit(ErrorType.SESSION_CREATION_FAILED, "max-kept-sessions", message, "too-many-kept")


def _create(draft: Draft, create: Create) -> Step:
    draft.caps = create.caps
    options.set_up(draft, create.options)
    options.charge(draft, create.quota)
    if create.follows:
        door.require_welcome(draft.session, create, draft.game.max_players)
    _take_seat(draft, create)
    for bot in create.bots:
        seats.take_seat(draft, bot, None)
    step = finish.next_version(draft)
    if step.write:
        step.write.takes_from = create.follows
    known = {field.encode_name for field in fields(draft.game.options_type)}
    step.unknown_options = sorted(create.options.keys() - known)
    return step


def _join(draft: Draft, join: Join) -> Step:
    session, user_id = draft.session, join.member.user_id
    claim = session.claims.get(user_id)
    if claim and hash_token(join.token) in claim.token_hashes:  # an earlier try was stored meanwhile
        return _resume(draft, Resume(join.connection, join.token, sequence=join.sequence))
    if join.quick_match and (session.result or session.room_options.locked or user_id in session.banned):
        raise NoMatch
    has_choice = series.has_choice(session, join)
    if session.result:
        if not join.origin and (session.rematch or not session.keep_ms):
            raise NoMatch  # it has given up the code since that was looked up
        raise series.NextGame(series.next_game(draft, join))
    door.require_welcome(session, join, draft.game.max_players)
    if has_choice and not session.started:
        options.change_game(draft, user_id, join.game, join.options)
        if user_id == session.host:  # or a guest who asked first would see a secret option
            draft.change(president=user_id)
    if join.origin and claim and claim.person == join.origin:
        draft.actor = user_id  # asked for the rematch again
        _add_token(draft, user_id, join.token)
        _move_seat(draft, user_id, join)
    else:
        if join.quick_match:
            _make_room_in_quick_match(draft, user_id)
        _take_seat(draft, join)
    return finish.next_version(draft)


def _make_room_in_quick_match(draft: Draft, user_id: str) -> None:
    """Someone who is away stays in the queue, but only until a player who is here needs the seat."""
    session, away = draft.session, seats.away(draft)
    is_full = len(session.members) >= draft.game.max_players
    if session.started or (user_id in session.claims and user_id not in away) or (is_full and not away):
        raise NoMatch
    if session.president in away:
        draft.change(president=user_id)
    if is_full or user_id in away:
        replaced = user_id if user_id in away else away[0]
        if holder := session.claims[replaced].holder:
            draft.closes += (Close(holder, come_back=True),)
        seats.vacate(draft, replaced, "timed-out")


def _resume(draft: Draft, resume: Resume) -> Step:
    session = draft.session
    user_id = draft.actor = _seat_to_resume(session, resume)
    claim = session.claims[user_id]
    is_held = claim.holder == resume.connection
    if resume.by_identity:
        _add_token(draft, user_id, resume.token)
    if not (is_held or session.result):
        if resume.at_seat_limit:
            raise too_many_seats(ErrorType.RATE_LIMIT_EXCEEDED, draft.context.policy)
        _move_seat(draft, user_id, resume, takes_over=resume.takes_over)
        return finish.next_version(draft)
    if not is_held:  # nobody is displaced: a resume from a dead connection may arrive last
        earlier = [each for each in claim.holders if each != resume.connection][-MORE_HOLDERS:]
        seats.change_claims(draft, [user_id], holder=resume.connection, earlier_holders=tuple(earlier))
    return Step(session, user_id=user_id) if draft.session is session else finish.quietly(draft)


def _seat_to_resume(session: Session, resume: Resume) -> str:
    if resume.by_identity:
        if resume.identity in session.banned:
            raise door.kicked()
        if resume.identity is None or resume.identity not in session.claims:
            raise Refusal(ErrorType.PLAYER_NOT_FOUND, "You have no seat in that session.")
        return resume.identity
    token_hash = hash_token(resume.token)
    if token_hash in session.kicked_token_hashes:
        raise door.kicked()
    user_id = next((each for each, claim in session.claims.items() if token_hash in claim.token_hashes), None)
    if user_id is None or resume.identity not in (None, user_id):
        raise no_seat()
    expected = resume.user_id, resume.game, resume.code, resume.series
    found = user_id, session.game, session.code, session.series
    if any(wanted not in (None, actual) for wanted, actual in zip(expected, found, strict=True)):
        raise token_in_use()
    return user_id


def _move_seat(draft: Draft, user_id: str, entrance: Entrance, *, takes_over: bool = True) -> None:
    """A request from a connection that its client has abandoned can arrive after the next connection's."""
    last, sequence = draft.session.claims[user_id].sequence, entrance.sequence
    if last and sequence and last[0] == sequence[0]:
        is_replaced = last[1] > sequence[1]
    else:
        is_replaced = not takes_over and user_id not in seats.away(draft)
    if is_replaced:
        raise Refusal(ErrorType.PLAYER_NOT_FOUND, "A later connection has the seat.", "replaced")
    seats.change_claims(draft, [user_id], sequence=sequence)
    seats.resume(draft, user_id, entrance.connection)


def _add_token(draft: Draft, user_id: str, token: str) -> None:
    hashes = (*draft.session.claims[user_id].more_token_hashes, hash_token(token))
    seats.change_claims(draft, [user_id], more_token_hashes=hashes[-MORE_TOKENS:])


def _take_seat(draft: Draft, arrival: Arrival) -> None:
    session = draft.session
    user_id = draft.actor = arrival.member.user_id
    is_host = user_id == session.host and (arrival.origin or arrival.verified)
    if is_host and (session.keep_ms or user_id == session.president):
        draft.change(president=user_id, host="")
    claim = Claim(
        hash_token(arrival.token), arrival.connection, origin=arrival.origin, sequence=arrival.sequence
    )
    seats.take_seat(draft, arrival.member, claim)
