from functools import partial
from itertools import cycle
from random import Random

import pytest
from playwright.sync_api import expect

from game.rules.twenty48.board import Board, Direction, Status
from tests.support.waiting import until
from tests.web.tabs import LAPTOP, PHONE

pytestmark = pytest.mark.turtleship(seed=18)  # a short game

SWIPES = {"left": (-80, 0), "right": (80, 0), "up": (0, -80), "down": (0, 80)}


# Hundreds of moves, made inside the page to save as many round trips.
MASH_KEYS = """async () => {
    while (document.querySelector(".arrows")) {
        for (const key of "ADWS") document.dispatchEvent(new KeyboardEvent("keydown", { code: `Key${key}` }));
        await new Promise((next) => setTimeout(next, 10));
    }
}"""


def board_of(tab, name):
    """As a screen reader finds it."""
    cells = tab.page.get_by_role("group", name=f"{name}'s board").get_by_role("cell")
    expect(cells).to_have_count(16)
    values = [int(text.replace("empty", "0")) for text in cells.all_text_contents()]
    return Board.load([values[start : start + 4] for start in range(0, 16, 4)])


def check_move(watcher, name, direction, make_it):
    """The move must reach the other page as that slide and one new tile."""
    before = board_of(watcher, name)
    make_it()
    until(lambda: board_of(watcher, name) != before)
    slid, after = before.slide(Direction(direction)), board_of(watcher, name)
    spawns = [slid.with_tile(*at, value).tiles for at in slid.empty_cells() for value in (2, 4)]
    assert after.tiles in spawns


def test_a_phone_and_a_laptop_race_until_both_are_stuck(open_tab):
    mina, joon = open_tab(LAPTOP), open_tab(PHONE)
    mina.create("Mina", "New board")
    joon.join("Joon", mina.entry_code())
    expect(mina.roster).to_have_count(2)
    mina.press("Start game")
    touch_board = joon.page.get_by_role("group", name="Joon's board")
    for direction, (across, down) in SWIPES.items():
        check_move(mina, "Joon", direction, partial(joon.drag, touch_board, across, down))
        check_move(joon, "Mina", direction, partial(mina.keys, f"Arrow{direction.title()}"))
    assert joon.fits_its_screen()

    before = board_of(joon, "Joon")
    joon.page.reload()
    assert board_of(joon, "Joon") == before
    check_move(mina, "Joon", "left", lambda: joon.press("Left"))

    for tab in (mina, joon):
        tab.page.evaluate(MASH_KEYS)
    scores = [
        int(tab.page.get_by_role("group", name="Score").locator("b").inner_text()) for tab in (mina, joon)
    ]
    for tab, score in zip((mina, joon), scores, strict=True):
        expect(tab.result).to_contain_text("You win!" if score == max(scores) else "You lose")


def test_tiles_slide_to_where_the_rules_put_them(open_tab):
    random, directions = Random(1), cycle(Direction)
    boards = [Board.start(random)]
    while boards[-1].status is Status.RUNNING:
        if boards[-1].slide(direction := next(directions)) != boards[-1]:
            boards.append(boards[-1].move(direction, random))
    follow = """async (boards) => {
        const { followMove } = await import("/static/games/twenty48/tiles.js");
        let tiles = [];
        return boards.map((rows) => (tiles = followMove(tiles, rows.flat(), "left")));
    }"""
    drawings = open_tab().page.evaluate(follow, [board.snapshot() for board in boards])

    assert len(boards) > 50
    for board, before, after in zip(boards[1:], drawings, drawings[1:], strict=False):
        standing = {tile["cell"]: tile["value"] for tile in after if tile["kind"] != "absorbed"}
        assert [standing.get(cell, 0) for cell in range(16)] == [
            value for row in board.tiles for value in row
        ]
        assert {tile["id"] for tile in before if tile["kind"] != "absorbed"} <= {tile["id"] for tile in after}
