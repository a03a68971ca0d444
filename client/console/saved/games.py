"""Unfinished offline games: one for each console, so that two at once do not overwrite each other."""

import os
import secrets
from typing import Generic, TypeVar

from msgspec import Struct

from client.console.messages import common
from client.console.saved.json_file import JsonFile, Versioned, is_running
from client.console.ui.screen import Screen

MOST_GAMES = 100


class SavedGame(Struct, kw_only=True, rename="camel"):
    """An unfinished game, and the process that is playing it. A subclass adds the board."""

    pid: int = 0

    def is_playable(self) -> bool:
        """False for a board that is finished or damaged."""
        raise NotImplementedError


Saved = TypeVar("Saved", bound=SavedGame)


class GamesFile(Versioned, Generic[Saved]):
    """The content of `2048.json` or `minesweeper.json`."""

    games: dict[str, Saved] = {}  # the one played last comes last


class SaveSlot(Generic[Saved]):
    """This console's entry in a file of unfinished games."""

    def __init__(self, name: str, content_type: type[GamesFile[Saved]], screen: Screen) -> None:
        self._file = JsonFile(name, content_type, screen.warn)
        self._screen = screen
        self._id = secrets.token_hex(4)

    def has_game(self) -> bool:
        return _latest_free(self._file.read()) is not None

    def take_over(self) -> Saved | None:
        """The latest game that no running console is playing."""
        with self._file.editing() as saved:
            if (game_id := _latest_free(saved)) is None:
                return None
            self._id, saved.games[game_id].pid = game_id, os.getpid()
        self._screen.say(common.CONTINUING())
        return saved.games[game_id]

    def save(self, game: Saved | None, *, playing: bool = True) -> None:
        """None empties the slot. A stopped game names no process, since process ids are reused."""
        with self._file.editing() as saved:
            saved.games.pop(self._id, None)
            if game and game.is_playable():
                game.pid = os.getpid() if playing else 0
                saved.games = dict([*saved.games.items(), (self._id, game)][-MOST_GAMES:])


def _latest_free(saved: GamesFile[Saved]) -> str | None:
    for game_id, game in reversed(saved.games.items()):
        if game.is_playable() and not is_running(game.pid):
            return game_id
    return None
