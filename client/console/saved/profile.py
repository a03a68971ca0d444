"""What the console remembers of its player: a name, best times and the best score."""

from collections.abc import Callable

from client.console.saved.json_file import JsonFile, Versioned
from game import Refusal
from game.wire.text import visible_text

FILE = "profile.json"


class ProfileFile(Versioned):
    """The content of `profile.json`."""

    name: str = ""


def saved_name(warn: Callable[[str], None]) -> str | None:
    try:
        return visible_text(JsonFile(FILE, ProfileFile, warn).read().name, "name", 64)
    except Refusal:
        return None


def save_name(name: str, warn: Callable[[str], None]) -> None:
    with JsonFile(FILE, ProfileFile, warn).editing() as profile:
        profile.name = name


class ScoresFile(Versioned):
    """The content of `scores.json`."""

    minesweeper_ms: dict[str, int] = {}
    best_2048: int = 0


class Scores:
    """The best Minesweeper time for each difficulty, and the best 2048 score."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = JsonFile("scores.json", ScoresFile, warn)
        self.best = self._file.read()

    def record_time(self, level: str, ms: int) -> bool:
        """Keep a time if it is the best, and say whether it is."""
        with self._file.editing() as self.best:
            if is_best := ms < self.best.minesweeper_ms.get(level, ms + 1):
                self.best.minesweeper_ms[level] = ms
        return is_best

    def record_score(self, score: int) -> None:
        if score > self.best.best_2048:
            with self._file.editing() as self.best:
                self.best.best_2048 = max(score, self.best.best_2048)
