"""What a broker needs of a store: sessions, queues and a bus, which share one commit."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence

from game.store.base_queues import Queues
from game.store.bus import Bus
from game.store.history import HistoryLog
from game.store.queues import FOREVER
from game.store.sessions import Verdict, Write

FORMAT = 3  # of a SQLite file, and of an engine's keys

Warn = Callable[..., object]  # logs a risk that the store has noticed: an event, and its `cause`


class Store(ABC):
    """Sessions and queues."""

    queues: Queues  # once it is open
    history: HistoryLog  # likewise
    bus: Bus | None = None  # None where there is one broker only
    topic_bus: Bus | None = None  # for clients' own messages, so that they cannot hold up the games

    def __init__(self) -> None:
        self.broker_id = secrets.token_hex(4)
        self.outages: Mapping[str, int] = {}  # brokers that are gone, and since when that is known

    @abstractmethod
    async def open(self, now: int) -> None: ...

    @abstractmethod
    async def close(self, now: int) -> None: ...

    @abstractmethod
    async def pulse(self, now: int) -> None:
        """Called a few times a second: bring `outages` up to date, and raise unless writes work."""

    @abstractmethod
    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        """Apply each write that may be applied, in order and in one transaction, and sync it."""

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

    @abstractmethod
    async def _deletion_of(self, session_id: str) -> Write | None:
        """Found by a search of every index."""

    async def discard(self, session_id: str) -> bool:
        """Delete a session whose document cannot say what its keys are. Returns whether there was one."""
        write = await self._deletion_of(session_id)
        return write is not None and await self.commit([write]) == [Verdict.STORED]

    async def is_empty(self) -> bool:
        pages = await anext(self.queues.export(), None), await anext(self.history.export(), None)
        return not (any(pages) or await self.due(FOREVER))

    async def time(self) -> int | None:
        """The time that its brokers share, if it has a clock. It need not be open."""
        return None

    def forget_tallies(self) -> None:
        """For the test controls, which need the store in memory."""
        raise NotImplementedError

    def down_since(self, broker_id: str) -> int | None:
        return self.outages.get(broker_id)
