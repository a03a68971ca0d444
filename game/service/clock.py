"""The games' time."""

import time


class Clock:
    """Milliseconds since the epoch, which a test or an embedding program can move ahead."""

    def __init__(self) -> None:
        self.ahead = 0

    def now(self) -> int:
        return time.time_ns() // 1_000_000 + self.ahead
