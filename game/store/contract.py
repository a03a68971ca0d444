"""What the session service needs of a store.

A store keeps opaque documents under a version, one deadline for each, and named indexes
from unique keys to sessions. A write changes all three at once or not at all.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import IntEnum
from typing import Protocol

from msgspec import Struct

from game.store.queues import Put, Queues

Key = tuple[str, str]  # an index's name, and a key in it; neither holds a space

HELD_BY = "held:"  # and a broker's id: the index of the sessions with a seat on that broker
TALLY_MS = 60_000


class StoreError(Exception):
    """The store did not do what was asked."""


class StoreSilent(StoreError):
    """The store did not answer, so a write may or may not have happened."""


class StoreFull(StoreError):
    """The store has no room. It still reads, and takes a commit that ends or deletes a session."""


class LeaseLost(StoreError):
    """Other brokers may have taken this one for dead, so it must close its connections.

    Every write is refused until `pulse` has raised this. The pulse after that takes a new lease.
    """


class Warn(Protocol):
    """Logs a risk that the store has noticed."""

    def __call__(self, event: str, /, *, cause: str) -> object: ...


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
    removed: Collection[Key] = ()
    caps: Collection[tuple[str, int]] = ()  # indexes that must hold fewer keys than this beforehand
    notice: bytes | None = None  # published on the session's channel, with the document after it
    messages: Sequence[Put] = ()  # queued if the write is stored, past any limit
    final: bool = False  # it ends the game, so it leads to free room


class Bus(Protocol):
    """Carries messages between the brokers of one store. It can lose them, and says when it may have."""

    def listen_for_gaps(self, receive: Callable[[], None]) -> None: ...

    def listen(self, channel: str, receive: Callable[[bytes], None]) -> None: ...

    def unlisten(self, channel: str) -> None: ...

    def listen_prefix(self, prefix: str, receive: Callable[[str, bytes], None]) -> None:
        """Listen to every channel that starts so, whether or not it is also listened to by name."""

    def unlisten_prefix(self, prefix: str) -> None: ...

    async def publish(self, channel: str, message: bytes) -> None: ...

    async def catch_up(self) -> None:
        """Return once every earlier `listen` holds and every earlier message has been received."""


def session_channel(session_id: str) -> str:
    return f"session:{session_id}"


class Store(ABC):
    """Sessions and queues."""

    bus: Bus | None = None  # None where there is one broker only
    topic_bus: Bus | None = None  # for clients' own messages, so that they cannot hold up the games

    def __init__(self) -> None:
        self.broker_id = secrets.token_hex(4)
        self.outages: Mapping[str, int] = {}  # brokers that are gone, and since when that is known

    @property
    @abstractmethod
    def queues(self) -> Queues: ...

    @abstractmethod
    async def open(self, now: int) -> None: ...

    @abstractmethod
    async def close(self, now: int) -> None: ...

    @abstractmethod
    async def pulse(self, now: int) -> None:
        """Called a few times a second: bring `outages` up to date, and raise unless writes work."""

    @abstractmethod
    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        """Apply each write that may be applied, in order and in one transaction."""

    @abstractmethod
    async def load(self, session_ids: Sequence[str]) -> list[bytes | None]: ...

    @abstractmethod
    async def due(self, until: int) -> list[tuple[int, str]]:
        """The deadlines up to this time with their sessions, earliest first."""

    @abstractmethod
    async def find(self, index: str, key: str) -> str | None: ...

    @abstractmethod
    async def sessions_in(self, index: str, most: int | None = None) -> list[str]:
        """The sessions of an index, in the order of their keys."""

    @abstractmethod
    async def count(self, index: str) -> int: ...

    @abstractmethod
    async def tally(self, name: str, add: int, now: int) -> int:
        """Add to a count that lasts a minute from its first addition, and return it."""

    def down_since(self, broker_id: str) -> int | None:
        return self.outages.get(broker_id)
