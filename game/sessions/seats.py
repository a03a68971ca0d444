"""Taking, dropping, resuming and giving up seats, and the endings that follow from that."""

from collections.abc import Collection
from typing import TypeVar

from msgspec.structs import replace

from game.dto import MemberDto, Result
from game.errors import ErrorType, Refusal
from game.rules.contract import Event
from game.sessions.draft import Draft
from game.sessions.seating import Claim

Value = TypeVar("Value")


def take_seat(draft: Draft, member: MemberDto, claim: Claim | None) -> None:
    session = draft.session
    if session.started:
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "The game has started.")
    if any(seated.user_id == member.user_id for seated in session.members):
        raise Refusal(ErrorType.PLAYER_ALREADY_JOINED, "This userId has a seat already.")
    if len(session.members) >= draft.game.max_players:
        raise Refusal(ErrorType.SESSION_FULL, f"All {draft.game.max_players} seats are taken.")
    claims = session.claims | {member.user_id: claim} if claim else session.claims
    draft.change(members=(*session.members, member), claims=claims)
    _start_if_full(draft)


def start(draft: Draft) -> None:
    draft.change(started=True)
    draft.accept(draft.game.start(draft.session.state, draft.room))


def resume(draft: Draft, user_id: str, holder: str) -> None:
    had_dropped = draft.session.claims[user_id].holder is None
    _set_holder(draft, [user_id], holder)
    if had_dropped and draft.session.started:
        draft.accept(draft.game.resume(draft.session.state, draft.room, user_id))
    _start_if_full(draft)


def drop(draft: Draft, user_ids: Collection[str]) -> None:
    """All go at once, so that a skipped turn never lands on another of them."""
    _set_holder(draft, user_ids, None)
    if draft.session.started:
        for user_id in user_ids:
            draft.accept(draft.game.drop(draft.session.state, draft.room, user_id))
    for user_id in user_ids:
        draft.announce(
            Event(ErrorType.PLAYER_DISCONNECTED, f"{draft.room.name_of(user_id)} has gone.", user_id)
        )


def give_up(draft: Draft, user_id: str) -> None:
    """Remove the seat of a player who has dropped, and end the session if it cannot go on."""
    session = draft.session
    draft.change(
        members=tuple(member for member in session.members if member.user_id != user_id),
        claims=_without(session.claims, user_id),
        requests=_without(session.requests, user_id),
    )
    if session.started:
        draft.accept(draft.game.leave(session.state, draft.room, user_id))
    if user_id == session.president and not is_contest(draft):
        finish(draft, "president-left", Event(ErrorType.PRESIDENT_LEFT, "The president has left.", user_id))
    elif session.started and (result := draft.game.result(draft.session.state, draft.room)):
        named = {*result.winner_ids, *result.loser_ids}
        draft.change(result=result, members=session.members if user_id in named else draft.session.members)
    elif session.started and len(draft.session.members) < draft.game.min_players:
        too_few = Event(ErrorType.INSUFFICIENT_PLAYERS, "Too few players are left.", user_id)
        finish(draft, "insufficient-players", too_few)
    elif not draft.session.claims:
        finish(draft, "idle")


def finish(draft: Draft, reason: str, *only_event: Event) -> None:
    if draft.session.started:
        draft.accept(draft.game.abandon(draft.session.state, draft.room))
    draft.change(result=Result(reason))
    draft.events = only_event


def is_contest(draft: Draft) -> bool:
    return draft.session.started and draft.game.is_contest(draft.session.state)


def _start_if_full(draft: Draft) -> None:
    game = draft.game
    if game.starts_by_itself and not draft.session.started and len(draft.room.present) == game.max_players:
        start(draft)


def _set_holder(draft: Draft, user_ids: Collection[str], holder: str | None) -> None:
    session = draft.session
    dropped_at = None if holder else draft.now
    moved = {user_id: Claim(session.claims[user_id].token_hash, holder, dropped_at) for user_id in user_ids}
    members = tuple(
        replace(member, connected=holder is not None) if member.user_id in moved else member
        for member in session.members
    )
    draft.change(members=members, claims=session.claims | moved)


def _without(by_user: dict[str, Value], user_id: str) -> dict[str, Value]:
    return {key: value for key, value in by_user.items() if key != user_id}
