"""The time that a game sees. It stands still in a pause, and is behind the real time ever after."""

from msgspec import Struct
from msgspec.structs import replace

from game.rules.contract import Room


class GameClock(Struct, frozen=True, omit_defaults=True, gc=False):
    """A session has one from its first pause."""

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
