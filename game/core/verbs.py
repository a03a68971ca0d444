"""What a seat can do: the verbs that every game shares, and the game's own moves."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from game.catalog import has_bots
from game.core import seats
from game.core.bodies import convert, read_fields, user_id_of
from game.core.draft import Draft
from game.core.inputs import Command
from game.dto import MemberDto
from game.errors import ErrorType, Refusal, invalid_request
from game.rules.contract import Game, NoFields

GET_STATE = "get-state"
REMEMBERED_REQUESTS = 16


def run_command(draft: Draft, command: Command) -> bool:
    """Check a command in the protocol's order, and run it. False if it only asks for the state."""
    session, verb, request_id = draft.session, command.verb, command.request_id
    draft.method = verb  # its body's type is the game's code too
    move = draft.game.moves.get(verb) if verb not in SHARED else None
    body_type = move.body if move else _shared_body(draft.game, verb)
    fields = read_fields(command.body, draft.context.policy)
    body = convert(fields, body_type)
    named = draft.actor = None if fields.get("userId") is None else user_id_of(fields["userId"])
    held = session.seats_of(command.connection)
    if verb == GET_STATE or session.result:
        draft.actor = named if named in held else next(iter(held), None)
        # The repeat of a game's last move may come from a new connection.
        repeat = any(request_id in session.requests.get(seat, ()) for seat in held or session.requests)
        if verb == GET_STATE or repeat:
            return False
        draft.refuses_in_public = draft.actor is not None and named in (None, draft.actor)
        raise Refusal(ErrorType.WRONG_GAME_STATE, "The game is over.")
    user_id = draft.actor = _seat_among(held, named)
    draft.refuses_in_public = True
    if request_id:
        recent = session.requests.get(user_id, ())
        if request_id in recent:
            return False
        draft.change(requests=session.requests | {user_id: (*recent[1 - REMEMBERED_REQUESTS :], request_id)})
    perform(draft, user_id, verb, body)
    return True


def perform(draft: Draft, user_id: str, verb: str, body: Struct) -> None:
    if verb in SHARED:
        SHARED[verb](draft, user_id)
        return
    move = draft.game.moves[verb]
    if move.president_only:
        _require_president(draft, user_id)
    if not draft.session.started:
        raise Refusal(ErrorType(move.too_early), "The game has not started.")
    draft.run(verb, move.rule, user_id, body, may_refuse=True)


def verbs_of(game: Game[Any]) -> dict[str, type[Struct]]:
    """Each verb of a session of this game, with the type of its body."""
    shared = {verb: NoFields for verb in (GET_STATE, *SHARED) if verb != "add-bot" or has_bots(game)}
    return {verb: move.body for verb, move in game.moves.items()} | shared


def unknown_verb(known: Iterable[str]) -> Refusal:
    return Refusal(ErrorType.INVALID_MESSAGE_TYPE, f"No such command. The known ones: {', '.join(known)}.")


def _start_game(draft: Draft, user_id: str) -> None:
    _require_president(draft, user_id)
    if draft.session.started:
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "The game has started already.")
    if len(draft.room.present) < (needed := draft.game.min_players):
        raise Refusal(ErrorType.INSUFFICIENT_PLAYERS, f"It takes {needed} players who are here.")
    seats.start(draft)


def _add_bot(draft: Draft, user_id: str) -> None:
    _require_president(draft, user_id)
    number = 1 + sum(member.bot for member in draft.session.members)
    seats.take_seat(draft, MemberDto(f"bot-{number}", f"Bot {number}", None, connected=True, bot=True), None)


def _delete(draft: Draft, user_id: str) -> None:
    _require_president(draft, user_id)
    if draft.is_contest():
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "A contest cannot be called off: leave it instead.")
    seats.end(draft, "deleted")


def _leave(draft: Draft, user_id: str) -> None:
    seats.drop(draft, [user_id])
    seats.remove(draft, user_id)


SHARED: dict[str, Callable[[Draft, str], None]] = {
    "start-game": _start_game,
    "add-bot": _add_bot,
    "delete": _delete,
    "leave": _leave,
}


def _shared_body(game: Game[Any], verb: str) -> type[Struct]:
    known = verbs_of(game)
    if verb not in known:
        raise unknown_verb(known)
    return known[verb]


def _seat_among(held: list[str], named: str | None) -> str:
    if named is None and len(held) > 1:
        raise invalid_request("`userId` is required, since this connection holds several seats.")
    if named is None and held:
        return held[0]
    if named is None or named not in held:
        raise Refusal(ErrorType.PLAYER_NOT_FOUND, "This connection does not hold that seat.")
    return named


def _require_president(draft: Draft, user_id: str) -> None:
    if user_id != draft.session.president:
        name = draft.room.name_of(draft.session.president)
        raise Refusal(ErrorType.NOT_PRESIDENT, f"Only {name} can do that.")
