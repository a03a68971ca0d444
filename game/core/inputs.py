"""Everything that can happen to a session, and the context in which it happens."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, Protocol

from msgspec import Struct

from game.catalog import Catalog
from game.dto import MemberDto


class Policy(Protocol):
    """The settings that sessions read. A limit of 0 is off."""

    @property
    def game_seconds(self) -> float: ...
    @property
    def grace_seconds(self) -> float: ...
    @property
    def error_prefix(self) -> bool: ...
    @property
    def max_sessions(self) -> int: ...
    @property
    def max_seats(self) -> int: ...
    @property
    def max_wrong_codes(self) -> int: ...
    @property
    def max_new_sessions(self) -> int: ...
    @property
    def max_command_bytes(self) -> int: ...
    @property
    def max_command_depth(self) -> int: ...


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


class Create(Struct, frozen=True):
    """Open a session, and take its first seat."""

    connection: str
    token: str
    member: MemberDto
    session_id: str
    game: str
    options: dict[str, Any] = {}
    quick_match: bool = False
    caps: tuple[tuple[str, int], ...] = ()  # indexes that must hold fewer keys than this


class Join(Struct, frozen=True):
    """Take a seat in a session that was found by its code, or in the quick-match queue."""

    connection: str
    token: str
    member: MemberDto
    quick_match: bool = False


class Resume(Struct, frozen=True):
    """Move a token's seat to a connection. A repeated entrance also says which seat it expects."""

    connection: str
    token: str
    identity: str | None = None  # the only userId that the connection may use
    at_seat_limit: bool = False
    user_id: str | None = None
    game: str | None = None
    code: str | None = None


class Command(Struct, frozen=True, gc=False):
    """A verb that a connection sent to a session."""

    connection: str
    verb: str
    body: bytes = b""
    request_id: str | None = None


class Disconnect(Struct, frozen=True):
    """A connection has ended."""

    connection: str


class Wake(Struct, frozen=True):
    """Run the session's earliest timer, if it is due."""


class Evict(Struct, frozen=True):
    """Delete the session early, if it is finished."""


class Refresh(Struct, frozen=True):
    """Nothing: it makes the shell read the session again."""


Input = Create | Join | Resume | Command | Disconnect | Wake | Evict | Refresh
