import re

import pytest
from playwright.sync_api import expect

from game.rules.minesweeper.field import marked_cells, neighbours
from game.rules.minesweeper.solver import best_guesses, safe_cells
from tests.support.players import Player
from tests.web.games.any_screen import SMALL_SCREENS, is_above_the_fold, let_a_minute_pass, standings
from tests.web.tabs import LAPTOP, PHONE

pytestmark = pytest.mark.turtleship(seed=1)

# Inside the page, to save the round trips.
OPEN_CELLS = """async (ids) => {
    for (const id of ids) {
        const isClosed = () => document.getElementById(id).dataset.mark === "#";
        if (isClosed()) document.getElementById(id).click();
        for (let tries = 0; isClosed(); tries++) {
            if (tries > 4000) throw new Error(`${id} stays closed`);
            await new Promise((next) => setTimeout(next, 5));
        }
    }
}"""


def cell(tab, x, y):
    return tab.page.locator(f"[role=gridcell][aria-label^='Column {x + 1}, row {y + 1}:']")


def shows(tab, at, content):
    expect(cell(tab, *at)).to_have_accessible_name(re.compile(f": {content}$"))


def rows(tab):
    read = "rows => rows.map(row => Array.from(row.children, cell => cell.dataset.mark).join(''))"
    return tab.page.locator("[role=row]").evaluate_all(read)


def marks(tab):
    return dict(marked_cells(rows(tab)))


def pictures(tab, name):
    return tab.page.locator(f".cell > .icon-{name}").count()


def score(tab):
    return tab.page.get_by_role("list", name="Games won").get_by_role("listitem")


def open_cell(tab, at):
    tab.touch(cell(tab, *at))
    shows(tab, at, r"(empty|\d nearby)")


def tab_to(tab, target):
    for _ in range(20):
        if target.evaluate("target => target === document.activeElement"):
            break
        tab.keys("Tab")
    expect(target).to_be_focused()


def closed_around(board, at):
    return [near for near in neighbours(at, 20, 20) if board.get(near) == "#"]


def find_chord(board):
    """A mine that some 1 gives away, and another 1 beside it with more cells to open."""
    ones = {at: closed_around(board, at) for at, mark in board.items() if mark == "1"}
    mines = [closed[0] for closed in ones.values() if len(closed) == 1]
    chords = ((mine, at) for mine in mines for at in ones if mine in ones[at] and len(ones[at]) > 1)
    return next(chords, None)


def play_until(tab, mines, condition):
    """Open the safest cells, again and again. After bad luck, start a new game."""
    while not (found := condition(marks(tab))):
        if tab.result.count():
            tab.touch(tab.result.get_by_role("button", name="New game"))
            expect(tab.result).to_have_count(0)
            shows(tab, (4, 4), "closed")
        board = rows(tab)
        is_new = set("".join(board)) == {"#"}
        cells = [(4, 4)] if is_new else safe_cells(board, mines) or [min(best_guesses(board, mines))]
        tab.page.evaluate(OPEN_CELLS, [f"cell-{x}-{y}" for x, y in cells])
    return found


def test_a_phone_and_a_laptop_duel_to_the_end_and_again(open_tab):
    joon, mina = open_tab(PHONE), open_tab(LAPTOP)
    joon.create("Joon", "With a friend")
    expect(joon.headline).to_have_text("Waiting for another player...")
    mina.join("Mina", joon.entry_code())
    joon.touch(cell(joon, 4, 4))
    shows(mina, (4, 4), "empty")
    assert joon.fits_its_screen()
    expect(score(joon)).to_contain_text(["Joon0", "Mina0"])
    board = marks(mina)
    mine, number = find_chord(board)

    joon.drag(cell(joon, *mine), hold=lambda: shows(mina, mine, "flag"))
    mina.touch(cell(mina, *mine))
    expect(mina.toasts).to_have_text("Take the flag off first.")
    cell(mina, *mine).click(button="right")
    shows(joon, mine, "closed")
    joon.press("Tap to flag")
    joon.page.reload()
    joon.touch(cell(joon, *mine))
    expect(mina.page.get_by_role("group", name="Flags left")).to_contain_text("9")

    mina.touch(cell(mina, *number))
    for at in set(closed_around(board, number)) - {mine}:
        shows(joon, at, r"(empty|\d nearby)")

    cell(mina, *mine).click(button="right")
    shows(mina, mine, "closed")
    mina.touch(cell(mina, *mine))
    expect(mina.result).to_contain_text(re.compile("You loseMina stepped on a mine!.*Won by Joon"))
    expect(joon.result).to_contain_text("You win!")
    expect(standings(mina)).to_contain_text(["Joon1 win · 0 losses", "Mina0 wins · 1 loss"])
    assert (pictures(mina, "mine"), pictures(mina, "flag")) == (10, 0)
    assert (pictures(joon, "mine"), pictures(joon, "flag")) == (1, 9)

    joon.press("Replay")
    joon.page.get_by_role("slider").fill("1")
    shows(joon, (4, 4), "empty")
    shows(joon, mine, "closed")
    joon.press("Close the replay", "Play again")
    mina.press("Play again")
    expect(joon.headline).to_have_text("Go! The first cell is safe.")
    expect(score(mina)).to_contain_text(["Mina0", "Joon1"])


