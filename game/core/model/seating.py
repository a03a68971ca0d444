"""What follows from all of a session but its Progress. Most steps change no more, so they share it."""

from msgspec import Struct, json
from msgspec.structs import asdict, replace

from game.core.model.session import Claim, Progress, Session
from game.wire.dto import GameStateDto

_NO_PROGRESS = asdict(Progress())


class Template(Struct, frozen=True, gc=False):
    """A watcher's state with only the fields that follow from the seats and a game's order of them."""

    order: tuple[str, ...] | None
    places: dict[str | None, int]  # in `players`
    state: GameStateDto
    start: bytes  # the same as JSON, open for the other fields


class Seating(Struct, gc=False):
    """The first step that needs one of the last two parts fills it in."""

    away: dict[str, Claim]
    seats_by_holder: dict[str, tuple[str, ...]]
    viewers: dict[str | None, str]
    has_bots: bool
    template: Template | None = None
    document_start: bytes = b""


def document_start(session: Session) -> bytes:
    """The stored document up to its Progress."""
    seating: Seating = session.seating
    if not seating.document_start:
        rest = replace(session, live_state=None, seating=None, **_NO_PROGRESS)
        seating.document_start = json.encode(rest)[:-1] + b","
    return seating.document_start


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
