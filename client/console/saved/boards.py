"""Unfinished 2048 games: one for each console, so that two at once do not overwrite each other."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from client.console.saved.json_file import JsonFile, Versioned, is_running
from game.rules.twenty48.board import Board, Status


class SavedBoard(Struct):
    """An unfinished 2048 game, and the process that is playing it."""

    tiles: list[list[int]]
    score: int
    pid: int


class BoardsFile(Versioned):
    """The content of `2048.json`."""

    games: dict[str, SavedBoard] = {}  # the one played last comes last


class BoardSlot:
    """This console's entry in `2048.json`."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = JsonFile("2048.json", BoardsFile, warn)
        self._id = secrets.token_hex(4)

    def take_over(self) -> Board | None:
        """The latest game that no running console is playing. This slot becomes its slot."""
        found: list[Board] = []

        def claim(saved: BoardsFile) -> None:
            for game_id, game in reversed(saved.games.items()):
                if not is_running(game.pid):
                    with suppress(ValueError):  # not a board
                        found.append(Board.load(game.tiles, game.score))
                        self._id, game.pid = game_id, os.getpid()
                        return

        self._file.change(claim)
        return found[0] if found else None

    def keep(self, board: Board, *, playing: bool = True) -> None:
        """A game that is put down names no process, since another program may get this one's id."""

        def store(saved: BoardsFile) -> None:
            saved.games.pop(self._id, None)
            if board.status is Status.RUNNING:
                saved.games[self._id] = SavedBoard(
                    board.snapshot(), board.score, os.getpid() if playing else 0
                )

        self._file.change(store)
