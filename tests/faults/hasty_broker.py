"""A broker sabotaged to publish before it stores: its transaction stays open until a later step."""

import time
from contextlib import contextmanager

from broker.__main__ import main
from game.store.sqlite import SqliteStore

LAG_SECONDS = 0.3


@contextmanager
def commit_later(store):
    database = store._database
    if database.in_transaction and time.monotonic() > store.began + LAG_SECONDS:
        database.execute("COMMIT")
    if not database.in_transaction:
        database.execute("BEGIN")
        store.began = time.monotonic()
    yield


if __name__ == "__main__":
    SqliteStore._transaction = commit_later
    main()
