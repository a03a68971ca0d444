"""The games' histories: for each session, numbered chunks that are written in its commits."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

KEPT_CHUNKS = 1_000  # of one session
PAGE_BYTES = 1_000_000


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    """Some steps. It replaces any chunk of its number or a later one, as after a restore."""

    session_id: str
    number: int
    data: bytes
    removed_at: int  # when its session is, or is expected to be, removed


class HistoryLog(ABC):
    """Chunks are added by `Write.history`."""

    @abstractmethod
    async def read(self, session_id: str) -> list[Chunk]:
        """In order."""

    @abstractmethod
    async def prune(self, removed_before: int, most_bytes: int, most_chunks: int) -> None:
        """Delete the histories that are too old or do not fit, until about `most_chunks` have gone."""

    @abstractmethod
    def _session_ids(self) -> AsyncIterator[str]: ...

    @abstractmethod
    async def _add(self, chunks: list[Chunk]) -> None: ...

    async def export(self) -> AsyncIterator[bytes]:
        page: list[Chunk] = []
        size = 0
        async for session_id in self._session_ids():
            for chunk in await self.read(session_id):
                if size > PAGE_BYTES:
                    yield msgspec.msgpack.encode(page)
                    page, size = [], 0
                page.append(chunk)
                size += len(chunk.data)
        if page:
            yield msgspec.msgpack.encode(page)

    async def restore(self, page: bytes) -> None:
        await self._add(msgspec.msgpack.decode(page, type=list[Chunk]))
