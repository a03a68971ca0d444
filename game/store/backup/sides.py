"""What a backup reads from a store of any kind, and what a restore asks of one."""

from collections.abc import AsyncIterator
from typing import Protocol

from game.store.contract import Store
from game.store.errors import StoreError
from game.store.queues import FOREVER
from game.store.sessions import Write

SESSIONS, QUEUES = "sessions", "queues"
SESSIONS_PER_PAGE = 200

# A store, and pages of the writes that would make its sessions, all as they were at one moment.
Source = tuple[Store, AsyncIterator[list[Write]]]


class Part(Protocol):
    """Something that a store keeps beside its sessions. Its pages are the same on every store."""

    def export(self) -> AsyncIterator[bytes]: ...

    async def restore(self, page: bytes) -> None: ...


def parts_of(store: Store) -> dict[str, Part]:
    return {QUEUES: store.queues, "history": store.history}


async def require_empty(store: Store, name: str) -> None:
    first_pages = [await anext(part.export(), None) for part in parts_of(store).values()]
    if any(first_pages) or await store.due(FOREVER):
        raise StoreError(f"{name} already holds games, messages or history: give --replace to delete them")
