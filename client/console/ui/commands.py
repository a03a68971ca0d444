"""Finding the command in a typed line."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from client.console.messages import common
from client.console.messages.phrase import UserCommand, UserError
from client.console.ui.keyboard import closest, look_up

WORD = re.compile(r"[^\s,()，（）]+")
LONGEST_NAME = 4  # in words


def words_of(commands: Iterable[UserCommand]) -> list[str]:
    return [word for command in commands for word in command.words]


def is_command(typed: str, command: UserCommand) -> bool:
    return look_up(typed.removeprefix("/"), dict.fromkeys(command.words, command)) is not None


def parse(
    typed: str, commands: Sequence[UserCommand], implied: UserCommand | None = None
) -> tuple[UserCommand, str]:
    """The first command that fits the line, and the rest of the line as typed. Raises UserError.

    `implied` is a command that may be left out, as in `3 4` for `open 3 4`.
    """
    line = typed.removeprefix("/")
    ends = [word.end() for word in islice(WORD.finditer(line), LONGEST_NAME)] or [len(line)]
    glued = re.match(r"\D+(?=\d)", line[: ends[0]])  # as in `열기5 5`
    for end in [*reversed(ends), *([glued.end()] if glued else [])]:
        rest = line[end:].strip()
        fitting = [command for command in commands if command.arguments is not None or not rest]
        if command := look_up(line[:end], _by_word(fitting)):
            return command, rest
    if implied:
        return implied, line
    first = line[: ends[0]] or typed
    if command := look_up(first, _by_word(commands)):
        raise UserError(common.NO_ARGUMENTS(word=command.name()))
    advice = did_you_mean(first, words_of(commands)) or common.SEE_HELP()
    raise UserError(f"{common.UNKNOWN_COMMAND(word=first)} {advice}")


def did_you_mean(typed: str, words: Iterable[str]) -> str:
    """A question about the closest word, or nothing if none is close."""
    word = closest(typed, words)
    return common.DID_YOU_MEAN(word=word) if word else ""


def not_one_of(sentence: str, typed: str, words: Iterable[str]) -> UserError:
    return UserError(f"{sentence} {did_you_mean(typed, words)}".rstrip())


def _by_word(commands: Iterable[UserCommand]) -> dict[str, UserCommand]:
    found: dict[str, UserCommand] = {}
    for command in commands:
        for word in command.words:
            found.setdefault(word, command)
    return found
