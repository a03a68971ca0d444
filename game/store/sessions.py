"""A change to a stored session.

A store keeps opaque documents under a version, one deadline for each, and named indexes
from unique keys to sessions. A write changes all three at once or not at all.
"""

from collections.abc import Collection, Sequence
from enum import IntEnum

from msgspec import Struct

from game.store.history import Chunk
from game.store.queues import Put

Key = tuple[str, str]  # an index's name, and a key in it; neither holds a space

HELD_BY = "held:"  # and a broker's id: the index of the sessions with a seat on that broker
TALLY_MS = 60_000


class Verdict(IntEnum):
    """What became of a write."""

    STORED = 0
    STALE = 1  # the stored version is not the one that the write follows
    TAKEN = 2  # another session has one of the added keys
    FULL = 3  # an index has reached its cap


class Write(Struct, gc=False):
    """A change to one session."""

    session_id: str
    follows: int  # the version that must be stored now; 0 for no session
    version: int
    document: bytes | None  # None deletes the session
    wake_at: int = 0
    rescheduled: bool = True  # False promises that `wake_at` is as it was, which may save a write
    added: Collection[Key] = ()
    removed: Collection[Key] = ()  # one that this session does not hold is left alone
    takes_from: str = ""  # a session whose keys are not taken, but pass to this one if it adds them
    caps: Collection[tuple[str, int]] = ()  # indexes that must hold fewer keys than this beforehand
    notice: bytes | None = None  # published on the session's channel, with the document after it
    messages: Sequence[Put] = ()  # queued if the write is stored, past any limit
    final: bool = False  # it ends the game, so it leads to free room
    history: Chunk | None = None  # added to the log if the write is stored

    @property
    def frees_room(self) -> bool:
        return self.final or self.document is None
