"""A session as it is stored: one JSON document, and the index keys that lead to it."""

import hashlib
from typing import Any

from msgspec import Raw, Struct

from game.dto import MemberDto, Phase, Result
from game.store.contract import HELD_BY, Key

FORMAT = 1

BY_CODE = "code"
BY_TOKEN = "token"
EVERY_SESSION = "session"
FINISHED = "finished"  # oldest first


class Claim(Struct, frozen=True, omit_defaults=True, gc=False):
    """A person's hold on a seat."""

    token_hash: str
    holder: str | None = None  # a connection, as "<broker id>.<number>"
    dropped_at: int | None = None


class Retry(Struct, frozen=True, gc=False):
    """When to try again a timer in which the game has failed."""

    at: int
    failures: int


class Session(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One game with its seats."""

    format: int
    game: str
    state_format: int
    id: str
    code: str
    president: str
    created_at: int
    state: Raw  # the game's state as JSON
    live_state: Any = None  # the same as the game's own type; not stored
    version: int = 0
    phase: Phase = Phase.WAITING_ROOM
    started: bool = False
    result: Result | None = None
    quick_match: bool = False
    members: tuple[MemberDto, ...] = ()
    claims: dict[str, Claim] = {}  # by user id; bots have none
    requests: dict[str, tuple[str, ...]] = {}  # by user id: its latest accepted request ids
    bot_times: dict[str, int] = {}  # when each bot with a move to make will make it
    retries: dict[str, Retry] = {}  # by a bot's id, or "expire"
    writer: str = ""  # the broker that took the last step
    stepped_at: int = 0
    recovered_at: int = 0
    wake_at: int = 0

    def seats_of(self, connection: str) -> list[str]:
        return [user_id for user_id, claim in self.claims.items() if claim.holder == connection]


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()[:32]


def broker_of(holder: str) -> str:
    return holder.partition(".")[0]


def census_index(game: str, phase: Phase) -> str:
    return f"phase:{game}:{phase}"


def queue_index(game: str) -> str:
    return f"queue:{game}"


def awaits_match(session: Session) -> bool:
    waiting = session.quick_match and session.phase is Phase.WAITING_ROOM
    return waiting and all(member.connected for member in session.members)


def keys_of(session: Session) -> set[Key]:
    """Every index entry of a session. A change here is a change of the stored format."""
    if not session.version:
        return set()
    keys = {(EVERY_SESSION, session.id), (census_index(session.game, session.phase), session.id)}
    keys |= {(BY_TOKEN, claim.token_hash) for claim in session.claims.values()}
    if session.result:
        return keys | {(FINISHED, f"{session.stepped_at:015}:{session.id}")}
    keys.add((BY_CODE, session.code))
    keys |= {
        (HELD_BY + broker_of(claim.holder), session.id) for claim in session.claims.values() if claim.holder
    }
    if awaits_match(session):
        keys.add((queue_index(session.game), f"{session.created_at:015}:{session.id}"))
    return keys
