"""Matching typed words and commands, whatever their case, width or keyboard layout."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TypeVar

from client.console.messages import UserCommand, UserError, common

Value = TypeVar("Value")

# The keys of the standard Korean layout (2-set), for each run of Unicode's conjoining jamo.
_KEYS_FROM = {
    0x1100: "r R s e E f a q Q t T d w W c z x v g",
    0x1161: "k o i O j p u P h hk ho hl y n nj np nl b m ml l",
    0x11A8: "r R rt s sw sg e f fr fa fq ft fx fv fg a q qt t T d w c z x v g",
    0x111A: "fg",
    0x1121: "qt",
}
_KEYS = {first + n: keys for first, run in _KEYS_FROM.items() for n, keys in enumerate(run.split())}
SIMILAR_ENOUGH = 0.65
WORD = re.compile(r"[^\s,()，（）]+")
LONGEST_NAME = 4  # in words
YES_OR_NO = dict.fromkeys((*common.YES, "y", "네", "응", "ㅇㅇ", "true", "on"), True)
YES_OR_NO |= dict.fromkeys((*common.NO, "n", "아니오", "아니", "ㄴㄴ", "false", "off"), False)


def normalize(typed: str) -> str:
    """For comparing only: it turns a lone jamo into a form that terminals cannot draw."""
    return unicodedata.normalize("NFKC", typed).lower()


def keys_pressed(typed: str) -> str:
    """The keys that type this text on a Korean keyboard: `ㅈ` is `w`, and `샌ㄴ` is `toss`."""
    return unicodedata.normalize("NFKD", typed).translate(_KEYS).lower()


def is_syllable(char: str) -> bool:
    return "가" <= char <= "힣"


def look_up(typed: str, values: Mapping[str, Value]) -> Value | None:
    """The value of the word that was typed, even with the keyboard set to the other language."""
    for form in str, normalize, keys_pressed:
        wanted = form(typed)
        for word, value in values.items():
            if form(word) == wanted:
                return value
    return None


def yes_or_no(answer: str) -> bool:
    if (meaning := look_up(answer, YES_OR_NO)) is None:
        raise UserError(common.YES_OR_NO())
    return meaning


def words_of(commands: Iterable[UserCommand]) -> list[str]:
    return [word for command in commands for word in command.words]


def is_command(typed: str, command: UserCommand) -> bool:
    return look_up(typed.removeprefix("/"), _by_word([command])) is not None


def parse(
    typed: str, commands: Sequence[UserCommand], implied: UserCommand | None = None
) -> tuple[UserCommand, str]:
    """The first command that fits the line, and the rest of the line as typed. Raises UserError.

    `implied` is a command that may be left out before a number, as in `3 4` for `open 3 4`.
    """
    line = typed.removeprefix("/")
    ends = [word.end() for word in islice(WORD.finditer(line), LONGEST_NAME)] or [len(line)]
    glued = re.match(r"\D+(?=\d)", line[: ends[0]])  # as in `열기5 5`
    for end in [*reversed(ends), *([glued.end()] if glued else [])]:
        rest = line[end:].strip()
        fitting = [command for command in commands if command.arguments is not None or not rest]
        if command := look_up(line[:end], _by_word(fitting)):
            return command, rest
    if implied and line.lstrip("(（ ")[:1].isdecimal():
        return implied, line
    first = line[: ends[0]] or typed
    if command := look_up(first, _by_word(commands)):
        raise UserError(common.NO_ARGUMENTS(word=command.name()))
    advice = did_you_mean(first, words_of(commands)) or common.SEE_HELP()
    raise UserError(f"{common.UNKNOWN_COMMAND(word=first)} {advice}")


def did_you_mean(typed: str, words: Iterable[str]) -> str:
    """A question about the closest word, if any. Comparing keys makes a Korean typo as small as any other."""
    by_keys = {keys_pressed(word): word for word in words if len(keys_pressed(word)) > 1}
    found = difflib.get_close_matches(keys_pressed(typed), by_keys, n=1, cutoff=SIMILAR_ENOUGH)
    return common.DID_YOU_MEAN(word=by_keys[found[0]]) if found else ""


def not_one_of(sentence: str, typed: str, words: Iterable[str]) -> UserError:
    return UserError(f"{sentence} {did_you_mean(typed, words)}".rstrip())


def _by_word(commands: Sequence[UserCommand]) -> dict[str, UserCommand]:
    """Where two share a word, the earlier one has it."""
    return {word: command for command in reversed(commands) for word in command.words}
