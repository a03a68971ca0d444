"""Long work, done in small steps so that nobody's move waits for it."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from time import perf_counter

TURN_SECONDS = 0.002  # spent on steps in one turn of the loop, before the sockets are read again
LONGEST_REST_SECONDS = 0.05


class WorkQueue:
    """Runs each group's steps in order, and groups take turns. Unfinished work adds its next step."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._groups: OrderedDict[Hashable, deque[Callable[[], object]]] = OrderedDict()
        self._is_scheduled = False

    def add(self, step: Callable[[], object], group: Hashable = None) -> None:
        self._groups.setdefault(group, deque()).append(step)
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.call_soon(self._run)

    def _run(self) -> None:
        stop_at = perf_counter() + TURN_SECONDS
        try:
            while self._groups:
                group, steps = self._groups.popitem(last=False)
                step = steps.popleft()
                if steps:
                    self._groups[group] = steps
                step()
                if perf_counter() > stop_at:
                    break
        finally:
            if (overrun := perf_counter() - stop_at) > TURN_SECONDS:
                # A move takes several turns of the loop. With a rest after a long step, it meets only one.
                self._loop.call_later(min(overrun, LONGEST_REST_SECONDS), self._run)
            elif self._groups:
                self._loop.call_soon(self._run)
            else:
                self._is_scheduled = False