def test_a_quick_match_is_played_by_keyboard_alone(open_tab, broker):
    sora = Player(broker.url, "sora")
    sora.enter("quick-match", game="minesweeper")
    mina = open_tab()
    tab_to(mina, mina.field("Your name"))
    mina.keys(*"Mina")
    tab_to(mina, mina.button("Quick match"))
    mina.keys("Enter")
    expect(cell(mina, 4, 4)).to_be_focused()

    mina.keys("ArrowLeft", "ArrowUp", "ArrowUp", "f")
    shows(mina, (3, 2), "flag")
    mina.keys(*["ArrowDown"] * 8, "Enter")
    shows(mina, (3, 8), "empty")
    expect(cell(mina, 3, 8)).to_be_focused()

    sora.command("leave")
    expect(mina.result).to_contain_text("You win!Sora left the game.")
    tab_to(mina, mina.result.get_by_role("button", name="opponent"))
    mina.keys("Enter")
    expect(mina.headline).to_have_text("Looking for an opponent…")


def test_a_flag_that_the_other_player_has_just_planted_stays(open_tab, broker):
    mina, sora = open_tab(path=None), Player(broker.url, "sora")

    def flag_first(page_side):
        broker_side = page_side.connect_to_server()

        def pass_on(frame):
            if "/flag\n" in frame:
                sora.do("flag", x=0, y=0)
            broker_side.send(frame)

        page_side.on_message(pass_on)

    mina.page.route_web_socket("**/ws", flag_first)
    mina.go().join("Mina", sora.create(game="minesweeper")["entryCode"])
    cell(mina, 0, 0).click(button="right")
    open_cell(mina, (8, 8))
    assert sora.state()["board"]["rows"][0][0] == "F"


def test_the_hard_board_is_played_on_a_phone_and_shows_what_went_wrong(open_tab):
    mina = open_tab(PHONE)
    mina.create("Mina", "Hard")
    open_cell(mina, (10, 10))
    assert cell(mina, 19, 19).bounding_box()["width"] >= 32
    for size in SMALL_SCREENS:
        mina.page.set_viewport_size(size)
        assert is_above_the_fold(mina, ".board, .play .button")
        mina.press("Whole board")
        assert is_above_the_fold(mina, ".cell")
        mina.press("Whole board")
        expect(cell(mina, 10, 10)).to_be_in_viewport()

    mine, number = play_until(mina, 80, find_chord)
    wrong = next(at for at in closed_around(marks(mina), number) if at != mine)
    mina.drag(cell(mina, *wrong), hold=lambda: shows(mina, wrong, "flag"))
    mina.touch(cell(mina, *number))
    shows(mina, mine, "the mine that went off")
    shows(mina, wrong, "wrong flag")
    expect(mina.result).to_contain_text("That was a mine!")
    assert not re.search("host|Players|lose|Invite", mina.page.get_by_role("main").inner_text())


def test_a_best_time_is_kept_for_each_level(open_tab):
    mina = open_tab()
    best = mina.page.get_by_role("group", name="Best").locator("b")
    saved = {"format": 1, "value": {"easy": 3_599_000, "normal": 61_000}}
    mina.page.evaluate("saved => localStorage.setItem('turtleship.best-times', JSON.stringify(saved))", saved)
    mina.create("Mina", "Easy")
    expect(best).to_have_text("59:59")
    play_until(mina, 10, lambda board: sum(map(str.isdigit, board.values())) == 9 * 9 - 10)
    expect(mina.result).to_contain_text(
        re.compile(r"Every mine found in \d:\d\d! 🎉 That is your best time.")
    )
    assert (pictures(mina, "mine"), pictures(mina, "flag")) == (0, 10)
    time = best.inner_text()
    assert time in mina.result.inner_text()

    mina.press("New game")
    expect(mina.headline).to_have_text("Go! The first cell is safe.")
    mina.page.reload()
    expect(best).to_have_text(time)
    times = mina.page.evaluate("JSON.parse(localStorage.getItem('turtleship.best-times')).value")
    assert times["normal"] == 61_000


def test_the_solo_clock_starts_with_the_first_tap(open_tab):
    mina = open_tab(PHONE)
    mina.create("Mina", "Easy")
    clock = mina.page.get_by_role("timer", name="Time").locator("b")
    expect(clock).to_have_text("0:00")
    let_a_minute_pass(mina)
    mina.press("Tap to flag", "Tap to flag")
    assert clock.inner_text() == "0:00"
    open_cell(mina, (4, 4))
    let_a_minute_pass(mina)
    expect(clock).to_have_text(re.compile(r"1:\d\d"))
