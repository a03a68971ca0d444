"""Topic names with wildcards. `.` and `/` both end a segment."""

import re
from collections.abc import Iterator

from broker.stomp.frames import Fault

ONE = "*"
ANY = "**"
MOST_SEGMENTS = 32

Segments = tuple[str, ...]

_SEPARATOR = re.compile(r"[./]")
_WILDCARD = re.compile(r"[./](\*\*?|[#>])(?![^./])")
_SYNONYMS = {"#": ANY, ">": ANY}  # RabbitMQ's and ActiveMQ's


def is_pattern(name: str) -> bool:
    return _WILDCARD.search(name) is not None


def split(name: str) -> Segments:
    return tuple(_SEPARATOR.split(name))


class Patterns(dict[Segments, dict[str, Segments]]):
    """The patterns in use, grouped by their segments before the first wildcard, so that few are tried."""

    def add(self, name: str) -> None:
        prefix, pattern = _parse(name)
        self.setdefault(prefix, {})[name] = pattern

    def remove(self, name: str) -> None:
        prefix, _ = _parse(name)
        del self[prefix][name]
        if not self[prefix]:
            del self[prefix]

    def candidates(self, segments: Segments) -> Iterator[tuple[str, Segments]]:
        for length in range(min(len(segments), MOST_SEGMENTS) + 1):
            if group := self.get(segments[:length]):
                yield from group.copy().items()


def matches(pattern: Segments, segments: Segments) -> bool:
    """Only the latest `**` is ever stretched, so no input takes exponential time."""
    at = place = 0
    retry: tuple[int, int] | None = None
    while at < len(segments):
        wanted = pattern[place] if place < len(pattern) else None
        if wanted == ANY:
            place += 1
            retry = at + 1, place
        elif wanted in (ONE, segments[at]):
            at, place = at + 1, place + 1
        elif retry:
            at, place = retry
            retry = at + 1, place
        else:
            return False
    return all(each == ANY for each in pattern[place:])


def _parse(name: str) -> tuple[Segments, Segments]:
    pattern = tuple(_SYNONYMS.get(each, each) for each in split(name))
    if len(pattern) > MOST_SEGMENTS + len(("", "topic")):
        raise Fault("bad-destination", f"A name with wildcards may have {MOST_SEGMENTS} segments at most.")
    first = next(place for place, each in enumerate(pattern) if each in (ONE, ANY))
    return pattern[: min(first, MOST_SEGMENTS)], pattern
