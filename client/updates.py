"""What a seat reports to its program."""

from collections.abc import Callable
from enum import Enum

from game.dto import GameErrorDto, GameStateDto

UNREAD_UPDATES = 1_000  # a program that never iterates must not grow without bound


class Notice(Enum):
    """News about the connection, rather than the game."""

    RECONNECTING = "reconnecting"
    RECONNECTED = "reconnected"
    STALE_STATE = "stale-state"  # the broker sent a state older than one before it


Update = GameStateDto | GameErrorDto | Notice
Observer = Callable[[GameStateDto | GameErrorDto], object]
