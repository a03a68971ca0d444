"""The console's words, which phrases.toml and commands.toml hold in English and Korean."""

import locale
import os
import re
from collections.abc import Iterator
from contextvars import ContextVar
from importlib.resources import files
from typing import TypeVar

from msgspec import Struct, toml

Entry = TypeVar("Entry")

LANGUAGES = ("en", "ko")

language = ContextVar("language", default="en")

# Controls, line separators, marks that reverse the text around them, and undecodable bytes.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Phrase(Struct, frozen=True):
    """A message in both languages. Calling it fills in its fields, in the current language."""

    en: str
    ko: str

    def __iter__(self) -> Iterator[str]:
        return iter((self.en, self.ko))

    def __call__(self, **values: object) -> str:
        template = self.ko if language.get() == "ko" else self.en
        fields = {name: printable(str(value)) for name, value in values.items()}
        return template.format_map(fields) if fields else template  # a game's own word may hold braces


class UserCommand(Struct, frozen=True):
    """Something to type. Its word in either language works at all times, and so do its aliases."""

    name: Phrase
    help: Phrase
    arguments: Phrase | str | None = None  # as help shows them; None if it takes none
    aliases: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.name, *self.aliases)

    @property
    def usage(self) -> str:
        arguments = self.arguments() if isinstance(self.arguments, Phrase) else self.arguments
        return f"{self.name()} {arguments or ''}".rstrip()


class Section(dict[str, Entry]):
    """One table of those files. Its entries are also its attributes."""

    def __getattr__(self, name: str) -> Entry:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _read(file: str, kind: type[dict[str, dict[str, Entry]]]) -> dict[str, Section[Entry]]:
    tables = toml.decode((files(__package__) / file).read_bytes(), type=kind)
    return {name: Section(entries) for name, entries in tables.items()}


PHRASES = _read("phrases.toml", dict[str, dict[str, Phrase]])
COMMANDS = _read("commands.toml", dict[str, dict[str, UserCommand]])
common, SHARED = PHRASES["common"], COMMANDS["common"]  # what is particular to no game
TITLES = PHRASES["titles"]  # of the built-in games


class UserError(Exception):
    """Something typed cannot be done. The message is ready for the player."""


class Abandoned(Exception):
    """The player has been told why there is no game, and does not want another try."""


def printable(text: str) -> str:
    """Text from a player or a broker, with nothing left in it that a terminal would obey."""
    return _NOT_TEXT.sub("\ufffd", text)


def locale_language() -> str:
    names = (os.environ.get(variable) for variable in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "ko" if re.match(r"ko(rean)?([_.-]|$)", name, re.IGNORECASE) else "en"


def clock(seconds: float) -> str:
    return "{:02}:{:02}".format(*divmod(max(0, int(seconds)), 60))
