"""What a seat reports to its program."""

from collections import deque
from collections.abc import Callable
from enum import Enum

from game.wire.dto import GameErrorDto, GameEventDto, GameStateDto

UNREAD_UPDATES = 1_000  # a program that never iterates must not grow without bound


class Notice(Enum):
    """News about the connection, rather than the game."""

    RECONNECTING = "reconnecting"
    RECONNECTED = "reconnected"
    STALE_STATE = "stale-state"  # the store went back, as after a restore: the next state is an older one
    MISSED_UPDATES = "missed-updates"  # the program read too slowly, and the oldest updates were dropped


Update = GameStateDto | GameErrorDto | GameEventDto | Notice
Observer = Callable[[GameStateDto | GameErrorDto], object]


class UpdateBuffer:
    """The latest unread updates. A notice stands in for those that were dropped."""

    def __init__(self) -> None:
        self._updates: deque[Update] = deque(maxlen=UNREAD_UPDATES)
        self._overflowed = False

    def __bool__(self) -> bool:
        return bool(self._updates)

    def add(self, update: Update) -> None:
        self._overflowed |= len(self._updates) == UNREAD_UPDATES
        self._updates.append(update)

    def take(self) -> Update:
        overflowed, self._overflowed = self._overflowed, False
        return Notice.MISSED_UPDATES if overflowed else self._updates.popleft()
