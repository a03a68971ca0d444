"""What a phrase and a command are, in English and Korean, and the choice of language."""

import locale
import os
import re
from contextvars import ContextVar
from typing import NamedTuple

LANGUAGES = ("en", "ko")

language = ContextVar("language", default="en")

# Controls, line separators, marks that reverse the text around them, and undecodable bytes.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Phrase(NamedTuple):
    """A message in both languages. Calling it fills in its fields, in the current language."""

    en: str
    ko: str

    def __call__(self, **values: object) -> str:
        template = self.ko if language.get() == "ko" else self.en
        fields = {name: printable(str(value)) for name, value in values.items()}
        return template.format_map(fields) if fields else template  # a game's own word may hold braces


class UserCommand(NamedTuple):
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
