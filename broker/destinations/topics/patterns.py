"""Finds the subscriptions with wildcards that a topic's name may match."""

import re
from collections.abc import Iterator

from broker.stomp.frames import Fault
from broker.stomp.wildcards import ANY, ONE, Segments, is_pattern, pattern_of

MOST_SEGMENTS = 32
PREFIX = ("", "topic")  # the segments that every topic starts with

_SPRINGS_OWN = re.compile(r"[*?]|\{.*\}")


def check_pattern(name: str) -> None:
    """Refuse a subscription that would stay silent here, and hear something on Spring."""
    segments = pattern_of(name)
    if any(_SPRINGS_OWN.search(each) for each in segments if each not in (ONE, ANY)):
        detail = f"{name[:80]!r} has a wildcard that is not a whole segment of * or **, as in /topic/room.*"
        raise Fault("bad-destination", detail)
    if len(segments) > MOST_SEGMENTS + len(PREFIX) and is_pattern(name):
        raise Fault("bad-destination", f"A name with wildcards may have {MOST_SEGMENTS} segments at most.")


class Patterns:
    """Each is filed under the rarest of its plain segments, which any name that it matches has too."""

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
