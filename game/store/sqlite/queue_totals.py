"""How much the queues hold, and whether more fits."""

from collections.abc import Container

from msgspec import Struct

from game.store.queues import PACING, Put, QueueLimits
from game.store.sqlite.database import Database

ALL = ""  # the name of the row that counts every queue's messages


class Total(Struct, gc=False):
    """A row of the table `queues`."""

    messages: int = 0
    size: int = 0
    is_changed: bool = False


class QueueTotals(dict[str, Total]):
    """The totals of the queues that one transaction touches."""

    def __init__(self, database: Database, now: int = 0) -> None:
        self._database = database
        self._now = now
        self._queues: int | None = None  # how many count towards `max_queues`, once that was needed

    def __missing__(self, queue: str) -> Total:
        rows = self._database.rows("SELECT messages, bytes FROM queues WHERE name = ?", queue)
        total = self[queue] = Total(*rows[0]) if rows else Total()
        return total

    def add(self, queue: str, messages: int, size: int) -> None:
        own, every = self[queue], self[ALL]
        if self._queues is not None:
            self._queues += bool(own.messages + messages) - bool(own.messages)
        own.messages += messages
        own.size += size
        every.messages += messages
        every.size += size
        own.is_changed = every.is_changed = True

    def count_in(self, put: Put, limits: QueueLimits, awaited: Container[str]) -> str | None:
        """Count a message, or name the limit that it would pass. `max_queues` refuses no awaited queue."""
        own, every, size = self[put.queue], self[ALL], len(put.payload)
        if self._database.is_full:
            return "disk"
        if own.messages >= limits.max_queue_messages > 0:
            return "max_queue_messages"
        if own.size + size > limits.max_queue_bytes > 0:
            return "max_queue_bytes"
        if every.messages >= limits.max_queued_messages > 0:
            return "max_queued_messages"
        if every.size + size > limits.max_queued_bytes > 0:
            return "max_queued_bytes"
        # There are no more queues than messages, so they seldom need counting.
        is_new = not own.messages and put.queue not in awaited
        if is_new and every.messages >= limits.max_queues > 0 and self._count_queues() >= limits.max_queues:
            return "max_queues"
        self.add(put.queue, 1, size)
        return None

    def crowds_out(self, queue: str, limits: QueueLimits) -> bool:
        """Whether a private queue has had its share, so that those who stay away leave room for the rest."""
        own, every = self[queue], self[ALL]
        has_many = own.messages + every.messages > limits.max_queued_messages * PACING.private_share > 0
        has_much = own.size + every.size > limits.max_queued_bytes * PACING.private_share > 0
        return own.messages > 0 and (has_many or has_much)

    def save(self) -> None:
        rows = [(name, each.messages, each.size, self._now) for name, each in self.items() if each.is_changed]
        emptied = [(name,) for name, messages, *_ in rows if not messages and name != ALL]
        self._database.execute_many("INSERT OR REPLACE INTO queues VALUES (?, ?, ?, ?)", rows)
        self._database.execute_many("DELETE FROM queues WHERE name = ?", emptied)
        self.clear()

    def _count_queues(self) -> int:
        if self._queues is None:
            self.save()
            query = "SELECT count(*) FROM queues WHERE changed_at > ? AND name != ?"
            self._queues = int(self._database.value(query, self._now - PACING.quiet_ms, ALL))
        return self._queues
