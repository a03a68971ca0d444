"""Best times and the best score."""

from collections.abc import Callable

from client.console.saved.document import Document, Versioned


class Records(Versioned):
    minesweeper_ms: dict[str, int] = {}
    best_2048: int = 0


class Scores:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = Document("scores.json", Records, warn)

    def best_times_ms(self) -> dict[str, int]:
        return self._file.read().minesweeper_ms

    def best_score(self) -> int:
        return self._file.read().best_2048

    def add_time(self, level: str, ms: int) -> None:
        def keep_the_faster(records: Records) -> None:
            records.minesweeper_ms[level] = min(ms, records.minesweeper_ms.get(level, ms))

        self._file.change(keep_the_faster)

    def add_score(self, score: int) -> None:
        def keep_the_higher(records: Records) -> None:
            records.best_2048 = max(score, records.best_2048)

        self._file.change(keep_the_higher)
