"""What follows from a session's seats. Most steps change no seat, so they share one of these values."""

from msgspec import Raw, Struct

from game.core.model.session import Claim, Session
from game.wire.dto import GameStateDto


class Template(Struct, frozen=True):
    """A watcher's state with only the fields that follow from the seats and a game's order of them."""

    order: tuple[str, ...] | None
    places: dict[str | None, int]  # in `players`
    state: GameStateDto
    to_encode: GameStateDto  # the same, with its long fields encoded already


class Seating(Struct, frozen=True, gc=False):
    """A step that needs one of the last two parts goes on with a copy that has it."""

    away: dict[str, Claim]
    seats_by_holder: dict[str, tuple[str, ...]]
    viewers: dict[str | None, str]
    has_bots: bool
    template: Template | None = None
    encoded: tuple[Raw, Raw] | None = None  # the members and the claims, as they are stored


def seating_of(session: Session) -> Seating:
    claims = session.claims
    held: dict[str, tuple[str, ...]] = {}
    for user_id, claim in claims.items():
        for holder in claim.holders:
            held[holder] = (*held.get(holder, ()), user_id)
    away = {user_id: claim for user_id, claim in claims.items() if not claim.holder}
    return Seating(away, held, viewers_of(claims, None), any(member.bot for member in session.members))


def viewers_of(claims: dict[str, Claim], actor: str | None) -> dict[str | None, str]:
    """The connection that sees as each seat. One with several sees as the actor, or else as its first."""
    seats: dict[str, str] = {}
    for user_id, claim in claims.items():
        if claim.holder and (user_id == actor or claim.holder not in seats):
            seats[claim.holder] = user_id
    return {user_id: holder for holder, user_id in seats.items()}
