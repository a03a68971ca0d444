"""`python -m broker backup FILE`, and `restore FILE`."""

import asyncio
import sqlite3
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import click

from broker.server import store_address
from broker.settings import Settings
from game.store import store_at
from game.store.backup import copying
from game.store.contract import Store
from game.store.errors import StoreError

_file = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
_store = click.option("--store", show_default=False, help="The broker's own --store.")
_port = click.option("--port", type=int, help="The broker's own --port, which names its default store.")


@click.command()
@_file
@_store
@_port
def backup(file: Path, store: str | None, port: int) -> None:
    """Save the store in FILE. Brokers may be running."""
    name, contents = _run(store, port, lambda source: copying.back_up(source, file))
    click.echo(f"Saved {contents} from {name} in {file}.")


@click.command()
@_file
@_store
@_port
@click.option("--replace", is_flag=True, help="Delete what the store holds.")
def restore(file: Path, store: str | None, port: int, replace: bool) -> None:
    """Fill an empty store from the backup FILE."""
    name, contents = _run(store, port, lambda target: copying.restore(target, file, replace=replace))
    click.echo(f"Restored {contents} from {file} to {name}.")


def _run(
    store: str | None, port: int, work: Callable[[Store], Coroutine[Any, Any, dict[str, int]]]
) -> tuple[str, str]:
    """Returns the store's name, with no password, and what was copied."""
    try:
        address = store_address(Settings(store=store, port=port))
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    if address == "memory":
        raise click.UsageError("a store in memory ends with its broker, so it has no backup")
    try:
        contents = asyncio.run(work(store_at(address)))
    except (StoreError, OSError, sqlite3.Error) as error:
        raise click.ClickException(str(error)) from error
    counts = (
        f"{count:,} {things.removesuffix('s') if count == 1 else things}"
        for things, count in contents.items()
    )
    return address if address.startswith("sqlite:") else "the engine", " and ".join(counts)
