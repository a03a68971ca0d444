from functools import partial
from itertools import cycle
from random import Random

import pytest
from playwright.sync_api import expect

from game.rules.twenty48.board import Board, Direction, Status
from tests.support.players import Player, seat_table
from tests.support.waiting import until
from tests.web.games.any_screen import SMALL_SCREENS, is_above_the_fold
from tests.web.tabs import LAPTOP, PHONE

pytestmark = pytest.mark.turtleship(seed=18)

SWIPES = {"left": (-80, 0), "right": (80, 0), "up": (0, -80), "down": (0, 80)}


def board_of(tab, name):
    """As a screen reader finds it."""
    cells = tab.page.get_by_role("group", name=f"{name}'s board").get_by_role("cell")
    expect(cells).to_have_count(16)
    values = [int(text.replace("empty", "0")) for text in cells.all_text_contents()]
    return Board.load([values[start : start + 4] for start in range(0, 16, 4)])


def ranking(tab):
    return tab.page.get_by_role("region", name="Ranking").get_by_role("listitem")


def check_move(watcher, name, direction, make_it):
    """The move must reach the other page as that slide and one new tile."""
    before = board_of(watcher, name)
    make_it()
    until(lambda: board_of(watcher, name) != before)
    slid, after = before.slide(Direction(direction)), board_of(watcher, name)
    spawns = [slid.with_tile(*at, value).tiles for at in slid.empty_cells() for value in (2, 4)]
    assert after.tiles in spawns


def play_until_stuck(player):
    for direction in cycle(Direction):
        if not player.command("move", direction=direction.value)[-1].get("isMyTurn", True):
            return


def play_out(tabs, broker):
    """Take the tabs' seats and finish their game, with no page open to draw each move."""
    players = [Player(broker.url) for _ in tabs]
    for tab, player in zip(tabs, players, strict=True):
        ticket = tab.page.evaluate("JSON.parse(sessionStorage.getItem('turtleship.ticket@/')).value")
        tab.page.goto("about:blank")
        player.resume(ticket["seat"]["resumeToken"])
    for player in players:
        play_until_stuck(player)


def test_a_phone_and_a_laptop_race_until_both_are_stuck(open_tab, broker):
    mina, joon = open_tab(LAPTOP), open_tab(PHONE)
    mina.create("Mina", "Race friends")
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

    play_out([mina, joon], broker)
    for tab in (mina, joon):
        expect(tab.go().result).to_be_visible()
    scores = [
        int(tab.page.get_by_role("group", name="Score").locator("b").inner_text()) for tab in (mina, joon)
    ]
    for tab, score in zip((mina, joon), scores, strict=True):
        expect(tab.result).to_contain_text("You win!" if score == max(scores) else "You lose")
        expect(tab.result).to_contain_text(f"with {max(scores)}.")
    assert ranking(joon).locator("b").all_inner_texts() == [str(score) for score in sorted(scores)[::-1]]


def test_tiles_slide_to_where_the_rules_put_them(open_tab):
    random, directions = Random(1), cycle(Direction)
    boards = [Board.start(random)]
    while boards[-1].status is Status.RUNNING:
        if boards[-1].slide(direction := next(directions)) != boards[-1]:
            boards.append(boards[-1].move(direction, random))
    follow = """async (boards) => {
        const { followMove } = await import("/static/games/twenty48/tiles.js");
        let tiles = [];
        return boards.map((rows) => (tiles = followMove(tiles, rows.flat())));
    }"""
    drawings = open_tab().page.evaluate(follow, [board.snapshot() for board in boards])

    assert len(boards) > 50
    for board, before, after in zip(boards[1:], drawings, drawings[1:], strict=False):
        standing = {tile["cell"]: tile["value"] for tile in after if tile["kind"] != "absorbed"}
        assert [standing.get(cell, 0) for cell in range(16)] == values_of(board.tiles)
        assert {tile["id"] for tile in before if tile["kind"] != "absorbed"} <= {tile["id"] for tile in after}


def drawn_values(tab, name):
    """The tiles that the eye sees, row by row."""
    read = """tiles => tiles.map(({ style, dataset }) =>
        [4 * style.getPropertyValue("--y") + Number(style.getPropertyValue("--x")), Number(dataset.value)])"""
    tiles = tab.page.get_by_role("group", name=f"{name}'s board").locator(".tile:not([data-kind=absorbed])")
    values = dict(tiles.evaluate_all(read))
    return [values.get(cell, 0) for cell in range(16)]


