"""Best times and the best score."""

from collections.abc import Callable

from client.console.saved.json_file import JsonFile, Versioned

FILE = "scores.json"


class ScoresFile(Versioned):
    """The content of `scores.json`."""

    minesweeper_ms: dict[str, int] = {}
    best_2048: int = 0


class BestTimes:
    """The best Minesweeper time for each difficulty."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = JsonFile(FILE, ScoresFile, warn)

    def by_level(self) -> dict[str, int]:
        return self._file.read().minesweeper_ms

    def record(self, level: str, ms: int) -> bool:
        """Keep a time if it is the best, and say whether it is."""

        def keep_the_faster(records: ScoresFile) -> None:
            records.minesweeper_ms[level] = min(ms, records.minesweeper_ms.get(level, ms))

        best = self.by_level().get(level)
        self._file.change(keep_the_faster)
        return best is None or ms < best


class BestScore:
    """The best 2048 score."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = JsonFile(FILE, ScoresFile, warn)
        self.score = self._file.read().best_2048

    def record(self, score: int) -> None:
        def keep_the_higher(records: ScoresFile) -> None:
            records.best_2048 = max(score, records.best_2048)

        if score > self.score:
            self.score = score
            self._file.change(keep_the_higher)
