"""The lifetimes of queues in SQLite."""

from msgspec.structs import astuple, replace

from game.store.queues import IN_USE, PACING, PRIVATE, Consumption, Declaration, Deletion, QueueChange
from game.store.sqlite.database import Database

SELECT = "SELECT queue, idle_ms, ends_at, dropped FROM declarations"


class QueueDeclarations:
    """Each method that writes does so in the caller's transaction."""

    def __init__(self, database: Database) -> None:
        self.consumed: set[str] = set()
        self._database = database

    def all(self) -> list[Declaration]:
        return [Declaration(*row) for row in self._database.rows(SELECT)]

    def find(self, queue: str) -> Declaration | None:
        rows = self._database.rows(f"{SELECT} WHERE queue = ?", queue)
        return Declaration(*rows[0]) if rows else None

    def save(self, declaration: Declaration, review_at: int) -> None:
        self._database.execute(
            "INSERT INTO declarations VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT (queue) DO UPDATE SET idle_ms = ?2, ends_at = ?3, review_at = ?5",
            (*astuple(declaration), review_at),
        )

    def count_dropped(self, queue: str) -> None:
        self._database.execute("UPDATE declarations SET dropped = dropped + 1 WHERE queue = ?", (queue,))

    def apply(self, change: QueueChange, now: int) -> None:
        match change:
            case Declaration():
                self._review(change, now)
            case Consumption(queue, is_consumed):
                (self.consumed.add if is_consumed else self.consumed.discard)(queue)
                if declaration := self.find(queue):
                    self._review(declaration, now)
            case Deletion(queue) if queue not in self.consumed:
                self._delete(queue)

    def review_due(self, now: int) -> None:
        for row in self._database.rows(f"{SELECT} WHERE review_at <= ? LIMIT ?", now, PACING.upkeep):
            queue = row[0]
            is_wanted = queue in self.consumed or queue.startswith(PRIVATE)
            if is_wanted or self._database.value("SELECT 1 FROM queues WHERE name = ?", queue):
                self._review(Declaration(*row), now)
            else:  # it is empty and abandoned, so nothing is lost
                self._delete(queue)

    def _review(self, declaration: Declaration, now: int) -> None:
        ends_at = now + declaration.idle_ms if declaration.ends_at == IN_USE else declaration.ends_at
        if declaration.queue in self.consumed:
            self.save(replace(declaration, ends_at=IN_USE), now + PACING.in_use_check_ms)
        elif ends_at > now:
            self.save(replace(declaration, ends_at=ends_at), min(ends_at, now + PACING.abandoned_ms))
        else:
            self._delete(declaration.queue)

    def _delete(self, queue: str) -> None:
        """There may be millions of messages, so they are only marked here, and deleted in parts."""
        self._database.execute("DELETE FROM declarations WHERE queue = ?", (queue,))
        self._database.execute(
            "INSERT OR REPLACE INTO deleted_queues "
            "SELECT name, (SELECT max(position) FROM messages) FROM queues WHERE name = ?",
            (queue,),
        )
