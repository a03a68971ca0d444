"""Queues in SQLite: a row for each message, and a row of totals for each queue."""

from collections.abc import Sequence

import msgspec

from game.store.base_queues import BaseQueues
from game.store.queues import (
    EXPIRE_BYTES,
    EXPIRE_MESSAGES,
    RECOVER_MESSAGES,
    TAKE_BYTES,
    TAKE_OVERHEAD_BYTES,
    Exchange,
    ExchangeResult,
    Held,
    Put,
    QueueLimits,
    QueueSummary,
    Taken,
)
from game.store.sqlite.database import Database

ALL = ""  # the name of the row that counts every queue's messages

QUEUE_SCHEMA = f"""
CREATE TABLE queues (name TEXT PRIMARY KEY, messages INTEGER NOT NULL, bytes INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO queues VALUES ('{ALL}', 0, 0);
CREATE TABLE messages (
    position INTEGER PRIMARY KEY,
    queue TEXT NOT NULL,
    held INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    expires_at INTEGER,
    payload BLOB NOT NULL
);
CREATE INDEX messages_by_queue ON messages (held, queue);
CREATE INDEX messages_by_expiry ON messages (expires_at) WHERE expires_at IS NOT NULL;
"""


class _Totals(dict[str, list[int]]):
    """The messages and bytes of the queues that one transaction touches."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._stored: dict[str, list[int]] = {}

    def __missing__(self, queue: str) -> list[int]:
        rows = self._database.rows("SELECT messages, bytes FROM queues WHERE name = ?", queue)
        stored = self._stored[queue] = list(rows[0]) if rows else [0, 0]
        total = self[queue] = stored.copy()
        return total

    def add(self, queue: str, messages: int, size: int) -> None:
        for total in self[queue], self[ALL]:
            total[0] += messages
            total[1] += size

    def limit_passed(self, limits: QueueLimits, queue: str, messages: int, size: int) -> str | None:
        own, every = self[queue], self[ALL]
        if own[0] + messages > limits.max_queue_messages > 0:
            return "max_queue_messages"
        if own[1] + size > limits.max_queue_bytes > 0:
            return "max_queue_bytes"
        if every[0] + messages > limits.max_queued_messages > 0:
            return "max_queued_messages"
        if every[1] + size > limits.max_queued_bytes > 0:
            return "max_queued_bytes"
        # There are no more queues than messages, so they seldom need counting.
        if not own[0] and every[0] >= limits.max_queues > 0 and self._count_queues() >= limits.max_queues:
            return "max_queues"
        return None

    def save(self) -> None:
        for queue, total in self.items():
            if total == self._stored[queue]:
                continue
            if total[0] or queue == ALL:
                self._database.execute("INSERT OR REPLACE INTO queues VALUES (?, ?, ?)", (queue, *total))
            else:
                self._database.execute("DELETE FROM queues WHERE name = ?", (queue,))
            self._stored[queue] = total.copy()

    def _count_queues(self) -> int:
        self.save()
        return int(self._database.value("SELECT count(*) FROM queues")) - 1


class SqliteQueues(BaseQueues):
    """The queues of the one broker that has the database open."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self.database = database
        # No position is used twice in a run, so a late acknowledgement cannot remove another message.
        self._last_position: int = database.value("SELECT max(position) FROM messages") or 0
        self._recovered = False  # whether what the last broker held is waiting again

    async def exchange(self, exchange: Exchange) -> ExchangeResult:
        result = ExchangeResult()
        async with self.database:
            recovered = self._recovered or self._recover()
            totals = _Totals(self.database)
            result.unfinished = self._expire(exchange.now, totals) or not recovered
            if exchange.removals:
                self._delete([held.position for held in exchange.removals], totals)
            if exchange.returns:
                self._give_back(exchange.returns)
            for held, queue in exchange.moves:
                self._move(held, queue, totals)
            if exchange.sends:
                self._insert(self._admit(exchange, totals, result))
            if not result.unfinished:
                self._take_wanted(exchange.wants, result)
            totals.save()
        self._recovered = recovered
        return result

    def add(self, puts: Sequence[Put]) -> None:
        """Store messages as part of the caller's transaction."""
        totals = _Totals(self.database)
        self._insert(puts)
        for put in puts:
            totals.add(put.queue, 1, len(put.payload))
            self.announce(put.queue)
        totals.save()

    async def _list(self) -> list[QueueSummary]:
        held = "SELECT count(*) * ? FROM messages WHERE held = 1 AND queue = name"
        query = f"SELECT name, messages, ({held}), bytes FROM queues WHERE name != ?"
        return [QueueSummary(*row) for row in self.database.rows(query, self._recovered, ALL)]

    def _recover(self) -> bool:
        """Put back some of what the last broker held. Returns whether that was all."""
        some = "SELECT position FROM messages WHERE held = 1 LIMIT ?"
        statement = f"UPDATE messages SET held = 0, failures = max(failures, 1) WHERE position IN ({some})"
        return self.database.execute(statement, (RECOVER_MESSAGES,)).rowcount < RECOVER_MESSAGES

    def _expire(self, now: int, totals: _Totals) -> bool:
        query = "SELECT position, length(payload) FROM messages WHERE expires_at < ? LIMIT ?"
        expired, room = [], EXPIRE_BYTES
        for position, size in self.database.rows(query, now, EXPIRE_MESSAGES):
            expired.append(position)
            if (room := room - size) <= 0:
                break
        if expired:
            self._delete(expired, totals)
        return len(expired) == EXPIRE_MESSAGES or room <= 0

    def _delete(self, positions: list[int], totals: _Totals) -> None:
        rows = "FROM messages WHERE position IN (SELECT value FROM json_each(?))"
        listed = msgspec.json.encode(positions).decode()
        sizes = f"SELECT queue, length(payload) AS size {rows} LIMIT -1"  # the limit keeps payloads unsorted
        query = f"SELECT queue, count(*), sum(size) FROM ({sizes}) GROUP BY queue"
        for queue, messages, size in self.database.rows(query, listed):
            totals.add(queue, -messages, -size)
        self.database.execute(f"DELETE {rows}", (listed,))

    def _give_back(self, returns: list[Held]) -> None:
        statement = "UPDATE messages SET held = 0, failures = ? WHERE position = ?"
        self.database.execute_many(statement, [(held.failures, held.position) for held in returns])

    def _move(self, held: Held, queue: str, totals: _Totals) -> None:
        statement = (
            "UPDATE messages SET position = ?, queue = ?, held = 0, failures = 0, expires_at = NULL "
            "WHERE position = ?"
        )
        if self.database.execute(statement, (self._new_positions(1)[0], queue, held.position)).rowcount:
            totals.add(held.queue, -1, -held.size)
            totals.add(queue, 1, held.size)

    def _admit(self, exchange: Exchange, totals: _Totals, result: ExchangeResult) -> list[Put]:
        admitted: list[Put] = []
        for sender, puts in enumerate(exchange.sends):
            for count, put in enumerate(puts):
                size = len(put.payload)
                if limit := totals.limit_passed(exchange.limits, put.queue, 1, size):
                    result.refusals[sender] = count, limit
                    for _ in range(count if sender in exchange.atomic else 0):
                        undone = admitted.pop()
                        totals.add(undone.queue, -1, -len(undone.payload))
                    break
                totals.add(put.queue, 1, size)
                admitted.append(put)
        return admitted

    def _insert(self, puts: Sequence[Put]) -> None:
        # Python binds None and bytes by way of a search for an adapter, but -1 and a bytearray directly.
        self.database.execute_many(
            "INSERT INTO messages (position, queue, expires_at, payload) VALUES (?, ?, nullif(?, -1), ?)",
            [
                (
                    position,
                    put.queue,
                    -1 if put.expires_at is None else put.expires_at,
                    bytearray(put.payload),
                )
                for position, put in zip(self._new_positions(len(puts)), puts, strict=True)
            ],
        )

    def _new_positions(self, count: int) -> range:
        self._last_position += count
        return range(self._last_position - count + 1, self._last_position + 1)

    def _take_wanted(self, wants: dict[str, int], result: ExchangeResult) -> None:
        waiting = "held = 0 AND queue = ?"
        query = f"SELECT position, failures, payload FROM messages WHERE {waiting} ORDER BY position LIMIT ?"
        room = TAKE_BYTES
        for queue, most in wants.items():
            if room <= 0 or not most:
                continue
            taken: list[Taken] = []
            for row in self.database.execute(query, (queue, most)):
                taken.append(row)
                room -= len(row[2]) + TAKE_OVERHEAD_BYTES
                if room <= 0:
                    break
            if taken:
                result.taken[queue] = taken
                statement = f"UPDATE messages SET held = 1 WHERE {waiting} AND position <= ?"
                self.database.execute(statement, (queue, taken[-1][0]))
            if len(taken) < most and room > 0:
                result.drained.add(queue)
