"""The wildcards of subscriptions and grants. `.` and `/` both end a segment."""

import re
from collections.abc import Iterator

from broker.stomp.frames import Fault

ONE = "*"
ANY = "**"
MOST_SEGMENTS = 32
PREFIX = ("", "topic")  # the segments that every topic starts with

Segments = tuple[str, ...]

_SEPARATOR = re.compile(r"[./]")
_WILDCARD = re.compile(r"[./](\*\*?|[#>])(?![^./])")
_SPRINGS_OWN = re.compile(r"[*?]|\{.*\}")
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


def check_subscription(name: str) -> None:
    """Refuse a subscription that would stay silent here, and hear something on Spring."""
    segments = pattern_of(name)
    if any(_SPRINGS_OWN.search(each) for each in segments if each not in (ONE, ANY)):
        detail = f"{name[:80]!r} has a wildcard that is not a whole segment of * or **, as in /topic/room.*"
        raise Fault("bad-destination", detail)
    if len(segments) > MOST_SEGMENTS + len(PREFIX) and is_pattern(name):
        raise Fault("bad-destination", f"A name with wildcards may have {MOST_SEGMENTS} segments at most.")


class Patterns:
    """Files each topic pattern under its rarest plain segment, which any name that it matches has too."""

    def __init__(self) -> None:
        self._by_segment: dict[str, dict[str, Segments]] = {}
        self._filed_under: dict[str, str] = {}

    def add(self, name: str) -> None:
        if name in self._filed_under:
            return
        pattern = pattern_of(name)
        plain = [each for each in reversed(pattern[len(PREFIX) :]) if each not in (ONE, ANY)]
        rarest = min(plain, key=lambda each: len(self._by_segment.get(each, ())), default="")
        self._by_segment.setdefault(rarest, {})[name] = pattern
        self._filed_under[name] = rarest

    def remove(self, name: str) -> None:
        segment = self._filed_under.pop(name)
        del self._by_segment[segment][name]
        if not self._by_segment[segment]:
            del self._by_segment[segment]

    def candidates(self, segments: Segments) -> Iterator[tuple[str, Segments]]:
        for segment in dict.fromkeys(segments):
            if group := self._by_segment.get(segment):
                yield from group.copy().items()
