"""A session as it is stored: one JSON document, and the index keys that lead to it."""

import hashlib
from typing import Any

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from game.rules.contract import Room
from game.store.sessions import HELD_BY, Key
from game.wire import dto

FORMAT = 3
IDLE_SECONDS = 86_400  # how long a room that is not kept lasts with no step

BY_CODE = "code"
BY_TOKEN = "token"
BY_SERIES = "series"  # the latest of a game's rematches
EVERY_SESSION = "session"
FINISHED = "finished"  # oldest first, but a kept one is as young as it has long to go
LISTED = "listed"  # those with someone connected first, and then the newest

CHAT_PREFIX = "chat:"  # of the ids of the stored documents that hold a room's chat, and no session

DEFAULT_ROOM = dto.RoomOptions()

ClientSequence = tuple[str, int]  # a client's name for itself, and which of its connections this is


class Claim(Struct, frozen=True, omit_defaults=True, gc=False):
    """A person's hold on a seat."""

    token_hash: str
    holder: str | None = None  # a connection, as "<broker id>.<number>"
    dropped_at: int | None = None
    lost_at: int | None = None  # when its connection ended, until that counts as a drop
    more_token_hashes: tuple[str, ...] = ()  # of the player's other devices
    earlier_holders: tuple[str, ...] = ()  # after the end, these can still chat and ask for a rematch
    origin: str = ""  # after a rematch: the token hash of the player's first seat in the series
    sequence: ClientSequence | None = None  # of the last connection that took the seat

    @property
    def token_hashes(self) -> tuple[str, ...]:
        return self.token_hash, *self.more_token_hashes

    @property
    def holders(self) -> list[str]:
        return [*self.earlier_holders, self.holder] if self.holder else [*self.earlier_holders]

    @property
    def person(self) -> str:
        """The same in every game of a room. Unlike a userId, it cannot pass to someone else."""
        return self.origin or self.token_hash


class Retry(Struct, frozen=True, gc=False):
    """When to try again a timer in which the game has failed."""

    at: int
    failures: int


class GameClock(Struct, frozen=True, omit_defaults=True, gc=False):
    """The time that a game sees from its first pause on: still during one, and behind ever after."""

    paused_at: int  # the game's time at the last pause
    recovered_at: int  # the game's time at the end of the last outage before that
    unpaused_at: int = 0  # the real time; 0 during the pause
    untold_drops: tuple[str, ...] = ()  # the game hears of these after the pause

    def applied_to(self, room: Room) -> Room:
        """A room with real times, as the game is to see it."""
        if not self.unpaused_at:
            return replace(room, now=self.paused_at, recovered_at=self.recovered_at)
        behind = self.unpaused_at - self.paused_at
        recovered_at = (
            room.recovered_at - behind if room.recovered_at > self.unpaused_at else self.recovered_at
        )
        return replace(room, now=room.now - behind, recovered_at=recovered_at)


class Trail(Struct, frozen=True, array_like=True, gc=False):
    """The end of a session's history, which rides in its document. The core only leaves it out."""

    chunks: int  # how many have gone to the store's log
    entries: Raw  # the JSON array of those since
    setting: tuple[float, float, int, int] | None  # the last that was recorded
    failed_version: int = 0


class Progress(Struct, frozen=True, omit_defaults=True, gc=False):
    """The part of a session that every step may change. It follows the rest in the document."""

    state: Raw = Raw()  # the game's state as JSON
    version: int = 0
    quiet_steps: int = 0  # stored, but with nothing to show
    phase: dto.Phase = dto.Phase.WAITING_ROOM
    is_listed: bool = False  # whether it is listed now, which takes a free seat and someone here
    requests: dict[str, tuple[str, ...]] = {}  # by user id: its latest accepted request ids
    bot_times: dict[str, int] = {}  # when each bot with a move to make will make it, in the game's time
    retries: dict[str, Retry] = {}  # by a bot's id, or "expire"
    writer: str = ""  # the broker that took the last step
    stepped_at: int = 0  # the time of the last step, or of the one that finished it
    recovered_at: int = 0
    wake_at: int = 0
    history: Trail | None = None
    stored_keys: Any = None  # after a migration, the index entries that the store still has; not stored


