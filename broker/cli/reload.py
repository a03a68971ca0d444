"""`--reload`: run the broker as a child, and start it again when a game's files change."""

import logging
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import click

from broker.settings import Settings
from game.plugins.catalog import game_entries

# Not every file, or a store or a log in the game's folder would restart the broker for ever.
SCREEN_FILES = ".js", ".css", ".svg", ".png"


def keep_reloading(serve: Callable[[Settings], None], settings: Settings) -> None:
    try:
        from watchfiles import PythonFilter, run_process
    except ModuleNotFoundError:
        raise click.UsageError("--reload needs Turtleship's `reload` extra installed") from None
    logging.getLogger("watchfiles").setLevel(logging.ERROR)  # its warnings are about our normal stops
    folders = {_folder_of(entry.module) for entry in game_entries(settings.game).values()}
    run_process(
        *folders,
        target=_serve_once,
        args=(serve, settings),
        watch_filter=PythonFilter(extra_extensions=SCREEN_FILES),
        callback=lambda changes: click.echo(f"{min(path for _, path in changes)} has changed. Restarting."),
        ignore_permission_denied=True,
    )


def _serve_once(serve: Callable[[Settings], None], settings: Settings) -> None:
    sys.dont_write_bytecode = True  # Python's cache misses a second save within a second
    try:
        serve(settings)
    except click.ClickException as error:
        click.echo(f"turtleship-broker: {error.message}\nWaiting for a game's files to change.", err=True)
    except KeyboardInterrupt:  # the next save came before it had started
        pass


def _folder_of(module: str) -> Path:
    """Of its top package, found without importing it, since it may be broken."""
    spec = find_spec(module.partition(".")[0])
    return Path(spec.origin).parent if spec and spec.origin else Path.cwd()
