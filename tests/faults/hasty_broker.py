"""A broker sabotaged to publish before it stores: its transaction stays open until a later step."""

import time

from broker.__main__ import main
from game.store.sqlite.database import Database

LAG_SECONDS = 0.3


async def write_and_commit_later(database, statement, parameters=()):
    if database.began and time.monotonic() > database.began + LAG_SECONDS:
        database.execute("COMMIT")
        database.began = None
    if not database.began:
        database.execute("BEGIN")
        database.began = time.monotonic()
    return 0 if statement.startswith("BEGIN") else database.execute(statement, parameters).rowcount


async def stay_open(database, *_):
    pass


if __name__ == "__main__":
    Database.began, Database.write, Database.__aexit__ = None, write_and_commit_later, stay_open
    main()
