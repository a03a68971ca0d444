"""A game as a broker describes it at /games.json."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct

from client.console.messages import language, printable

Schema = dict[str, Any]
Value = TypeVar("Value")


class Description(Struct, rename="camel"):
    """One game's title, seats, moves and words."""

    name: str
    title: dict[str, str] = {}
    summary: dict[str, str] = {}
    min_players: int = 2
    max_players: int = 2
    bots: bool = True
    starts_by_itself: bool = False
    options: Schema = {}
    moves: dict[str, Schema] = {}
    president_only: list[str] = []
    words: dict[str, dict[str, str]] = {}

    def shown_title(self) -> str:
        return printable(translated(self.title) or self.name)

    def shown_summary(self) -> str:
        return printable(translated(self.summary) or "")

    def translations(self, key: str) -> dict[str, str]:
        return {lang: printable(words[key]) for lang, words in self.words.items() if words.get(key)}

    def word(self, key: str) -> str | None:
        return translated(self.translations(key))

    def label(self, kind: str, name: str) -> str:
        """The game's word for a move, field, stage, event or result, or else its name made readable."""
        return self.word(f"{kind}.{name}") or readable(name)


def translated(by_language: Mapping[str, Value]) -> Value | None:
    """In the player's language, or else in English, or else in any."""
    return by_language.get(language.get()) or by_language.get("en") or next(iter(by_language.values()), None)


def readable(name: str) -> str:
    """`daySeconds`, `day_seconds` and `day-seconds` are all `Day seconds`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-_]", " ", name)
    return printable(spaced.strip().capitalize())
