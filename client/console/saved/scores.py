"""Best times and the best score."""

from collections.abc import Callable

from client.console.saved.document import Document, Versioned

FILE = "scores.json"


class Records(Versioned):
    minesweeper_ms: dict[str, int] = {}
    best_2048: int = 0


class BestTimes:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = Document(FILE, Records, warn)

    def by_level(self) -> dict[str, int]:
        return self._file.read().minesweeper_ms

    def offer(self, level: str, ms: int) -> bool:
        """Keep a time if it is the best, and say whether it is."""

        def keep_the_faster(records: Records) -> None:
            records.minesweeper_ms[level] = min(ms, records.minesweeper_ms.get(level, ms))

        best = self.by_level().get(level)
        self._file.change(keep_the_faster)
        return best is None or ms < best


class BestScore:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = Document(FILE, Records, warn)
        self.score = self._file.read().best_2048

    def offer(self, score: int) -> None:
        def keep_the_higher(records: Records) -> None:
            records.best_2048 = max(score, records.best_2048)

        if score > self.score:
            self.score = score
            self._file.change(keep_the_higher)
