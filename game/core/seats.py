"""Taking, dropping, resuming and removing seats, and the endings that follow from that."""

from collections.abc import Collection
from typing import TypeVar

from msgspec.structs import replace

from game.core.draft import Draft
from game.core.session import Claim
from game.core.step import Close
from game.dto import MemberDto, Result
from game.errors import ErrorType, Refusal
from game.rules.contract import Event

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
    draft.run("start", draft.game.start, may_refuse=True)


def resume(draft: Draft, user_id: str, holder: str) -> None:
    old_holder = draft.session.claims[user_id].holder
    _set_holder(draft, [user_id], holder)
    if old_holder:
        tell_displaced(draft, user_id, old_holder)
    else:
        draft.notify("resume", user_id)
    _start_if_full(draft)


def tell_displaced(draft: Draft, user_id: str, old_holder: str) -> None:
    lost = Event(ErrorType.CONNECTION_LOST, "Another connection has resumed this seat.", user_id)
    draft.announce(lost, to=(old_holder,))


def drop(draft: Draft, user_ids: Collection[str]) -> None:
    """All go at once, so that a skipped turn never passes to another of them."""
    _set_holder(draft, user_ids, None)
    for user_id in user_ids:
        draft.notify("drop", user_id)
    for user_id in user_ids:
        name = draft.room.name_of(user_id)
        draft.announce(Event(ErrorType.PLAYER_DISCONNECTED, f"{name} has gone.", user_id))


def remove(draft: Draft, user_id: str) -> None:
    """Remove the seat of a player who has dropped, and end the session if it cannot go on."""
    session = draft.session
    draft.change(
        members=tuple(member for member in session.members if member.user_id != user_id),
        claims=_without(session.claims, user_id),
        requests=_without(session.requests, user_id),
    )
    draft.notify("leave", user_id)
    if user_id == session.president and not draft.is_contest():
        end(draft, "president-left", Event(ErrorType.PRESIDENT_LEFT, "The president has left.", user_id))
    elif session.started and (result := draft.result()):
        named = {*result.winner_ids, *result.loser_ids}
        draft.change(result=result, members=session.members if user_id in named else draft.session.members)
    elif session.started and len(draft.session.members) < draft.game.min_players:
        too_few = Event(ErrorType.INSUFFICIENT_PLAYERS, "Too few players are left.", user_id)
        end(draft, "insufficient-players", too_few)
    elif not draft.session.claims:
        end(draft, "idle")
    if draft.session.result and session.started and draft.game.closes_connections:
        holders = {claim.holder for claim in draft.before.claims.values()}
        draft.closes += tuple(Close(holder, come_back=False) for holder in holders if holder)


def end(draft: Draft, reason: str, only_event: Event | None = None) -> None:
    """End the session with no winner."""
    draft.notify("abandon")
    draft.change(result=Result(reason))
    draft.messages = ()
    if only_event:
        draft.announce(only_event)


def _start_if_full(draft: Draft) -> None:
    game = draft.game
    if game.starts_by_itself and not draft.session.started and len(draft.room.present) == game.max_players:
        start(draft)


def _set_holder(draft: Draft, user_ids: Collection[str], holder: str | None) -> None:
    session = draft.session
    dropped_at = None if holder else draft.room.now
    moved = {user_id: Claim(session.claims[user_id].token_hash, holder, dropped_at) for user_id in user_ids}
    members = tuple(
        replace(member, connected=holder is not None) if member.user_id in moved else member
        for member in session.members
    )
    draft.change(members=members, claims=session.claims | moved)


def _without(by_user: dict[str, Value], user_id: str) -> dict[str, Value]:
    return {key: value for key, value in by_user.items() if key != user_id}
