"""Where sessions and queues are kept: one contract, with SQLite and Valkey behind it."""

import os.path
from pathlib import Path

from game.store.contract import Store, Warn
from game.store.errors import StoreError


def store_at(address: str, *, fsync: bool = True, warn: Warn = lambda event, cause: None) -> Store:
    """The store that `--store` names, not yet open. Only its own module is imported."""
    scheme, _, rest = address.partition(":")
    if address == "memory":
        from game.store.sqlite.store import SqliteStore

        return SqliteStore()
    if scheme == "sqlite" and rest:
        from game.store.sqlite.file_store import FileStore

        # Unlike Path's own, this leaves an unknown ~name as it is, as a shell does.
        return FileStore(Path(os.path.expanduser(rest)), warn, fsync=fsync)  # noqa: PTH111
    if scheme in ("redis", "rediss", "valkey", "valkeys"):
        try:
            from game.store.valkey.store import ValkeyStore
        except ModuleNotFoundError as error:
            raise StoreError(f"a {scheme}:// store needs Turtleship's `redis` extra installed") from error
        return ValkeyStore(address, warn, fsync=fsync)
    raise StoreError(
        "--store must be sqlite:PATH, memory, redis://… or valkey://… (rediss or valkeys for TLS)"
    )
