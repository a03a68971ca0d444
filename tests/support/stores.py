"""A store to hand to a broker."""

import asyncio
import threading

from game.store.sqlite.store import SqliteStore


class ScriptedStore(SqliteStore):
    """Records its commits. A test can hold them back, or have them fail."""

    def __init__(self):
        super().__init__()
        self.commits = []  # the session ids of each
        self.indexes = set()  # all that it has had
        self.may_commit = threading.Event()
        self.may_commit.set()
        self.fault = None
        self.writes_before_fault = False

    async def commit(self, writes):
        self.commits.append([write.session_id for write in writes])
        self.indexes |= {index for write in writes for index, _ in [*write.added, *write.removed]}
        if not self.may_commit.is_set():
            await asyncio.to_thread(self.may_commit.wait)
        if self.fault is None:
            return await super().commit(writes)
        if self.writes_before_fault:
            await super().commit(writes)
        raise self.fault
