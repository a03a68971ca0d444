"""The games' time."""

import time

JUMP_MS = 2_000  # the least change of the system's clock that counts as a jump


class Clock:
    """Milliseconds since the epoch, which a test or an embedding program can move ahead.

    If the system's clock is set back, this one runs on. If it is set forward, this one follows.
    """

    def __init__(self) -> None:
        self.ahead = 0
        self.jumped_at = 0  # the time just after the last jump forward
        self.unreported_jump = 0
        self._lead = 0  # over the system's clock, after that was set back
        self._boot_time = self.system_time() - time.monotonic_ns() // 1_000_000

    def system_time(self) -> int:
        return time.time_ns() // 1_000_000

    def now(self) -> int:
        now = self.system_time()
        # The monotonic clock ignores both a change of the time and a laptop's sleep.
        if abs(jump := now - time.monotonic_ns() // 1_000_000 - self._boot_time) >= JUMP_MS:
            self._boot_time += jump
            self.unreported_jump += jump
            if jump - self._lead >= JUMP_MS:
                self.jumped_at = now + self.ahead
            self._lead = max(0, self._lead - jump)
        return now + self._lead + self.ahead
