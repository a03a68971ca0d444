"""Random numbers that one short seed repeats."""

from hashlib import shake_128
from random import Random


class StepRandom(Random):
    """Takes a seed at a step's first draw. Each number is a hash of the seed and a count.

    Unlike Python's own generator, it costs nothing to seed, and its numbers do not give away the next.
    """

    def __init__(self, source: Random) -> None:
        self._source = source
        self.restart()

    def restart(self, seed: int = 0) -> None:
        self.step_seed, self._draws, self.gauss_next = seed, 0, None

    def getrandbits(self, bits: int, /) -> int:
        if not self.step_seed:
            self.step_seed = self._source.getrandbits(64) or 1
        self._draws += 1
        digest = shake_128(b"%d %d" % (self.step_seed, self._draws)).digest((bits + 7) // 8)
        return int.from_bytes(digest) >> (-bits % 8)

    def random(self) -> float:
        return self.getrandbits(53) / 2**53
