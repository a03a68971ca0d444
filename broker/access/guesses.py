"""Bounds the wrong logins from one address, behind which there may be a room full of people."""

import math
from collections import OrderedDict
from time import monotonic

from broker.stomp.frames import Fault
from game.rate_limit import RateLimit

MOST_ADDRESSES = 100_000  # whose wrong logins are remembered
SLOW_ANSWER_SECONDS = 1.0


class GuessLimit:
    """Lets an address make a minute's wrong guesses at once, and then one at a time at that rate.

    After the first third, each wrong guess waits for its answer. One client that keeps guessing is then
    too slow to use up the rest, and those who are right notice nothing.
    """

    def __init__(self, per_minute: int) -> None:
        self._per_second = per_minute / 60
        self._quick = math.ceil(per_minute / 3)
        self._slow = per_minute - self._quick  # these are spent as a debt
        self._limits: OrderedDict[str, RateLimit] = OrderedDict()  # by address, least recently wrong first

    def check(self, address: str) -> None:
        """Call this before comparing: if a right guess still got in, guessing would be no slower."""
        limit = self._limits.get(address)
        if limit and (wait := limit.wait(monotonic()) - self._slow / self._per_second) > 0:
            detail = f"Too many wrong logins came from this address. Try again in {math.ceil(wait)} s"
            raise Fault("too-many-logins", detail, limit="max-wrong-logins")

    def add(self, address: str) -> float:
        """Count a wrong guess. Returns how many seconds its answer must wait."""
        if not self._per_second:
            return 0
        limits = self._limits
        limit = limits.setdefault(address, RateLimit(self._per_second, self._quick))
        limits.move_to_end(address)
        is_slow = limit.wait(now := monotonic())
        limit.spend()
        while next(iter(limits.values())).is_unused(now) or len(limits) > MOST_ADDRESSES:
            limits.popitem(last=False)
        return SLOW_ANSWER_SECONDS if is_slow else 0
