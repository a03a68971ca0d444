"""Reading a console's output as a player does."""

import re

MINEFIELD = re.compile(r"^(?: +\d+)+\n((?: ?\d+(?:  \S)+\n)+)(?:Flags left|남은 깃발): (\d+)", re.MULTILINE)
TILES = re.compile(r"(?:^(?: *(?:\d+|\.) *){4}\n){4}", re.MULTILINE)


def minefield(found):
    """The rows of a MINEFIELD match, a character a cell."""
    return ["".join(row.split()[1:]) for row in found[1].splitlines()]


def minefields(output):
    return [minefield(found) for found in MINEFIELD.finditer(output)]


def cells(rows, marks):
    """As people type them: column and row, from 1."""
    return [(x, y) for y, row in enumerate(rows, 1) for x, mark in enumerate(row, 1) if mark in marks]


def tile_boards(output):
    return [
        [[int(tile.replace(".", "0")) for tile in row.split()] for row in board.splitlines()]
        for board in TILES.findall(output)
    ]


def assert_in_order(output, *texts):
    position = 0
    for text in texts:
        position = output.find(text, position)
        assert position >= 0, f"{text!r} is missing or too early in:\n{output}"
        position += len(text)
