"""What the broker publishes. Fields are snake_case here and camelCase on the wire."""

from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct, field

CoinState = Literal["head", "tail"]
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


class MemberDto(PlayerDto, frozen=True, gc=False):
    """A seat, whether or not its player is here."""

    connected: bool
    bot: bool


class Result(Struct, frozen=True, rename="camel"):
    """Why a session ended, and for whom it went well."""

    reason: str
    winner_ids: tuple[str, ...] = ()
    loser_ids: tuple[str, ...] = ()


class GameStateDto(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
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
    resume_token: str | None = None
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
