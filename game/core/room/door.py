"""Who may come into a room: its bans, its lock, and the ids of the people that it waits for."""

from functools import partial

from game.core.model.inputs import Arrival
from game.core.model.session import Session
from game.wire.errors import ErrorType, Refusal

kicked = partial(Refusal, ErrorType.PLAYER_NOT_FOUND, "You were removed from the room.", "kicked")
_locked = partial(Refusal, ErrorType.SESSION_FULL, "The room is locked.", "locked")


def require_welcome(session: Session, arrival: Arrival, max_players: int) -> None:
    user_id = arrival.member.user_id
    if user_id in session.banned:
        raise kicked()
    is_awaited = any(each.user_id == user_id for each in session.awaited)
    if arrival.origin or (is_awaited and arrival.verified):
        return
    if is_awaited:
        message = "This userId is expected from the last game. Resume that seat, and ask for a rematch."
        raise Refusal(ErrorType.PLAYER_ALREADY_JOINED, message, "awaited")
    if user_id in session.claims:  # that has its own refusal
        return
    if session.room_options.locked:
        raise _locked()
    if session.keep_ms and session.awaited and len(session.members) + len(session.awaited) >= max_players:
        raise Refusal(ErrorType.SESSION_FULL, "The seats are kept for the last game's players.")


def require_may_watch(session: Session, identity: str | None) -> None:
    if identity in session.banned:
        raise kicked()
    if session.room_options.locked and identity not in session.people:
        raise _locked()
