"""The step to each format from the one before it. A step that a release has shipped never changes."""

import sqlite3

from game.store.contract import FORMAT
from game.store.sqlite.history import HISTORY_SCHEMA
from game.store.sqlite.queues import QUEUE_SCHEMA, QUEUE_STEP_3

APPLICATION_ID = b"TURT"

SESSION_SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};
CREATE TABLE sessions (id TEXT PRIMARY KEY, version INTEGER NOT NULL, document BLOB NOT NULL);
CREATE TABLE deadlines (session_id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX deadlines_by_time ON deadlines (at);
CREATE TABLE keys (name TEXT, key TEXT, session_id TEXT NOT NULL, PRIMARY KEY (name, key)) WITHOUT ROWID;
CREATE TABLE probe (filler BLOB);
"""
STEPS: dict[int, list[str]] = {
    1: [SESSION_SCHEMA],
    2: [QUEUE_SCHEMA],
    3: [QUEUE_STEP_3, HISTORY_SCHEMA],
}


def format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def migrate(database: sqlite3.Connection, to: int = FORMAT) -> None:
    if steps := range(format_of(database) + 1, to + 1):
        script = "".join(schema for step in steps for schema in STEPS[step])
        database.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {to}; COMMIT;")
