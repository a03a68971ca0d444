"""Histories on an engine."""

from collections.abc import AsyncIterator

import msgspec

from game.store.history import KEPT_CHUNKS, Chunk, HistoryLog
from game.store.valkey.engine import PREFIX, Engine

HISTORY = f"{PREFIX}history:"
NUMBER_BYTES = 4  # a chunk is stored after its number, since a set's members must differ


class ValkeyHistoryLog(HistoryLog):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        engine.register("history", "shared", "history", "history_upkeep")

    async def read(self, session_id: str) -> list[Chunk]:
        reads = [("ZRANGE", HISTORY + session_id, "0", "-1"), ("ZSCORE", f"{PREFIX}histories", session_id)]
        members, removed_at = await self._engine.call_each(reads)
        return [
            Chunk(session_id, int.from_bytes(each[:NUMBER_BYTES]), each[NUMBER_BYTES:], int(removed_at or 0))
            for each in members
        ]

    async def prune(self, removed_before: int, most_bytes: int, most_chunks: int) -> None:
        await self._engine.run("history", "prune", removed_before, most_bytes, most_chunks)

    async def _session_ids(self) -> AsyncIterator[str]:
        async for keys in self._engine.keys("history:*"):
            for key in keys:
                yield key.decode().removeprefix(HISTORY)

    async def _add(self, chunks: list[Chunk]) -> None:
        await self._engine.run("history", "add", *(each for chunk in chunks for each in arguments_of(chunk)))


def arguments_of(chunk: Chunk) -> tuple[bytes, bytes]:
    """For `append_chunk`."""
    outline = chunk.session_id, chunk.number, chunk.number - KEPT_CHUNKS, chunk.removed_at
    return msgspec.json.encode(outline), chunk.number.to_bytes(NUMBER_BYTES) + chunk.data
