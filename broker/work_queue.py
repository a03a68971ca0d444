"""Long work, done in small steps so that nobody's move waits for it."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter

TURN_SECONDS = 0.002  # spent on steps in one turn of the loop, before the sockets are read again


class WorkQueue:
    """Runs steps in the order added. Work that has more to do adds its next step."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._steps: deque[Callable[[], object]] = deque()
        self._is_scheduled = False

    def add(self, step: Callable[[], object]) -> None:
        self._steps.append(step)
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.call_soon(self._run)

    def _run(self) -> None:
        stop_at = perf_counter() + TURN_SECONDS
        try:
            while self._steps and perf_counter() < stop_at:
                self._steps.popleft()()
        finally:
            self._is_scheduled = bool(self._steps)
            if self._is_scheduled:
                self._loop.call_soon(self._run)
