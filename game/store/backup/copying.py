"""Copies a whole store to a backup file, and back into a store of either kind."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

import msgspec

from game.store.backup import archive, sqlite
from game.store.backup.sides import QUEUES, SESSIONS, Source, parts_of
from game.store.base_queues import QueuePage
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.sessions import Key, Verdict, Write
from game.store.sqlite.file_store import FileStore

if TYPE_CHECKING:  # its library is an extra
    from game.store.valkey.store import ValkeyStore

# A session's id, version, document, deadline and keys.
_decode_sessions = msgspec.msgpack.Decoder(list[tuple[str, int, bytes, int, list[Key]]]).decode


async def back_up(store: Store, path: Path) -> dict[str, int]:
    """The store is not open here, and brokers may be using it. Returns how many of each thing were saved."""
    with _file_errors("back up"), archive.writing(path) as file:
        async with _source(store, path.parent) as (readable, sessions):
            contents = {SESSIONS: 0, "messages": 0}
            # Sessions go first, so that a game that has ended is sure to have its result and its history.
            async for writes in sessions:
                rows = [
                    (each.session_id, each.version, each.document, each.wake_at, each.added)
                    for each in writes
                ]
                file.add(SESSIONS, msgspec.msgpack.encode(rows))
                contents[SESSIONS] += sum(bool(each.added) for each in writes)  # a room's chat has no keys
            for name, part in parts_of(readable).items():
                async for page in part.export():
                    file.add(name, page)
                    if name == QUEUES:
                        contents["messages"] += len(msgspec.msgpack.decode(page, type=QueuePage).puts)
        file.finish(contents)
    return contents


async def restore(store: Store, path: Path, *, replace: bool) -> dict[str, int]:
    """The store is not open here. Returns how many of each thing the backup held."""
    with _file_errors("restore"), archive.reading(path) as file:
        async with _target(store, replace=replace) as writable:
            for page in file.pages(SESSIONS):
                writes = [
                    Write(name, 0, version, document, at, added=keys)
                    for name, version, document, at, keys in _decode_sessions(page)
                ]
                if set(await writable.commit(writes)) - {Verdict.STORED}:
                    raise StoreError(f"{path} has two sessions with one id or key")
            for name, part in parts_of(writable).items():
                for page in file.pages(name):
                    await part.restore(page)
        return file.manifest.contents


def _source(store: Store, scratch: Path) -> AbstractAsyncContextManager[Source]:
    if isinstance(store, FileStore):
        return sqlite.source(store.path, scratch)
    from game.store.backup import valkey

    return valkey.source(cast("ValkeyStore", store))


def _target(store: Store, *, replace: bool) -> AbstractAsyncContextManager[Store]:
    if isinstance(store, FileStore):
        return sqlite.target(store.path, replace=replace)
    from game.store.backup import valkey

    return valkey.target(cast("ValkeyStore", store), replace=replace)


@contextmanager
def _file_errors(verb: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"cannot {verb}: {error}") from error
