"""Matching typed words, whatever their case, width or keyboard layout."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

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


def closest(typed: str, words: Iterable[str]) -> str | None:
    """The word that was probably meant. Comparing keys makes a Korean typo as small as an English one."""
    by_keys = {keys_pressed(word): word for word in words if len(keys_pressed(word)) > 1}
    found = difflib.get_close_matches(keys_pressed(typed), by_keys, n=1, cutoff=SIMILAR_ENOUGH)
    return by_keys[found[0]] if found else None
