"""What the broker publishes. Fields are snake_case here and camelCase on the wire."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

CoinState = Literal["head", "tail"]
Coins = tuple[CoinState | None, CoinState | None]
Status = Literal["pending", "ordering", "onGoing", "finished"]


class Phase(StrEnum):
    """A session's `gameState`."""

    WAITING_ROOM = "WAITING_ROOM"
    ORDER_REGISTER = "ORDER_REGISTER"
    GAME_PLAYING = "GAME_PLAYING"
    LEE_SOON_SIN = "LEE_SOON_SIN"
    GAME_FINISHED = "GAME_FINISHED"


class PlayerDto(Struct, frozen=True, rename="camel", gc=False):
    """Who someone is."""

    user_id: str
    name: str
    profile_image_url: str | None


class MemberDto(PlayerDto, frozen=True, omit_defaults=True, gc=False):
    """A seat, whether or not its player is here."""

    connected: bool
    bot: bool
    stand_in: bool = False  # a bot plays this person's seat until they resume


class FormerMemberDto(PlayerDto, frozen=True, gc=False):
    """Someone who had a seat."""

    bot: bool
    reason: str  # left, kicked or timed-out


class StandingDto(Struct, frozen=True, rename="camel", gc=False):
    """How someone has done in a kept room's games."""

    user_id: str
    name: str
    games: int
    wins: int
    losses: int


_A_MONTH, _A_DAY, _A_MINUTE = Meta(ge=0, le=30 * 86_400), Meta(ge=0, le=86_400), Meta(ge=0, le=60)


class RoomOptions(Struct, frozen=True, kw_only=True, rename="camel", gc=False):
    """How a room treats its seats, whatever its game."""

    handover: bool = False
    late_join: bool = False
    listed: bool = False
    grace_seconds: Annotated[int, _A_DAY] | Annotated[float, _A_DAY] | None = None  # None: the game's
    drop_delay_seconds: Annotated[int, _A_MINUTE] | Annotated[float, _A_MINUTE] = 0
    # States show the rest only if they are given. UNSET is false.
    alone_grace_seconds: Annotated[int, _A_DAY] | Annotated[float, _A_DAY] | UnsetType = UNSET
    keep_seconds: Annotated[int, _A_MONTH] | Annotated[float, _A_MONTH] | UnsetType = UNSET
    locked: bool | UnsetType = UNSET
    public_chat: bool | UnsetType = UNSET


class RematchDto(Struct, frozen=True, rename="camel", gc=False):
    """The session that follows a finished one."""

    session_id: str
    entry_code: str


class Result(Struct, frozen=True, rename="camel"):
    """Why a session ended, and for whom it went well."""

    reason: str
    winner_ids: tuple[str, ...] = ()
    loser_ids: tuple[str, ...] = ()


class GameStateDto(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True, gc=False):
    """A session as one recipient sees it."""

    session_id: str
    entry_code: str
    president_id: str
    created_at: str
    status: Status
    game_state: Phase
    players: tuple[PlayerDto, ...]
    current_player_index: int
    current_player: PlayerDto | None
    is_clockwise: bool = field(name="isClockWise")
    first_coin_state: CoinState | None
    second_coin_state: CoinState | None
    game_end_time: str | None
    game: str
    version: int
    members: tuple[MemberDto, ...]
    remaining_ms: int | None
    board: Any
    result: Result | None
    room_options: RoomOptions = RoomOptions()  # no session has this very object, so it is never left out
    is_contest: bool = False  # the president cannot end it, or remove a player
    grace_remaining_ms: dict[str, int] | None = None
    former_members: tuple[FormerMemberDto, ...] = ()
    awaited_players: tuple[PlayerDto, ...] = ()
    rematch: RematchDto | None = None
    standings: tuple[StandingDto, ...] = ()
    options: dict[str, Any] = {}  # the game's, where they differ from its defaults
    paused: bool = False
    turn_order: tuple[str, ...] = ()  # if `players` leaves out a dropped seat
    stage: str | None = None
    private_fields: list[str] | None = None  # with a seat's own `board`: where it differs from a watcher's
    available_moves: dict[str, dict[str, list[Any]]] | None = None
    resume_token: str | None = None
    # These two stay last, where each seat's copy of an encoded state replaces them.
    is_my_turn: bool
    is_president: bool


class GameErrorDto(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """A refusal of a command, or an event that nobody asked for."""

    error_type: str
    kind: Literal["refusal", "event"]
    message: str
    session_id: str | None
    user_id: str | None
    reason: str | None = None


class GameEventDto(Struct, frozen=True, rename="camel", omit_defaults=True):
    """A line of chat, or a game's announcement."""

    name: str
    user_id: str | None
    data: Any
    private: bool = False  # only some seats get it


class ChatLineDto(GameEventDto, frozen=True, kw_only=True):
    """A line of chat."""

    id: str
    at_ms: int
    user_name: str | None


class ChatHistoryDto(Struct, frozen=True):
    """The `data` of the event `chat-history`, which answers `get-chat`."""

    lines: list[ChatLineDto]


class ListedSessionDto(Struct, frozen=True, rename="camel"):
    """A room that anyone may join."""

    entry_code: str
    game: str
    host: str  # its president's name
    seats: int  # how many are taken
    max_seats: int
    game_state: Phase


class SessionListDto(Struct, frozen=True):
    """The answer to `list-sessions`."""

    sessions: list[ListedSessionDto]


class HistoryStepDto(Struct, frozen=True, rename="camel", omit_defaults=True):
    """A version of a finished game, as the asker's seat saw it."""

    version: int
    at_ms: int
    state: GameStateDto
    user_id: str | None = None  # with the verb: whose command it was, in a game with no secrets
    verb: str | None = None


class HistoryDto(Struct, frozen=True, rename="camel"):
    """The answer to `get-history`."""

    session_id: str
    steps: list[HistoryStepDto]
    next: int | None  # the `from` of the following page
