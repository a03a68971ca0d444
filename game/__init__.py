"""The messages that clients receive, and what it takes to write a game.

The names exported here are public. Every submodule is private and may change.
"""

from game.dto import GameErrorDto, GameStateDto, MemberDto, Phase, PlayerDto, Result
from game.errors import ErrorType, Refusal
from game.rules.contract import Event, Game, Move, Outcome, Room, View

__all__ = [
    "ErrorType",
    "Event",
    "Game",
    "GameErrorDto",
    "GameStateDto",
    "MemberDto",
    "Move",
    "Outcome",
    "Phase",
    "PlayerDto",
    "Refusal",
    "Result",
    "Room",
    "View",
]
