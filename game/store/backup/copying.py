"""Copies a whole store to a backup file, and back into a store of either kind."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import msgspec

from game.store.backup import SessionPage, archive
from game.store.base_queues import QueuePage
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.sessions import Verdict, Write


async def back_up(store: Store, path: Path) -> dict[str, int]:
    """Brokers may be using the store. Returns how many of each thing were saved."""
    contents = {"sessions": 0, "messages": 0}
    with archive.writing(path, contents) as add:
        async with _kind_of(store).source(store, path.parent) as (readable, sessions):
            # Sessions go first, so that a game that has ended is sure to have its result and its history.
            async for rows in sessions:
                add("sessions", msgspec.msgpack.encode(rows))
                contents["sessions"] += sum(bool(keys) for *_, keys in rows)  # a room's chat has no keys
            async for page in readable.queues.export():
                add("queues", page)
                contents["messages"] += len(msgspec.msgpack.decode(page, type=QueuePage).puts)
            async for page in readable.history.export():
                add("history", page)
    return contents


async def restore(store: Store, path: Path, *, replace: bool) -> dict[str, int]:
    """Returns how many of each thing the backup held."""
    with archive.reading(path) as (contents, pages):
        async with _kind_of(store).target(store, replace=replace) as writable:
            for part, page in pages:
                if part == "sessions":
                    await _restore_sessions(writable, page)
                else:
                    await {"queues": writable.queues, "history": writable.history}[part].restore(page)
    return contents


async def _restore_sessions(store: Store, page: bytes) -> None:
    writes = [
        Write(session_id, 0, version, document, wake_at, added=keys)
        for session_id, version, document, wake_at, keys in msgspec.msgpack.decode(page, type=SessionPage)
    ]
    if set(await store.commit(writes)) - {Verdict.STORED}:
        raise StoreError("the backup has two sessions with one id or key")


def _kind_of(store: Store) -> ModuleType:
    """The module with its `source` and `target`. The engine's needs a library that is an extra."""
    return import_module("game.store.backup.valkey" if store.bus else "game.store.backup.sqlite")
