"""Unfinished offline games: one for each console, so that two at once do not overwrite each other."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from msgspec import Struct

from client.console.saved.json_file import JsonFile, Versioned, is_running

MOST_GAMES = 100


class SavedGame(Struct, kw_only=True, rename="camel"):
    """An unfinished game, and the process that is playing it. A subclass adds the board."""

    pid: int = 0


Saved = TypeVar("Saved", bound=SavedGame)
Loaded = TypeVar("Loaded")


class GamesFile(Versioned, Generic[Saved]):
    """The content of `2048.json` or `minesweeper.json`."""

    games: dict[str, Saved] = {}  # the one played last comes last


class SaveSlot(Generic[Saved]):
    """This console's entry in a file of unfinished games."""

    def __init__(self, name: str, content_type: type[GamesFile[Saved]], warn: Callable[[str], None]) -> None:
        self._file = JsonFile(name, content_type, warn)
        self._id = secrets.token_hex(4)

    def has_game(self, load: Callable[[Saved], object]) -> bool:
        return _latest_free(self._file.read(), load) is not None

    def take_over(self, load: Callable[[Saved], Loaded]) -> Loaded | None:
        """The latest game that no running console is playing. `load` raises ValueError for a damaged one."""
        found: list[Loaded] = []

        def claim(saved: GamesFile[Saved]) -> None:
            if (game_id := _latest_free(saved, load)) is not None:
                self._id, saved.games[game_id].pid = game_id, os.getpid()
                found.append(load(saved.games[game_id]))

        if self.has_game(load):
            self._file.change(claim)
        return found[0] if found else None

    def save(self, game: Saved | None, *, playing: bool = True) -> None:
        """None empties the slot. A stopped game names no process, since process ids are reused."""

        def store(saved: GamesFile[Saved]) -> None:
            saved.games.pop(self._id, None)
            if game:
                game.pid = os.getpid() if playing else 0
                saved.games = dict([*saved.games.items(), (self._id, game)][-MOST_GAMES:])

        self._file.change(store)


def _latest_free(saved: GamesFile[Saved], load: Callable[[Saved], object]) -> str | None:
    for game_id, game in reversed(saved.games.items()):
        if not is_running(game.pid):
            with suppress(ValueError):
                load(game)
                return game_id
    return None
