"""A game as a broker describes it at /games.json."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from client.console.messages import LANGUAGES, PHRASES, TITLES, Section, common, language, printable
from client.console.ui.typed import look_up, not_one_of

Schema = dict[str, Any]

DEFAULT_OPTIONS: dict[str, dict[str, object]] = {"lee-soon-sin": {"serverCoins": True}}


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

    def __post_init__(self) -> None:
        """A built-in game has its title and options in the console's words."""
        if self.name in TITLES:
            self.title, self.summary = asdict(TITLES[self.name]), {}
            words = PHRASES.get(f"options-{self.name}", Section())
            self.words = {lang: {key: getattr(words[key], lang) for key in words} for lang in LANGUAGES}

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


Games = dict[str, Description]


def find_game(typed: str, games: Games) -> Description:
    """A game goes by its name, or by its title in any language."""
    titles = {title.replace(" ", ""): game for game in games.values() for title in game.title.values()}
    if game := look_up(typed.replace("_", "-"), games) or look_up(typed.replace(" ", ""), titles):
        return game
    names = [*games, *map(Description.shown_title, games.values())]
    raise not_one_of(common.NO_SUCH_GAME(game=typed, games=", ".join(games)), typed, names)


def translated(by_language: Mapping[str, str]) -> str | None:
    """In the player's language, or else in English, or else in any."""
    return by_language.get(language.get()) or by_language.get("en") or next(iter(by_language.values()), None)


def readable(name: str) -> str:
    """`daySeconds`, `day_seconds` and `day-seconds` are all `Day seconds`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-_]", " ", name)
    return printable(spaced.strip().capitalize())
