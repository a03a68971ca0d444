"""What a seat can do: the verbs that every game shares, and the game's own moves."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from game.catalog import has_bots
from game.dto import MemberDto
from game.errors import ErrorType, Refusal
from game.rules.contract import Game, NoFields
from game.sessions import seats
from game.sessions.draft import Draft
from game.sessions.requests import unknown_verb

GET_STATE = "get-state"


def start_game(draft: Draft, user_id: str) -> None:
    require_president(draft, user_id)
    if draft.session.started:
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "The game has started already.")
    if len(draft.room.present) < (needed := draft.game.min_players):
        raise Refusal(ErrorType.INSUFFICIENT_PLAYERS, f"It takes {needed} players who are here.")
    seats.start(draft)


def add_bot(draft: Draft, user_id: str) -> None:
    require_president(draft, user_id)
    number = 1 + sum(member.bot for member in draft.session.members)
    seats.take_seat(draft, MemberDto(f"bot-{number}", f"Bot {number}", None, connected=True, bot=True), None)


def delete(draft: Draft, user_id: str) -> None:
    require_president(draft, user_id)
    if seats.is_contest(draft):
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "A contest cannot be called off: leave it instead.")
    seats.finish(draft, "deleted")


def leave(draft: Draft, user_id: str) -> None:
    seats.drop(draft, [user_id])
    seats.give_up(draft, user_id)


SHARED: dict[str, Callable[[Draft, str], None]] = {
    "start-game": start_game,
    "add-bot": add_bot,
    "delete": delete,
    "leave": leave,
}


def verbs_of(game: Game[Any]) -> dict[str, type[Struct]]:
    """Each verb of a session of this game, with the type of its body."""
    shared = {verb: NoFields for verb in (GET_STATE, *SHARED) if verb != "add-bot" or has_bots(game)}
    return {verb: move.body for verb, move in game.moves.items()} | shared


def body_type(game: Game[Any], verb: str) -> type[Struct]:
    if verb not in SHARED and (move := game.moves.get(verb)):
        return move.body
    known = verbs_of(game)
    if verb not in known:
        raise unknown_verb(list(known))
    return known[verb]


def perform(draft: Draft, user_id: str, verb: str, body: Struct) -> None:
    draft.actor = user_id
    if verb in SHARED:
        SHARED[verb](draft, user_id)
        return
    move = draft.game.moves[verb]
    if move.president_only:
        require_president(draft, user_id)
    if not draft.session.started:
        raise Refusal(move.too_early, "The game has not started.")
    draft.accept(move.rule(draft.session.state, draft.room, user_id, body))


def require_president(draft: Draft, user_id: str) -> None:
    if user_id != draft.session.president:
        raise Refusal(
            ErrorType.NOT_PRESIDENT, f"Only {draft.room.name_of(draft.session.president)} can do that."
        )
