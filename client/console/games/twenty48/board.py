"""Drawing 2048 boards and reading a direction, for single play and the race alike."""

from collections.abc import Sequence

from rich.text import Text

from client.console.games.twenty48 import messages
from game.rules.twenty48.board import SIZE, Direction

# Text on background, from the 256-colour palette so that no two values ever look alike.
TILE_STYLES = {
    0: "color(245) on color(238)",
    2: "color(236) on color(255)",
    4: "color(236) on color(223)",
    8: "color(232) on color(215)",
    16: "color(232) on color(208)",
    32: "color(231) on color(203)",
    64: "color(231) on color(160)",
    128: "color(232) on color(228)",
    256: "color(232) on color(220)",
    512: "color(232) on color(113)",
    1024: "color(231) on color(32)",
    2048: "color(231) on color(129)",
}
LARGE_TILE, SMALL_TILE = 7, 5
SMALL_BOARD = SIZE * SMALL_TILE

SLIDES = {
    messages.UP: Direction.UP,
    messages.DOWN: Direction.DOWN,
    messages.LEFT: Direction.LEFT,
    messages.RIGHT: Direction.RIGHT,
}
# The arrow keys use the English names of their directions.
KEYS = {key: command.name.en for command in SLIDES for key in command.words if key.isascii()}


def board_lines(tiles: Sequence[Sequence[int]], *, large: bool) -> list[Text]:
    width = LARGE_TILE if large else SMALL_TILE
    drawn = []
    for row in tiles:
        numbers = Text.assemble(*((f"{tile or '.':^{width}}", f"bold {TILE_STYLES[tile]}") for tile in row))
        margin = Text.assemble(*((" " * width, TILE_STYLES[tile]) for tile in row))
        drawn += [margin, numbers, margin] if large else [numbers]
    return drawn