class Session(Progress, frozen=True, kw_only=True):
    """One game with its seats."""

    format: int
    game: str
    state_format: int
    id: str
    code: str
    president: str
    created_at: int
    live_state: Any = None  # `state` as the game's own type; not stored
    seating: Any = None  # a Seating; not stored
    options: dict[str, Any] = {}  # the game's, where they differ from its defaults
    room_options: dto.RoomOptions = DEFAULT_ROOM
    started: bool = False
    paused: bool = False
    clock: GameClock | None = None
    result: dto.Result | None = None
    quick_match: bool = False
    is_contest: bool = False
    series: str = ""  # in a rematch: the id of the first game's session
    awaited: tuple[dto.PlayerDto, ...] = ()  # in a rematch: those of the last game who have not come
    host: str = ""  # the president of the last game, or of a pause, until they preside again
    chat_id: str = ""  # in a kept room's later games: the session that began the chat
    banned: tuple[str, ...] = ()
    standings: tuple[dto.StandingDto, ...] = ()
    quota: str = ""  # while it is kept: the index of its address's kept sessions
    rematch: dto.RematchDto | None = None
    members: tuple[dto.MemberDto, ...] = ()
    former_members: tuple[dto.FormerMemberDto, ...] = ()
    kicked_token_hashes: tuple[str, ...] = ()  # kept to tell their holders why
    claims: dict[str, Claim] = {}  # by user id; bots have none

    @property
    def revision(self) -> int:
        """The number that the store compares."""
        return self.version + self.quiet_steps

    @property
    def people(self) -> set[str]:
        """Those who have a seat, and those who are expected."""
        return {*self.claims, *(each.user_id for each in self.awaited)}

    @property
    def keep_ms(self) -> int:
        """0 unless the room is kept."""
        return round((self.room_options.keep_seconds or 0) * 1000)

    def seats_of(self, connection: str) -> list[str]:
        return [user_id for user_id, claim in self.claims.items() if claim.holder == connection]


class TokenHash(str):
    """Stands for a token in a replay."""


def hash_token(token: str) -> str:
    if isinstance(token, TokenHash):
        return str(token)
    return hashlib.sha256(token.encode()).hexdigest()[:32]


def broker_of(holder: str) -> str:
    return holder.partition(".")[0]


def census_index(game: str, phase: dto.Phase) -> str:
    return f"phase:{game}:{phase}"


def queue_index(game: str, options: dict[str, Any]) -> str:
    if not options:
        return f"queue:{game}"
    return f"queue:{game}:{hash_token(json.encode(options, order='sorted').decode())}"


def quota_index(address: str) -> str:
    return f"kept:{hash_token(address)[:16]}"


def listed_index(game: str | None) -> str:
    return f"{LISTED}:{game}" if game else LISTED


def keys_of(session: Session) -> set[Key]:
    """Every index entry of a session. A change here is a change of the stored format."""
    if not session.version:
        return set()
    claims = session.claims.values()
    keys = {(EVERY_SESSION, session.id), (census_index(session.game, session.phase), session.id)}
    keys |= {(BY_TOKEN, each) for claim in claims for each in claim.token_hashes}
    keys |= {(BY_TOKEN, each) for each in session.kicked_token_hashes}
    if not session.rematch:  # the next session takes these over
        if session.keep_ms or not session.result:
            keys.add((BY_CODE, session.code))
        if session.series:
            keys.add((BY_SERIES, session.series))
    age = f"{session.stepped_at + session.keep_ms:015}:{session.id}"
    if session.quota:
        keys.add((session.quota, age if session.result else f"~{session.id}"))
    if session.result:
        return keys | {(FINISHED, age)}
    keys |= {(HELD_BY + broker_of(claim.holder), session.id) for claim in claims if claim.holder}
    deserted = "" if any(claim.holder for claim in claims) else "~"  # sorts after the digits
    if session.quick_match and not session.started:
        keys.add(
            (queue_index(session.game, session.options), f"{deserted}{session.created_at:015}:{session.id}")
        )
    if session.is_listed:
        key = f"{deserted}{10**15 - session.created_at:015}:{session.id}"
        keys |= {(listed_index(None), key), (listed_index(session.game), key)}
    return keys
