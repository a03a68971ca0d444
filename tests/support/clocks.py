"""Clocks to hand to a broker."""

from datetime import datetime

from game.service.clock import Clock

NOON_MS = round(datetime(2024, 1, 1, 12).timestamp() * 1000)  # in this machine's time zone


class StillClock(Clock):
    """Only `advance` moves it, so that a timer can be tested to the millisecond on any machine."""

    def __init__(self, at=NOON_MS):
        super().__init__()
        self._at = at

    def now(self):
        return self._at + self.ahead
