"""Queues in SQLite: a row for each message, and a row of totals for each queue."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice

import msgspec

from game.store.base_queues import QueuePage, Queues, QueueSummary
from game.store.errors import StoreFull
from game.store.queues import (
    DEAD_LETTERS,
    FOREVER,
    PACING,
    PRIVATE,
    SUBSCRIPTION,
    Declaration,
    Exchange,
    ExchangeResult,
    Held,
    Put,
    Taken,
)
from game.store.sqlite.database import Database
from game.store.sqlite.queue_declarations import QueueDeclarations
from game.store.sqlite.queue_totals import ALL, QueueTotals

WAITING, HELD, DELAYED = STATES = 0, 1, 2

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
QUEUE_STEP_3 = """
ALTER TABLE queues ADD COLUMN changed_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages RENAME COLUMN held TO state;
ALTER TABLE messages RENAME COLUMN failures TO attempts;
ALTER TABLE messages ADD COLUMN not_before INTEGER;
CREATE INDEX messages_by_delay ON messages (not_before) WHERE not_before IS NOT NULL;
CREATE TABLE declarations (
    queue TEXT PRIMARY KEY,
    idle_ms INTEGER NOT NULL,
    ends_at INTEGER NOT NULL,
    dropped INTEGER NOT NULL,
    review_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX declarations_by_review ON declarations (review_at);
CREATE TABLE deleted_queues (name TEXT PRIMARY KEY, last_position INTEGER NOT NULL) WITHOUT ROWID;
"""

# Up to this position, a queue's messages only await their deletion.
DELETED_UP_TO = "coalesce((SELECT last_position FROM deleted_queues WHERE name = {}), 0)"
LISTED = "position IN (SELECT value FROM json_each(?))"
NEXT_DUE = f"""SELECT min(
    coalesce((SELECT min(not_before) FROM messages WHERE not_before IS NOT NULL), {FOREVER}),
    coalesce((SELECT min(review_at) FROM declarations), {FOREVER}),
    coalesce((SELECT 0 FROM deleted_queues), {FOREVER})
)"""
# Python binds None and bytes by way of a search for an adapter, but -1 and a bytearray directly.
INSERT = """INSERT INTO messages (position, queue, state, attempts, expires_at, not_before, payload)
VALUES (?, ?, ?, ?, nullif(?, -1), nullif(?, -1), ?)"""


class SqliteQueues(Queues):
    """The queues of the one broker that has the database open."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._declarations = QueueDeclarations(database)
        # No position is used twice in a run, so a late acknowledgement cannot remove another message.
        self._last_position: int = max(
            database.value("SELECT max(position) FROM messages") or 0,
            database.value("SELECT max(last_position) FROM deleted_queues") or 0,
        )
        self._recovered = False  # whether what the last broker held is waiting again

    async def exchange(self, exchange: Exchange) -> ExchangeResult:
        try:
            return await self._apply(exchange)
        except StoreFull:  # now that this is known, the puts are refused and the rest can free room
            return await self._apply(exchange)

    async def _apply(self, exchange: Exchange) -> ExchangeResult:
        result, now = ExchangeResult(), exchange.now
        async with self._database:
            recovered = self._recovered or self._recover()
            totals = QueueTotals(self._database, now)
            if self._database.value(NEXT_DUE) <= now:
                self._do_what_is_due(now, totals)
            expired, has_more = self._some("expires_at < ?", now)
            result.unfinished = has_more or not recovered
            self._delete(expired + [held.position for held in exchange.removals], totals)
            for held in exchange.returns:
                self._give_back(held, totals)
            for change in exchange.changes:
                totals.save()
                self._declarations.apply(change, now)
            admitted = self._admit(exchange, totals, result)
            for put in admitted if result.unfinished else ():
                if put.expires_at is not None and put.queue in self._declarations.consumed:
                    put.expires_at = max(put.expires_at, now + PACING.handover_ms)
            for queue, most in exchange.purges.items():
                purged, _ = self._some(f"state IN ({WAITING}, {DELAYED}) AND queue = ?", queue, most=most)
                result.purged += self._delete(purged, totals)
            if recovered:
                self._take_wanted(exchange, admitted, result)
            self._insert(admitted, held_up_to={queue: taken[-1][0] for queue, taken in result.taken.items()})
            if has_more:  # no queue waits for the expiry of another's messages
                self._drop_expired(result.taken, now, totals)
            totals.save()
            result.next_due = self._database.value(NEXT_DUE)
        self._recovered = recovered
        return result

    def add(self, puts: Sequence[Put]) -> None:
        """Store messages as part of the caller's transaction."""
        totals = QueueTotals(self._database)
        self._insert(puts, held_up_to={})
        for put in puts:
            totals.add(put.queue, 1, put.size)
            self.announce(put.queue)
        totals.save()

    async def declarations(self) -> list[Declaration]:
        return self._declarations.all()

    async def read(self, queue: str, after: int) -> tuple[list[tuple[int, bool, Put]], bool]:
        # One search for each state, since only those are in order in the index.
        each_state = " UNION ALL ".join(
            f"SELECT position, length(payload) FROM messages WHERE state = {state} AND queue = ?1 "
            f"AND position > max(?2, {DELETED_UP_TO.format('?1')})"
            for state in STATES
        )
        sizes = self._database.rows(f"{each_state} ORDER BY position LIMIT ?3", queue, after, PACING.page)
        positions = _fitting(sizes, PACING.take_bytes)
        columns = f"position, state = {HELD}, payload, expires_at, not_before, attempts + (state = {HELD})"
        query = f"SELECT {columns} FROM messages WHERE {LISTED} ORDER BY position"
        messages = [
            (position, bool(is_held), Put(queue, *rest))
            for position, is_held, *rest in self._database.rows(query, _listed(positions))
        ]
        return messages, len(positions) == len(sizes) < PACING.page

    async def _list(self) -> list[QueueSummary]:
        count = "(SELECT count(*) FROM messages WHERE state = ? AND queue = name)"
        query = f"SELECT name, messages, {count} * ?, bytes, {count} FROM queues WHERE name != ?"
        return [QueueSummary(*row) for row in self._database.rows(query, HELD, self._recovered, DELAYED, ALL)]

    async def restore(self, page: bytes) -> None:
        stored = msgspec.msgpack.decode(page, type=QueuePage)
        async with self._database:
            for declaration in stored.declarations:
                self._declarations.save(declaration, review_at=0)
            self.add(stored.puts)

    def _recover(self) -> bool:
        """Put back some of what the last broker held. Returns whether that was all."""
        positions, has_more = self._some(f"state = {HELD}")
        statement = f"UPDATE messages SET state = {WAITING}, attempts = attempts + 1 WHERE {LISTED}"
        self._database.execute(statement, (_listed(positions),))
        return not has_more

    def _do_what_is_due(self, now: int, totals: QueueTotals) -> None:
        database = self._database
        self._declarations.review_due(now)
        room = PACING.upkeep
        for queue, last in database.rows("SELECT * FROM deleted_queues LIMIT ?", room):
            marked = f"state IN {STATES} AND queue = ? AND position <= ?"
            positions, has_more = self._some(marked, queue, last, most=room)
            room -= self._delete(positions, totals)
            if has_more:
                break
            database.execute("DELETE FROM deleted_queues WHERE name = ?", (queue,))
        due = f"not_before <= ? AND position > {DELETED_UP_TO.format('queue')} ORDER BY not_before"
        for position in self._some(due, now)[0]:
            self.announce(database.value("SELECT queue FROM messages WHERE position = ?", position))
            self._move_to_end(position, "not_before = NULL")

    def _some(self, condition: str, *parameters: object, most: int = PACING.upkeep) -> tuple[list[int], bool]:
        """The positions of as many such messages as one exchange handles, and whether there may be more."""
        query = f"SELECT position, length(payload) FROM messages WHERE {condition} LIMIT ?"
        sizes = self._database.rows(query, *parameters, most)
        positions = _fitting(sizes, PACING.upkeep_bytes)
        return positions, len(positions) < len(sizes) or len(sizes) == most

    def _delete(self, positions: list[int], totals: QueueTotals) -> int:
        if not positions:
            return 0
        rows, listed = f"FROM messages WHERE {LISTED}", _listed(positions)
        sizes = f"SELECT queue, length(payload) AS size {rows} LIMIT -1"  # the limit keeps payloads unsorted
        query = f"SELECT queue, count(*), sum(size) FROM ({sizes}) GROUP BY queue"
        for queue, messages, size in self._database.rows(query, listed):
            totals.add(queue, -messages, -size)
        return self._database.execute(f"DELETE {rows}", (listed,)).rowcount

    def _give_back(self, held: Held, totals: QueueTotals) -> None:
        if not held.is_dead:
            self._database.execute(
                "UPDATE messages SET state = ?, attempts = ?, not_before = ? WHERE position = ?",
                (DELAYED if held.not_before else WAITING, held.attempts, held.not_before, held.position),
            )
        elif self._move_to_end(held.position, f"queue = '{DEAD_LETTERS}', attempts = 0, expires_at = NULL"):
            totals.add(held.queue, -1, -held.size)
            totals.add(DEAD_LETTERS, 1, held.size)

    def _move_to_end(self, position: int, changes: str) -> bool:
        """Returns whether the message is still stored."""
        self._last_position += 1
        statement = f"UPDATE messages SET position = ?, state = {WAITING}, {changes} WHERE position = ?"
        return bool(self._database.execute(statement, (self._last_position, position)).rowcount)

    def _admit(self, exchange: Exchange, totals: QueueTotals, result: ExchangeResult) -> list[Put]:
        admitted: list[Put] = []
        limits, consumed = exchange.limits, self._declarations.consumed
        for put in exchange.offers:
            if not self._declarations.find(put.queue):
                result.has_lost_subscription |= put.queue.startswith(SUBSCRIPTION)
            elif totals.crowds_out(put.queue, limits) or totals.count_in(put, limits, awaited={put.queue}):
                self._declarations.count_dropped(put.queue)
            else:
                admitted.append(put)
        for sender, puts in enumerate(exchange.sends):
            for count, put in enumerate(puts):
                limit = totals.count_in(put, limits, consumed)
                if limit == "max_queues" and result.spares_used[sender] < exchange.spares.get(sender, 0):
                    result.spares_used[sender] += 1
                    totals.add(put.queue, 1, put.size)
                elif limit:
                    result.refusals[sender] = count, limit
                    for _ in range(count if sender in exchange.atomic else 0):
                        undone = admitted.pop()
                        totals.add(undone.queue, -1, -undone.size)
                    break
                admitted.append(put)
        return admitted

    def _insert(self, puts: Sequence[Put], held_up_to: dict[str, int]) -> None:
        rows = []
        for position, put in enumerate(puts, self._last_position + 1):
            state = (
                DELAYED if put.not_before else HELD if position <= held_up_to.get(put.queue, 0) else WAITING
            )
            expires_at, payload = -1 if put.expires_at is None else put.expires_at, bytearray(put.payload)
            rows.append((position, put.queue, state, put.attempts, expires_at, put.not_before or -1, payload))
        self._last_position += len(puts)
        self._database.execute_many(INSERT, rows)

    def _take_wanted(self, exchange: Exchange, admitted: list[Put], result: ExchangeResult) -> None:
        """Take what is stored, and then what is about to be, so that it is written only once."""
        arriving: defaultdict[str, list[Taken]] = defaultdict(list)
        for position, put in enumerate(admitted, self._last_position + 1):
            if not put.not_before:
                arriving[put.queue].append((position, put.attempts, put.payload))
        waiting = f"state = {WAITING} AND queue = ?1 AND position > {DELETED_UP_TO.format('?1')}"
        query = f"SELECT position, attempts, payload FROM messages WHERE {waiting} ORDER BY position LIMIT ?2"
        room = exchange.take_bytes
        for queue, most in exchange.wants.items():
            if room <= 0 or not most:
                continue
            taken: list[Taken] = []
            for row in islice(chain(self._database.execute(query, (queue, most)), arriving[queue]), most):
                taken.append(row)
                room -= len(row[2]) + PACING.take_overhead
                if room <= 0:
                    break
            if taken:
                result.taken[queue] = taken
                statement = f"UPDATE messages SET state = {HELD} WHERE {waiting} AND position <= ?2"
                self._database.execute(statement, (queue, taken[-1][0]))
            if len(taken) < most and room > 0:
                result.drained.add(queue)
            if queue.startswith(PRIVATE) and (found := self._declarations.find(queue)) and found.dropped:
                result.dropped[queue] = found.dropped

    def _drop_expired(self, taken: dict[str, list[Taken]], now: int, totals: QueueTotals) -> None:
        query = f"SELECT position FROM messages WHERE {LISTED} AND +expires_at < ?"  # not by that index
        for queue, rows in taken.items():
            expired = {each for (each,) in self._database.rows(query, _listed([row[0] for row in rows]), now)}
            self._delete(list(expired), totals)
            taken[queue] = [row for row in rows if row[0] not in expired]


def _listed(positions: list[int]) -> str:
    return msgspec.json.encode(positions).decode()


def _fitting(sizes: list[tuple[int, int]], room: int) -> list[int]:
    """The first positions, up to the one whose message fills the room."""
    positions = []
    for position, size in sizes:
        if room <= 0:
            break
        positions.append(position)
        room -= size
    return positions
