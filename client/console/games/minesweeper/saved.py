"""An unfinished offline board, as `minesweeper.json` holds it."""

import re
from typing import NamedTuple

from client.console.saved.games import SavedGame
from game.rules.minesweeper.field import DIFFICULTIES, Cell, Minefield, marked_cells


class Attempt(NamedTuple):
    """A board in play, with the time spent on it."""

    level: str
    field: Minefield
    elapsed_ms: int = 0


class SavedField(SavedGame):
    """An entry of `minesweeper.json`."""

    level: str
    rows: tuple[str, ...]
    mines: frozenset[Cell]
    elapsed_ms: int


def to_saved(attempt: Attempt) -> SavedField | None:
    """None for a board that is finished or untouched."""
    level, field, elapsed_ms = attempt
    if field.is_over or field == Minefield.closed(field.difficulty):
        return None
    return SavedField(level, field.rows, field.mines, elapsed_ms)


def from_saved(saved: SavedField) -> Attempt:
    """Raises ValueError unless it is a board that can be played on."""
    if (size := DIFFICULTIES.get(saved.level)) is None:
        raise ValueError("no such difficulty")
    field = Minefield(size, saved.rows, saved.mines)
    closed = {cell for cell, mark in marked_cells(saved.rows) if not mark.isdigit()}
    well_formed = re.fullmatch(rf"([#F0-8]{{{size.width}}}\n){{{size.height}}}", "\n".join(saved.rows) + "\n")
    dealt = size.mines if len(closed) < size.width * size.height else 0
    if not well_formed or len(saved.mines) != dealt or not saved.mines <= closed or field.is_over:
        raise ValueError("not an unfinished board")
    return Attempt(saved.level, field, max(0, saved.elapsed_ms))
