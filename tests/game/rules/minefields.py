"""Minefields drawn by hand, and ones that Hypothesis has played part of."""

from random import Random

from hypothesis import strategies as st

from game.rules.minesweeper.field import Difficulty, Minefield, marked_cells

NO_LUCK = None  # in place of a Random, where the mines are down and nothing may be drawn


def drawn(*picture):
    """A closed field with a mine at each `*`."""
    mines = frozenset(cells_marked(picture, "*"))
    difficulty = Difficulty(len(picture[0]), len(picture), len(mines))
    return Minefield(difficulty, Minefield.closed(difficulty).rows, mines)


def cells_marked(rows, marks):
    return {cell for cell, mark in marked_cells(rows) if mark in marks}


def open_cells(rows):
    return cells_marked(rows, "012345678")


def touching(a, b):
    return max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1


@st.composite
def unfinished_fields(draw, difficulty):
    """Mines anywhere, a few safe cells opened, and flags both right and wrong."""
    random = Random(draw(st.integers()))
    closed = Minefield.closed(difficulty)
    cells = sorted(cells_marked(closed.rows, "#"))
    field = Minefield(difficulty, closed.rows, frozenset(random.sample(cells, difficulty.mines)))
    for _ in range(draw(st.integers(0, 6))):
        further = field.open(*random.choice(sorted(cells_marked(field.rows, "#") - field.mines)), NO_LUCK)
        field = field if further.is_over else further
    for cell in random.sample(sorted(cells_marked(field.rows, "#")), draw(st.integers(0, 3))):
        field = field.flag(*cell)
    return field
