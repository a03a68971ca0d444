import re

import pytest
from playwright.sync_api import expect

from game.rules.minesweeper.field import marked_cells, neighbours
from tests.support.players import Player
from tests.web.tabs import LAPTOP, PHONE

pytestmark = pytest.mark.turtleship(seed=1)


def cell(tab, x, y):
    return tab.page.get_by_role("gridcell", name=f"Column {x + 1}, row {y + 1}:")


def shows(tab, at, content):
    expect(cell(tab, *at)).to_have_accessible_name(re.compile(f": {content}$"))


def marks(tab):
    rows = "rows => rows.map(row => Array.from(row.children, cell => cell.dataset.mark))"
    return dict(marked_cells(tab.page.get_by_role("row").evaluate_all(rows)))


def closed_around(board, at):
    return [near for near in neighbours(at, 9, 9) if board[near] == "#"]


def find_chord(board):
    """A mine that some 1 gives away, and another 1 beside it with more cells to open."""
    ones = {at: closed_around(board, at) for at, mark in board.items() if mark == "1"}
    mines = [closed[0] for closed in ones.values() if len(closed) == 1]
    return next((mine, at) for mine in mines for at in ones if mine in ones[at] and len(ones[at]) > 1)


def test_a_phone_and_a_laptop_duel_to_the_end_and_again(open_tab):
    joon, mina = open_tab(PHONE), open_tab(LAPTOP)
    joon.create("Joon", "Friend or bot")
    expect(joon.headline).to_have_text("Waiting for another player...")
    mina.join("Mina", joon.entry_code())
    cell(joon, 4, 4).tap()
    shows(mina, (4, 4), "empty")
    assert joon.fits_its_screen()
    board = marks(mina)
    mine, number = find_chord(board)

    joon.drag(cell(joon, *mine), until=lambda: shows(mina, mine, "flag"))
    cell(mina, *mine).click()
    expect(mina.toasts).to_have_text("Take the flag off first.")
    cell(mina, *mine).click(button="right")
    shows(joon, mine, "closed")
    joon.press("Tap to flag")
    cell(joon, *mine).tap()
    expect(mina.page.get_by_role("group", name="Flags left")).to_contain_text("9")

    cell(mina, *number).click()
    for at in set(closed_around(board, number)) - {mine}:
        shows(joon, at, r"(empty|\d nearby)")

    cell(mina, *mine).click(button="right")
    shows(mina, mine, "closed")
    cell(mina, *mine).click()
    expect(mina.result).to_contain_text("You loseMina stepped on a mine!")
    expect(joon.result).to_contain_text("You win!")
    assert list(marks(joon).values()).count("*") == 10

    joon.press("Play again")
    mina.press("Join the rematch")
    expect(joon.headline).to_have_text("Go! The first cell is safe.")


def test_a_quick_match_is_played_by_keyboard_alone(open_tab, broker):
    sora = Player(broker.url, "sora")
    sora.enter("quick-match", game="minesweeper")
    mina = open_tab()
    mina.keys(*["Tab"] * 4, *"Mina", *["Tab"] * 5)
    expect(mina.button("Quick match")).to_be_focused()
    mina.keys("Enter")
    expect(cell(mina, 4, 4)).to_be_focused()

    mina.keys("ArrowLeft", "ArrowUp", "ArrowUp", "f")
    shows(mina, (3, 2), "flag")
    mina.keys(*["ArrowDown"] * 8, "Enter")
    shows(mina, (3, 8), "empty")
    expect(cell(mina, 3, 8)).to_be_focused()

    sora.command("leave")
    expect(mina.result).to_contain_text("You win!Sora left the game.")
    mina.keys("Tab", "Tab", "Enter")
    expect(mina.headline).to_have_text("Waiting for another player...")
