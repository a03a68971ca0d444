"""Histories in SQLite."""

from collections.abc import AsyncIterator

from game.store.history import KEPT_CHUNKS, Chunk, HistoryLog
from game.store.sqlite.database import Database

HISTORY_SCHEMA = """
CREATE TABLE histories (session_id TEXT PRIMARY KEY, removed_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX histories_by_time ON histories (removed_at);
CREATE TABLE history_chunks (
    session_id TEXT, number INTEGER, data BLOB NOT NULL, PRIMARY KEY (session_id, number)
);
CREATE TABLE history_size (bytes INTEGER NOT NULL);
INSERT INTO history_size VALUES (0);
CREATE TRIGGER history_grows AFTER INSERT ON history_chunks
BEGIN UPDATE history_size SET bytes = bytes + length(new.data); END;
CREATE TRIGGER history_shrinks AFTER DELETE ON history_chunks
BEGIN UPDATE history_size SET bytes = bytes - length(old.data); END;
"""
FORGET = "DELETE FROM history_chunks WHERE session_id = ?"
SCHEDULE = """INSERT INTO histories VALUES (?, ?) ON CONFLICT (session_id)
DO UPDATE SET removed_at = excluded.removed_at WHERE removed_at != excluded.removed_at"""
FIRST_TO_GO = """SELECT session_id FROM (SELECT * FROM histories ORDER BY removed_at LIMIT 1)
WHERE removed_at < ? OR (SELECT bytes FROM history_size) > ?"""


class SqliteHistoryLog(HistoryLog):
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, chunk: Chunk) -> None:
        """Within a transaction."""
        execute, session_id, number = self._database.execute, chunk.session_id, chunk.number
        execute(f"{FORGET} AND number >= ?", (session_id, number))
        if number >= KEPT_CHUNKS:
            execute(f"{FORGET} AND number <= ?", (session_id, number - KEPT_CHUNKS))
        execute("INSERT INTO history_chunks VALUES (?, ?, ?)", (session_id, number, chunk.data))
        execute(SCHEDULE, (session_id, chunk.removed_at))

    async def read(self, session_id: str) -> list[Chunk]:
        query = """SELECT session_id, number, data, removed_at FROM history_chunks JOIN histories
        USING (session_id) WHERE session_id = ? ORDER BY number"""
        return [Chunk(*row) for row in self._database.rows(query, session_id)]

    async def prune(self, removed_before: int, most_bytes: int, most_chunks: int) -> None:
        database, limits = self._database, (removed_before, most_bytes)
        if database.value(FIRST_TO_GO, *limits):
            async with database:
                while most_chunks > 0 and (first := database.value(FIRST_TO_GO, *limits)):
                    database.execute("DELETE FROM histories WHERE session_id = ?", (first,))
                    most_chunks -= 1 + database.execute(FORGET, (first,)).rowcount

    async def _session_ids(self) -> AsyncIterator[str]:
        session_id = ""
        query = "SELECT min(session_id) FROM histories WHERE session_id > ?"
        while session_id := self._database.value(query, session_id):
            yield session_id

    async def _add(self, chunks: list[Chunk]) -> None:
        async with self._database:
            for chunk in chunks:
                self.append(chunk)
