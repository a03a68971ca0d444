"""A broker sabotaged to publish before it stores: its transaction stays open until a later step."""

import time

from broker.__main__ import main
from game.store.sqlite.file_database import FileDatabase

LAG_SECONDS = 0.3


async def begin_and_commit_later(database):
    if database.began and time.monotonic() > database.began + LAG_SECONDS:
        database.execute("COMMIT")
        database.began = None
    if not database.began:
        database.execute("BEGIN")
        database.began = time.monotonic()


async def stay_open(database, *_):
    pass


if __name__ == "__main__":
    FileDatabase.began, FileDatabase.__aenter__, FileDatabase.__aexit__ = (
        None,
        begin_and_commit_later,
        stay_open,
    )
    main()
