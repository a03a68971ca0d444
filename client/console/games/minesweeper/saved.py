"""An unfinished offline board, as `minesweeper.json` holds it."""

import re

from client.console.saved.games import SavedGame
from game.rules.minesweeper.field import DIFFICULTIES, Cell, Minefield, marked_cells


class SavedField(SavedGame):
    """An entry of `minesweeper.json`."""

    level: str
    rows: tuple[str, ...]
    mines: frozenset[Cell] = frozenset()
    elapsed_ms: int = 0

    @property
    def field(self) -> Minefield:
        return Minefield(DIFFICULTIES[self.level], self.rows, self.mines)

    def is_playable(self) -> bool:
        """An untouched board is not worth coming back to."""
        if (size := DIFFICULTIES.get(self.level)) is None or self.field == Minefield.closed(size):
            return False
        closed = {cell for cell, mark in marked_cells(self.rows) if not mark.isdigit()}
        well_formed = re.fullmatch(
            rf"([#F0-8]{{{size.width}}}\n){{{size.height}}}", "\n".join(self.rows) + "\n"
        )
        dealt = size.mines if len(closed) < size.width * size.height else 0
        return (
            bool(well_formed) and len(self.mines) == dealt and self.mines <= closed and not self.field.is_over
        )
