"""Which destinations a connection may use, beyond those that are open to all."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from broker.access.names import TO_USER, escape_name, unescape_name
from broker.stomp.frames import Fault
from broker.stomp.wildcards import ANY, ONE, Segments, contains, pattern_of

FrameCommand = Literal["SEND", "SUBSCRIBE"]

USER_VARIABLE = "{user}"
DEAD_LETTER_QUEUE = "/queue/DLQ"


class Grants(Struct, frozen=True, eq=False, gc=False):
    """Patterns from the broker's flags and the connection's token."""

    send: Sequence[str] = ()
    subscribe: Sequence[str] = ()
    user: str | None = None  # a proven name, for `{user}`
    everything: bool = False

    def allow(self, command: FrameCommand, destination: str) -> bool:
        return self.everything or _allow(self, command, destination)

    def require(self, command: FrameCommand, destination: str) -> None:
        if not self.allow(command, destination):
            verb, name = command.lower(), destination[:200]
            raise Fault(
                "not-allowed",
                f"This connection may not {command} to {name!r}. To allow it, start the broker with "
                f'--allow-{verb} {name!r}, or give the JWT the claim "stomp": {{"{verb}": ["{name}"]}}.',
            )


NOTHING = Grants()
EVERYTHING = Grants(everything=True)


def check_pattern(pattern: str) -> None:
    """Raises ValueError for one that could never match what its writer meant."""
    if not pattern.startswith("/") or pattern != pattern.strip():
        raise ValueError(f"{pattern[:80]!r} must start with / and end with no space, as in /topic/news.*")
    if any("*" in each and each not in (ONE, ANY) for each in pattern_of(pattern)):
        raise ValueError(f"a wildcard in {pattern[:80]!r} must be a whole segment, as in /topic/room.*")
    if "{" in pattern.replace(USER_VARIABLE, ""):
        raise ValueError(f"{pattern[:80]!r} may have no variable but {USER_VARIABLE}")


@lru_cache(maxsize=1024)  # a sender keeps to a few destinations
def _allow(grants: Grants, command: FrameCommand, destination: str) -> bool:
    patterns = grants.send if command == "SEND" else grants.subscribe
    if destination == DEAD_LETTER_QUEUE:  # it mixes the messages of every queue
        return any(each == destination or pattern_of(each) == ("", ANY) for each in patterns)
    wanted = _segments(destination)
    return any(contains(_granted(each, grants.user), wanted) for each in patterns)


@lru_cache(maxsize=4096)
def _granted(pattern: str, user: str | None) -> Segments:
    if user is None and USER_VARIABLE in pattern:
        return ()  # which contains nothing
    return _segments(pattern.replace(USER_VARIABLE, escape_name(user or "")))


def _segments(destination: str) -> Segments:
    """A user's name is one segment, or a grant for `ann` would reach `ann.lee`."""
    if (named := TO_USER.fullmatch(destination)) and named[1] not in (ONE, ANY, "#", ">"):
        destination = f"/user/{escape_name(unescape_name(named[1]))}{named[2]}"
    return pattern_of(destination)
