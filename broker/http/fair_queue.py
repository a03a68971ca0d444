"""Runs HTTP work in short slices, so that no number of requests holds up a move."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from time import monotonic

SLICE_SECONDS = 0.002
LONGEST_REST_SECONDS = 0.05


class FairQueue:
    """Jobs wait in groups, and the groups take turns. A job must not raise."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._groups: OrderedDict[Hashable, deque[Callable[[], None]]] = OrderedDict()
        self._is_scheduled = False

    def submit(self, group: Hashable, job: Callable[[], None]) -> None:
        self._groups.setdefault(group, deque()).append(job)
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.call_soon(self._run_slice)

    def _run_slice(self) -> None:
        self._is_scheduled = bool(self._groups)
        if not self._groups:
            return
        ends_at = monotonic() + SLICE_SECONDS
        while self._groups and monotonic() < ends_at:
            group, jobs = self._groups.popitem(last=False)
            job = jobs.popleft()
            if jobs:
                self._groups[group] = jobs
            job()
        # A move takes several turns of the loop. Resting after a long job means that it meets only one.
        self._loop.call_later(min(monotonic() - ends_at, LONGEST_REST_SECONDS), self._run_slice)
