"""The messages that clients receive, and what it takes to write a game.

The names exported here are public, and so is `game.testing`. Every other submodule is private and may change.
"""

from game.rules.contract import Announcement, Event, Game, Move, Outcome, Room, UserId, View
from game.wire.dto import (
    ChatLineDto,
    FormerMemberDto,
    GameErrorDto,
    GameEventDto,
    GameStateDto,
    HistoryDto,
    HistoryStepDto,
    ListedSessionDto,
    MemberDto,
    Phase,
    PlayerDto,
    RematchDto,
    Result,
    RoomOptions,
    StandingDto,
)
from game.wire.errors import ErrorType, Refusal

__all__ = [
    "Announcement",
    "ChatLineDto",
    "ErrorType",
    "Event",
    "FormerMemberDto",
    "Game",
    "GameErrorDto",
    "GameEventDto",
    "GameStateDto",
    "HistoryDto",
    "HistoryStepDto",
    "ListedSessionDto",
    "MemberDto",
    "Move",
    "Outcome",
    "Phase",
    "PlayerDto",
    "Refusal",
    "RematchDto",
    "Result",
    "Room",
    "RoomOptions",
    "StandingDto",
    "UserId",
    "View",
]
