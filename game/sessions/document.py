"""A session as it is stored: one JSON document, and the keys that lead to it."""

import hashlib
from functools import cache, cached_property
from typing import Any, Generic

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from game.catalog import Catalog
from game.dto import MemberDto, Phase, Result
from game.rules.contract import State
from game.sessions.seating import Claim, Seating
from game.store.contract import HELD_BY, Key

FORMAT = 1

BY_CODE = "code"
BY_TOKEN = "token"
EVERY_SESSION = "session"
FINISHED = "finished"  # oldest first


class Session(Struct, Generic[State], frozen=True, kw_only=True, omit_defaults=True, dict=True):
    format: int
    game: str
    state_format: int
    id: str
    code: str
    president: str
    created_at: int
    state: State
    version: int = 0
    phase: Phase = Phase.WAITING_ROOM
    started: bool = False
    result: Result | None = None
    quick_match: bool = False
    members: tuple[MemberDto, ...] = ()
    claims: dict[str, Claim] = {}  # by user id; bots have none
    requests: dict[str, tuple[str, ...]] = {}  # by user id: its latest accepted request ids
    bot_times: dict[str, int] = {}  # when each bot with a move to make will make it
    writer: str = ""  # the broker that took the last step
    stepped_at: int = 0
    recovered_at: int = 0
    wake_at: int = 0

    @cached_property
    def seating(self) -> Seating:
        return Seating(self.members, self.claims)

    def seats_of(self, connection_id: str) -> tuple[str, ...]:
        return self.seating.held.get(connection_id, ())

    def inherit_seating(self, earlier: "AnySession | None") -> None:
        if earlier and self.members is earlier.members and self.claims is earlier.claims:
            self.__dict__["seating"] = earlier.seating


AnySession = Session[Any]


class Unreadable(Exception):
    """A stored document that this broker cannot use, and leaves as it is."""


class _Label(Struct):
    format: int
    game: str = ""
    state_format: int = 0


_encode = msgspec.json.Encoder().encode


def encode_session(session: AnySession) -> bytes:
    seating = session.seating
    return _encode(replace(session, members=seating.members_json, claims=seating.claims_json))


def decode_session(document: bytes, games: Catalog) -> AnySession:
    try:
        label = msgspec.json.decode(document, type=_Label)
        game = games.get(label.game)
        if label.format > FORMAT or (game and label.state_format > game.state_format):
            raise Unreadable("a newer release wrote it")
        if game is None:
            raise Unreadable(f"its game, {label.game}, is not installed")
        if label.state_format < game.state_format:
            fields = msgspec.json.decode(document)
            fields["state"] = game.upgrade(fields["state"], label.state_format)
            document = _encode(fields | {"state_format": game.state_format})
        return _decoder(game.state_type).decode(document)  # type: ignore[arg-type]
    except Unreadable:
        raise
    except Exception as error:  # a game's own `upgrade` may raise anything
        raise Unreadable(f"it does not decode: {error}") from error


@cache
def _decoder(state_type: Any) -> msgspec.json.Decoder[AnySession]:
    return msgspec.json.Decoder(Session[state_type])


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()[:32]


def broker_of(holder: str) -> str:
    return holder.partition(".")[0]


def census_index(game: str, phase: Phase) -> str:
    return f"phase:{game}:{phase}"


def queue_index(game: str) -> str:
    return f"queue:{game}"


def awaits_match(session: AnySession) -> bool:
    waiting = session.quick_match and session.phase is Phase.WAITING_ROOM
    return waiting and all(member.connected for member in session.members)


def keys_of(session: AnySession | None) -> set[Key]:
    """Every index entry of a session. A change here is a change of the stored format."""
    if session is None:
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
