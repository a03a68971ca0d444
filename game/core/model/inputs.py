"""Everything that can happen to a session, and the context in which it happens."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from msgspec import Struct

from game.core.model.session import DEFAULT_ROOM, ClientSequence
from game.plugins.catalog import Catalog
from game.wire.dto import MemberDto, RematchDto, RoomOptions
from game.wire.times import utc_time


class Policy(Struct, frozen=True):
    """The settings that sessions read, under the same names. By default every limit is 0, which is off."""

    game_seconds: float = 600
    grace_seconds: float = 600
    error_prefix: bool = False
    max_sessions: int = 0
    max_kept_sessions: int = 0
    max_seats: int = 0
    max_wrong_codes: int = 0
    max_new_sessions: int = 0
    max_command_bytes: int = 0
    max_command_depth: int = 0
    results: str | None = None  # the queue for each finished game's result
    history_days: float = 0
    max_history_bytes: int = 0


class Context(Struct, frozen=True):
    """All that a step may know besides its session and its input."""

    games: Catalog
    policy: Policy
    now: int
    random: Random
    broker_id: str = ""
    outages: Mapping[str, int] = {}  # the brokers that are gone and still have seats, and since when
    down_since: Callable[[str], int | None] = lambda _: None  # the same, for any broker
    store_failed_at: int = 0
    clock_jumped_at: int = 0  # the time before it was skipped, so it counts as an outage
    local_time: Callable[[int], str] = utc_time  # the time zone: it writes seconds since the epoch
    is_strict: bool = False  # a state that storage would change fails its step


class _Sequenced(Struct, frozen=True, kw_only=True):
    """Keeps this field out of the positional ones of every entrance."""

    sequence: ClientSequence | None = None


class Entrance(_Sequenced, frozen=True):
    """A connection asks for a seat, which this token is to hold."""

    connection: str
    token: str


class Create(Entrance, frozen=True):
    """Open a session, and take its first seat."""

    member: MemberDto
    session_id: str
    game: str
    options: dict[str, Any] = {}
    room_options: RoomOptions = DEFAULT_ROOM
    quick_match: bool = False
    caps: tuple[tuple[str, int], ...] = ()  # indexes that must hold fewer keys than this
    quota: str = ""  # the index of the sessions that the sender's address keeps
    # For a rematch:
    follows: str = ""  # the finished session's id
    inherited: dict[str, Any] = {}  # the fields of a Session that it hands on
    bots: tuple[MemberDto, ...] = ()
    origin: str = ""  # as in a Join
    verified: bool = False


class Join(Entrance, frozen=True):
    """Take a seat in a session that was found by its code, in the quick-match queue, or as a rematch."""

    member: MemberDto
    quick_match: bool = False
    origin: str = ""  # in a rematch: that of the sender's old seat
    verified: bool = False  # a JWT vouches for the userId
    game: str | None = None  # a rematch may choose these two
    options: dict[str, Any] = {}


Arrival = Create | Join


class Resume(Entrance, frozen=True):
    """Move a seat to a connection. A repeated entrance also says which seat it expects."""

    identity: str | None = None  # the only userId that the connection may use
    at_seat_limit: bool = False
    by_identity: bool = False  # the seat is the identity's, and the token is a new one for it
    takes_over: bool = True  # from another client that holds the seat
    user_id: str | None = None
    game: str | None = None
    code: str | None = None
    series: str | None = None


class Command(Struct, frozen=True, gc=False):
    """A verb that a connection sent to a session."""

    connection: str
    verb: str
    body: bytes = b""
    request_id: str | None = None
    over_chat_rate: bool = False
    quota: str = ""  # as in a Create, for `set-options`


class ConnectionEnded(Struct, frozen=True):
    """A connection has ended."""

    connection: str


class Wake(Struct, frozen=True):
    """Run the session's earliest timer, if it is due."""


class BotMove(Struct, frozen=True):
    """What a bot has chosen, or how it failed to."""

    bot: str
    due: int  # its timer, which has changed if the move is no longer wanted
    version: int  # the one that it saw
    verb: str = ""
    body: dict[str, Any] = {}
    error: Any = None


class Watch(Struct, frozen=True):
    """Ask for the state as a watcher sees it."""

    is_outsider: bool = False  # it has only the code, so the room's lock and bans apply
    identity: str | None = None


class LinkRematch(Struct, frozen=True):
    """Say in a finished session which one follows it."""

    rematch: RematchDto


class Decline(Struct, frozen=True):
    """Someone has left the last game for good, so this session need not wait for them."""

    user_id: str


class Kick(Struct, frozen=True):
    """The operator removes a seat."""

    user_id: str


class End(Struct, frozen=True):
    """The operator ends the session."""


class Delete(Struct, frozen=True):
    """Delete the session now."""

    only_if_finished: bool = True


class Refresh(Struct, frozen=True):
    """Nothing: it makes the shell read the session again."""


_FromPlayers = Entrance | Command | ConnectionEnded | Watch | Decline
Input = _FromPlayers | Wake | BotMove | LinkRematch | Kick | End | Delete | Refresh
