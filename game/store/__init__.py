"""Where sessions are kept: one contract, with memory, SQLite and Valkey behind it."""

import os.path
from pathlib import Path

from game.store.contract import Store, StoreError


def store_at(address: str, *, fsync: bool = False) -> Store:
    """The store that `--store` names, not yet open. Only its own module is imported."""
    scheme, _, rest = address.partition(":")
    if address == "memory":
        from game.store.memory import MemoryStore

        return MemoryStore()
    if scheme == "sqlite" and rest:
        from game.store.sqlite import SqliteStore

        # Unlike Path's own, this leaves an unknown ~name as it is, as a shell does.
        return SqliteStore(Path(os.path.expanduser(rest)), fsync=fsync)  # noqa: PTH111
    if scheme in ("redis", "rediss"):
        try:
            from game.store.valkey.store import ValkeyStore
        except ModuleNotFoundError as error:
            raise StoreError("a redis:// store needs Turtleship's `redis` extra installed") from error
        return ValkeyStore(address)
    raise StoreError("--store must be sqlite:PATH, memory, redis://… or rediss://…")