def values_of(rows):
    return [value for row in rows for value in row]


def test_swipes_slide_before_any_answer_and_none_is_lost_to_delay_or_a_cut(open_tab, broker):
    sora, mina = Player(broker.url, "sora"), open_tab(PHONE)
    mina.join("Mina", sora.create(game="2048")["entryCode"])
    expect(mina.roster).to_have_count(2)
    sora.do("start-game")
    expect(mina.headline).to_have_text("Swipe to slide the tiles.")
    expected, touch_board = board_of(mina, "Mina"), mina.page.get_by_role("group", name="Mina's board")
    # In a race the same moves give the same tiles, so Sora's board is what Mina's must become.
    moves = [direction for _ in range(9) for direction in SWIPES]
    made = [direction for direction in moves if "version" in sora.command("move", direction=direction)[-1]]
    target = sora.state()["board"]["players"]["sora"]

    mina.network.hold_answers()
    for direction in made[:4]:
        mina.drag(touch_board, *SWIPES[direction])
        expected = expected.slide(Direction(direction))
        assert drawn_values(mina, "Mina") == values_of(expected.tiles)
    until(lambda: sum("/move\n" in frame for frame in mina.sent) == 4)
    mina.network.cut()
    mina.keys(*(f"Arrow{direction.title()}" for direction in made[4:24]))
    mina.network.delay = 0.125
    mina.network.restore()
    mina.keys(*(f"Arrow{direction.title()}" for direction in made[24:]))

    sora.until(lambda state: list(state["board"]["players"].values()) == [target, target])
    until(lambda: values_of(board_of(mina, "Mina").tiles) == values_of(target["tiles"]))
    until(lambda: drawn_values(mina, "Mina") == values_of(target["tiles"]))
    expect(mina.page.get_by_role("group", name="Score").locator("b")).to_have_text(str(target["score"]))


def test_a_countdown_ends_a_race_and_the_ranking_has_those_who_left(open_tab, broker):
    sora, ben = seat_table(broker.url, "sora", "ben", game="2048")
    joon = open_tab(PHONE)
    joon.join("Joon", sora.code)
    expect(joon.roster).to_have_count(3)
    sora.do("start-game")
    ben.command("leave")
    expect(joon.page.locator(".rivals > li").last).to_contain_text("Left the race")
    play_until_stuck(sora)
    broker.advance(60)
    expect(joon.headline).to_have_text("Move now, or the race ends!")
    expect(joon.page.get_by_role("timer", name="Time left")).to_be_visible()
    broker.advance(15)
    expect(joon.result).to_contain_text("Top score: Sora")
    expect(ranking(joon)).to_contain_text(["Sora", "Ben · Left the race", "Joon0"])

    joon.press("Replay")
    joon.page.get_by_role("slider").fill("0")
    assert sum(map(bool, values_of(board_of(joon, "Sora").tiles))) == 2


def test_a_solo_game_keeps_the_first_releases_best_score_and_fits_a_small_screen(open_tab):
    mina = open_tab(PHONE)
    mina.page.evaluate("""localStorage.setItem("turtleship.best-score", '{"format":1,"value":20480}')""")
    mina.create("Mina", "Play alone")
    expect(mina.page.get_by_role("group", name="Best")).to_contain_text("20480")
    for size in SMALL_SCREENS:
        mina.page.set_viewport_size(size)
        assert is_above_the_fold(mina, ".tile-board, .arrows, .figures")

    while (board := board_of(mina, "Mina")).slide(Direction.LEFT) != board:
        check_move(mina, "Mina", "left", lambda: mina.press("Left"))
    mina.press("Left")  # blocked
    check_move(mina, "Mina", "right", lambda: mina.press("Right"))
    assert mina.toasts.inner_text() == ""


def test_a_race_against_bots_starts_with_no_word_of_a_host_who_left(open_tab):
    mina = open_tab(PHONE)
    mina.create("Mina", "Race friends")
    mina.press("Add a bot", "Start game")
    board_of(mina, "Bot 1")
    assert mina.toasts.inner_text() == ""
