"""Shows any game's data as text, with the game's own words and with names in place of user ids."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeGuard

from rich.cells import cell_len
from rich.text import Text

from client.console.games.description import Description
from client.console.games.roster import Roster
from client.console.messages import common, printable

NOTHING = "-"
INDENT = "  "
LONGEST_LINE = 70
DEEPEST = 8


@dataclass
class DataWriter:
    """Writes values, boards and announcements for one game."""

    _game: Description
    _roster: Roster | None = None

    def value(self, value: object, depth: int = 0) -> str:
        """On one line."""
        if isinstance(value, bool):
            return common.YES() if value else common.NO()
        if isinstance(value, float):
            return str(value).removesuffix(".0")
        if value is None or value in ("", [], {}):
            return NOTHING
        if isinstance(value, dict | list):
            if depth > DEEPEST:
                return "…"
            if isinstance(value, dict):
                parts = [f"{self._key(key)}: {self.value(item, depth + 1)}" for key, item in value.items()]
            else:
                parts = [self.value(item, depth + 1) for item in value]
            return f"({', '.join(parts)})" if depth else ", ".join(parts)
        return self._name(value) or self._game.word(f"value.{value}") or printable(str(value))

    def board(self, value: object, depth: int = 1) -> Iterator[Text]:
        """A line for each field, with more for a grid or a long one."""
        indent = INDENT * depth
        if isinstance(value, dict) and depth < DEEPEST:
            for key, item in value.items():
                caption = Text(f"{indent}{self._key(key)}: ", "dim")
                if self._needs_lines(item):
                    yield caption
                    yield from self.board(item, depth + 1)
                else:
                    yield Text.assemble(caption, self.value(item))
        elif is_grid(value):
            yield from (Text(indent + row) for row in self._grid(value))
        elif isinstance(value, list) and self._needs_lines(value):
            yield from (Text(indent + self.value(item)) for item in value)
        elif value is not None:
            yield Text(indent + self.value(value))

    def announcement(self, name: str, user_id: str | None, data: object) -> str:
        if template := self._game.word(f"event.{name}"):
            values = {"userId": user_id} | (data if isinstance(data, dict) else {})
            return re.sub(r"\{(\w+)\}", lambda blank: self.value(values.get(blank[1])), template)
        by = f" ({self.value(user_id)})" if user_id else ""
        return self._game.label("event", name) + by + (f": {self.value(data)}" if data is not None else "")

    def _name(self, value: object) -> str | None:
        known = isinstance(value, str) and self._roster and self._roster.knows(value)
        return self._roster.name(str(value)) if self._roster and known else None

    def _key(self, key: str) -> str:
        word = self._name(key) or self._game.word(f"field.{key}") or self._game.word(f"value.{key}")
        return word or self._game.label("field", key)

    def _needs_lines(self, value: object) -> bool:
        if not isinstance(value, dict | list):
            return False
        items = value.values() if isinstance(value, dict) else value
        if any(isinstance(item, dict | list) for item in items):
            return True
        return is_picture(value) if isinstance(value, list) else cell_len(self.value(value)) > LONGEST_LINE

    def _grid(self, rows: list[list[object]]) -> list[str]:
        cells = [[self.value(cell, 1) for cell in row] for row in rows]
        width = max(cell_len(cell) for row in cells for cell in row)
        return [" ".join(" " * (width - cell_len(cell)) + cell for cell in row) for row in cells]


def is_grid(value: object) -> TypeGuard[list[list[object]]]:
    return isinstance(value, list) and any(value) and all(isinstance(row, list) for row in value)


def is_picture(rows: list[object]) -> bool:
    """Rows of marks, such as `["X.O", "...", "..X"]`, rather than a list of words or ids."""
    marks = [row for row in rows if isinstance(row, str)]
    same_width = len(marks) == len(rows) > 1 and len(set(map(len, marks))) == 1 and len(marks[0]) > 1
    return same_width and not any(char.islower() or "가" <= char <= "힣" for char in "".join(marks))
