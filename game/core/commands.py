"""A command to a session, checked in the protocol's order: the verb, the body, the seat, the rest."""

from msgspec import Struct
from msgspec.structs import replace

from game.core import finish, seats, verbs
from game.core.bodies import convert, read_fields, user_id_of
from game.core.draft import NO_GAME, Draft
from game.core.model.inputs import Command, Join
from game.core.model.step import Step
from game.core.room import chat, options
from game.core.views import encode_state
from game.wire.errors import ErrorType, Refusal, invalid_request

REMEMBERED_REQUESTS = 16


def run(draft: Draft, command: Command) -> Step:
    session, game, verb, request_id = draft.session, draft.game, command.verb, command.request_id
    draft.method = verb  # its body's type is the game's code too
    move = None if verb in verbs.RESERVED else game.moves.get(verb)
    draft.is_secret = not game.public_refusals and (move is not None or verb == verbs.SAY)
    if (body_type := move.body if move else verbs.verbs_of(game).get(verb)) is None:
        raise game_over() if game is NO_GAME else verbs.unknown_verb(verbs.verbs_of(game))
    fields = read_fields(command.body, draft.context.policy)
    body = convert(fields, body_type)
    named = draft.actor = None if fields.get("userId") is None else user_id_of(fields["userId"])
    held = draft.seating.seats_by_holder.get(command.connection, ())
    if not move and verb in (verbs.SAY, verbs.GET_CHAT, verbs.REMATCH):
        return _without_a_step(draft, command, body, held, named)
    is_too_late = session.result and (move or not held or not verbs.works_after_the_end(session, verb))
    if verb == verbs.GET_STATE or is_too_late:
        return _read_only(draft, command, held, named)
    user_id = draft.actor = _seat_among(held, named)
    draft.refuses_in_public = game.public_refusals
    if request_id:
        recent = session.requests.get(user_id, ())
        if request_id in recent:
            return _state_for_sender(draft)
        draft.requests = session.requests | {user_id: (*recent[1 - REMEMBERED_REQUESTS :], request_id)}
    if move:
        draft.play(verb, move, user_id, body)
    else:
        verbs.perform(draft, user_id, verb, body)
        if verb == verbs.SET_OPTIONS:
            options.charge(draft, command.quota)
    return finish.next_version(draft)


def game_over() -> Refusal:
    return Refusal(ErrorType.WRONG_GAME_STATE, "The game is over.")


def _seat_among(held: tuple[str, ...], named: str | None) -> str:
    if named is None and len(held) == 1:
        return held[0]
    if named is None and held:
        raise invalid_request("`userId` is required, since this connection holds several seats.")
    if named is None or named not in held:
        raise Refusal(ErrorType.PLAYER_NOT_FOUND, "This connection does not hold that seat.")
    return named


def _without_a_step(
    draft: Draft, command: Command, body: Struct, held: tuple[str, ...], named: str | None
) -> Step:
    """The verbs that the shell carries out, once they are checked here."""
    if isinstance(body, verbs.Say):
        return chat.say(draft, command, _seat_among(held, named), body.text, body.stage)
    if isinstance(body, verbs.Rematch):
        return _rematch(draft, command, _seat_among(held, named), body)
    return chat.ask_for_history(draft, named if named in held else next(iter(held), None))


def _read_only(draft: Draft, command: Command, held: tuple[str, ...], named: str | None) -> Step:
    """Answer `get-state`, or a finished session's repeat, which may come from a new connection."""
    requests = draft.session.requests
    draft.actor = named if named in held else next(iter(held), None)
    is_repeat = any(command.request_id in requests.get(seat, ()) for seat in held or requests)
    if command.verb == verbs.GET_STATE or is_repeat:
        return _state_for_sender(draft)
    draft.refuses_in_public = draft.game.public_refusals and bool(held) and named in (None, draft.actor)
    raise game_over()


def _state_for_sender(draft: Draft) -> Step:
    reply = encode_state(draft, draft.actor)
    return Step(draft.before, user_id=draft.actor, is_secret=draft.is_secret, reply=reply)


def _rematch(draft: Draft, command: Command, user_id: str, rematch: verbs.Rematch) -> Step:
    session, draft.actor = draft.session, user_id
    if not session.result:
        raise Refusal(ErrorType.WRONG_GAME_STATE, "The game is not over yet.")
    join = Join(
        command.connection,
        rematch.resume_token or "",
        replace(seats.member_of(draft, user_id), connected=True),
        origin=session.claims[user_id].person,
        game=None if rematch.game is None else options.game_named(draft.context.games, rematch.game),
        options=rematch.options or {},
    )
    return Step(session, user_id=user_id, rematch=join)
