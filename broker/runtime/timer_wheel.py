"""One timer for every connection's heart-beats and time-outs."""

import asyncio
import math
from collections import defaultdict
from time import monotonic
from typing import Protocol

SLOT_SECONDS = 0.05


class Ticking(Protocol):
    """Something with one timer."""

    timer_slot: int

    def tick(self, now: float) -> None: ...


class TimerWheel:
    """Timers in coarse slots, which cost less than one of the loop's for each connection."""

    def __init__(self) -> None:
        self._slots: defaultdict[int, set[Ticking]] = defaultdict(set)
        self._done = int(monotonic() / SLOT_SECONDS)

    def schedule(self, member: Ticking, at: float) -> None:
        """Tick a member once, soon after this time, in place of any tick that it awaits."""
        self.cancel(member)
        if at != math.inf:
            member.timer_slot = max(math.ceil(at / SLOT_SECONDS), self._done + 1)
            self._slots[member.timer_slot].add(member)

    def cancel(self, member: Ticking) -> None:
        if members := self._slots.get(member.timer_slot):
            members.discard(member)
            if not members:
                del self._slots[member.timer_slot]

    async def run(self) -> None:
        while True:
            # After a stall, this turn of the loop reads the sockets, and only the next judges their silence.
            now = monotonic()
            await asyncio.sleep(0)
            while self._done < int(now / SLOT_SECONDS):
                self._done += 1
                for member in self._slots.pop(self._done, ()):
                    member.tick(now)
            await asyncio.sleep(SLOT_SECONDS - monotonic() % SLOT_SECONDS + 0.001)
