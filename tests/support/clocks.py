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


class WrongClock(Clock):
    """On a system whose time is off by `error`, and on which `waited` has passed unseen."""

    def __init__(self, error=0):
        self.error, self.waited = error, 0
        super().__init__()

    def system_time(self):
        return super().system_time() + self.waited + self.error

    def monotonic_time(self):
        return super().monotonic_time() + self.waited
