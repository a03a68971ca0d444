"""The one rate limiter: a token bucket. Times are in seconds."""


class RateLimit:
    """Allows a burst at once, and then a steady rate."""

    __slots__ = ("_allowance", "_burst", "_counted_at", "_per_second")

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second = per_second
        self._allowance = self._burst = burst
        self._counted_at = 0.0

    def wait(self, now: float) -> float:
        """How long until one more is allowed: 0 if it is now."""
        if now > self._counted_at:
            earned = (now - self._counted_at) * self._per_second
            self._allowance = min(self._allowance + earned, self._burst)
        self._counted_at = now
        return 0 if self._allowance >= 1 else (1 - self._allowance) / self._per_second

    def spend(self, count: int = 1) -> None:
        """Call `wait` first. A negative count gives back."""
        self._allowance -= count

    def is_unused(self, now: float) -> bool:
        """Whether its whole burst is back, so that it need not be remembered."""
        return not self.wait(now) and self._allowance >= self._burst
