"""The pauses between retries."""

import asyncio
import random
import time

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2.0  # well inside the 15 seconds for which a restarted broker holds a seat


class Backoff:
    """Pauses that double, with jitter, so that a restarted broker's clients do not all return at once."""

    def __init__(self, seconds: float) -> None:
        self._give_up_at = time.monotonic() + seconds
        self._pause = FIRST_PAUSE

    async def wait(self) -> bool:
        """Pause, and say whether there is time for another try."""
        left = self._give_up_at - time.monotonic()
        if left <= 0:
            return False
        await asyncio.sleep(min(left, self._pause * random.uniform(0.5, 1)))
        self._pause = min(LONGEST_PAUSE, self._pause * 2)
        return True
