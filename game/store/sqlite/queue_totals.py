"""How much the queues hold, and whether more fits."""

from collections.abc import Container

from game.store.queues import PACING, Put, QueueLimits
from game.store.sqlite.database import Database

ALL = ""  # the name of the row that counts every queue's messages


class QueueTotals(dict[str, list[int]]):
    """The messages and bytes of the queues that one transaction touches."""

    def __init__(self, database: Database, now: int = 0) -> None:
        self._database = database
        self._now = now
        self._changed: set[str] = set()
        self._queues: int | None = None  # how many count towards `max_queues`, once that was needed

    def __missing__(self, queue: str) -> list[int]:
        rows = self._database.rows("SELECT messages, bytes FROM queues WHERE name = ?", queue)
        total = self[queue] = list(rows[0]) if rows else [0, 0]
        return total

    def add(self, queue: str, messages: int, size: int) -> None:
        own, every = self[queue], self[ALL]
        if self._queues is not None:
            self._queues += bool(own[0] + messages) - bool(own[0])
        own[0] += messages
        own[1] += size
        every[0] += messages
        every[1] += size
        self._changed.add(queue)

    def count_in(self, put: Put, limits: QueueLimits, awaited: Container[str]) -> str | None:
        """Count a message, or name the limit that it would pass. `max_queues` refuses no awaited queue."""
        queue, size = put.queue, len(put.payload)
        own, every = self[queue], self[ALL]
        if self._database.is_full:
            return "disk"
        if own[0] >= limits.max_queue_messages > 0:
            return "max_queue_messages"
        if own[1] + size > limits.max_queue_bytes > 0:
            return "max_queue_bytes"
        if every[0] >= limits.max_queued_messages > 0:
            return "max_queued_messages"
        if every[1] + size > limits.max_queued_bytes > 0:
            return "max_queued_bytes"
        # There are no more queues than messages, so they seldom need counting.
        is_new = not own[0] and queue not in awaited
        if is_new and every[0] >= limits.max_queues > 0 and self._count_queues() >= limits.max_queues:
            return "max_queues"
        self.add(queue, 1, size)
        return None

    def save(self) -> None:
        execute = self._database.execute
        for queue in self._changed and {ALL, *self._changed}:
            if self[queue][0] or queue == ALL:
                execute("INSERT OR REPLACE INTO queues VALUES (?, ?, ?, ?)", (queue, *self[queue], self._now))
            else:
                execute("DELETE FROM queues WHERE name = ?", (queue,))
        self._changed.clear()

    def _count_queues(self) -> int:
        if self._queues is None:
            self.save()
            query = "SELECT count(*) FROM queues WHERE changed_at > ? AND name != ?"
            self._queues = int(self._database.value(query, self._now - PACING.abandoned_ms, ALL))
        return self._queues
