"""Unfinished 2048 games: one for each console, so that two at once do not overwrite each other."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from client.console.saved.document import Document, Versioned, is_running
from game.rules.twenty48.board import Board, Status


class SavedBoard(Struct):
    tiles: list[list[int]]
    score: int
    pid: int


class SavedBoards(Versioned):
    games: dict[str, SavedBoard] = {}  # the one played last comes last


class BoardSlot:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._file = Document("2048.json", SavedBoards, warn)
        self._id = secrets.token_hex(4)

    def take_over(self) -> Board | None:
        """The latest game that no running console is playing. This slot becomes its slot."""
        found: list[Board] = []

        def claim(saved: SavedBoards) -> None:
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

        def store(saved: SavedBoards) -> None:
            saved.games.pop(self._id, None)
            if board.status is Status.RUNNING:
                saved.games[self._id] = SavedBoard(
                    board.snapshot(), board.score, os.getpid() if playing else 0
                )

        self._file.change(store)
