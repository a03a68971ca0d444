"""The wildcards of subscriptions and grants. `.` and `/` both end a segment."""

import re

ONE = "*"
ANY = "**"

Segments = tuple[str, ...]

_SEPARATOR = re.compile(r"[./]")
_WILDCARD = re.compile(r"[./](\*\*?|[#>])(?![^./])")
_SYNONYMS = {"#": ANY, ">": ANY}  # RabbitMQ's and ActiveMQ's


def is_pattern(name: str) -> bool:
    return _WILDCARD.search(name) is not None


def split(name: str) -> Segments:
    return tuple(_SEPARATOR.split(name))


def pattern_of(name: str) -> Segments:
    """Its segments, with one spelling for each wildcard."""
    return tuple(_SYNONYMS.get(each, each) for each in split(name))


def contains(pattern: Segments, other: Segments) -> bool:
    """True only if the pattern matches every name that the other can. For a plain name, this is matching.

    Only the latest `**` is ever stretched, so no input takes exponential time.
    """
    at = place = 0
    retry: tuple[int, int] | None = None
    while at < len(other):
        wanted = pattern[place] if place < len(pattern) else None
        if wanted == ANY:
            place += 1
            if place == len(pattern):
                return True
            retry = at + 1, place
        elif wanted == other[at] or (wanted == ONE and other[at] != ANY):
            at, place = at + 1, place + 1
        elif retry:
            at, place = retry
            retry = at + 1, place
        else:
            return False
    return all(each == ANY for each in pattern[place:])
