"""Single play."""

import re
from random import Random
from types import SimpleNamespace

import pytest

from client.console.games.minesweeper.solo import OfflineFieldView, SavedField
from client.console.ui.screen import Screen
from game.rules.minesweeper.field import EASY, Minefield, deal
from game.rules.minesweeper.solver import safe_cells
from tests.client.console.reading import MINEFIELD, assert_in_order, cells, minefield, minefields

SEEDED = ("minesweeper", "--seed", "7")
MINES = sorted((x + 1, y + 1) for x, y in deal(EASY, (4, 4), Random(7)))
SAFE = [(x, y) for x in range(1, 10) for y in range(1, 10) if (x, y) not in MINES]
NEEDS_A_GUESS = 116  # a seed whose top left corner gives nothing away


def commands(verb, targets):
    return [f"{verb} {x} {y}" for x, y in targets]


@pytest.mark.parametrize(
    ("names", "side", "mines"),
    [(["쉬움", "EASY", "1"], 9, 10), (["보통", "normal", "２"], 15, 40), (["어려움", " Hard ", "3"], 20, 80)],
)
def test_each_difficulty_has_its_size_and_mines_by_any_of_its_names(start, names, side, mines):
    console = start(*SEEDED)
    for name in names:
        console.type(name)
        closed = console.expect(MINEFIELD)
        assert (minefield(closed), int(closed[2])) == (["□" * side] * side, mines)
        rows = minefield(closed)
        while not cells(rows, "☼"):
            console.type(*commands("open", cells(rows, "□")[:1]))
            rows = minefield(console.expect(MINEFIELD))
        assert len(cells(rows, "☼")) == mines
        console.type("retry")


def test_a_lost_game_in_korean_shows_the_mines_the_verdict_and_the_time(transcript):
    typing = ["쉬움", "open 5 5", *commands("open", MINES[:1]), "again", "retry", "보통", "exit"]
    output = transcript("--lang", "ko", *SEEDED, typing=typing)
    _, opened, lost, second_game = minefields(output)
    assert not cells(opened, "☼") and sorted(cells(lost, "☼")) == MINES
    assert re.search(r"\n지뢰를 밟았습니다! 💣 💣 게임 종료🥺\n총 소요 시간: \d\d:\d\d\n", output)
    assert_in_order(output, "총 소요", "retry", "exit", "잘못된 입력입니다", "난이도를")
    assert len(second_game) == 15


def test_a_won_game_in_korean_says_so_and_sets_a_best_time(transcript):
    output = transcript(
        *SEEDED, typing=["1", "open 5 5", *commands("o", SAFE)], env={"LANG": "ko_KR.UTF-8"}, fresh=True
    )
    assert re.search(r"\n모든 지뢰를 찾았습니다! 🎉 🎉\n총 소요 시간: \d\d:\d\d\n최고 기록입니다!", output)
    won = minefields(output)[-1]
    assert sorted(cells(won, "☼")) == MINES
    for x, y in SAFE:
        near = sum(abs(x - mine_x) <= 1 and abs(y - mine_y) <= 1 for mine_x, mine_y in MINES)
        assert won[y - 1][x - 1] == str(near or "■")
    assert re.search(r"easy +9×9, 10 mines  best \d\d:\d\d\n.*40 mines\n", transcript("minesweeper"))


def test_an_empty_region_opens_by_itself_up_to_its_numbers(transcript):
    rows = minefields(transcript(*SEEDED, typing=["easy", "open 5 5"]))[-1]
    assert rows[4][4] == "■" and len(cells(rows, "□")) < 81 - 8
    for x, y in cells(rows, "■"):
        assert all(abs(x - far_x) > 1 or abs(y - far_y) > 1 for far_x, far_y in cells(rows, "□"))


def test_a_flag_toggles_at_column_x_of_row_y_however_it_is_typed(transcript):
    output = transcript(
        *SEEDED, typing=["1", "flag 2 7", "F 9,1", "f (2, 7)", "ＦＬＡＧ\t９　１\r", "exit", "f 1 1"]
    )
    assert [cells(rows, "⚑") for rows in minefields(output)] == [[], [(2, 7)], [(9, 1), (2, 7)], [(9, 1)], []]
    assert re.findall(r"Flags left: (\d+)", output) == ["10", "9", "8", "9", "10"]


MISTAKES = {
    "dig 1 1": ("There is no command 'dig'", "존재하지 않는 명령어입니다"),
    "open 10 1": ("off the board: x is 1 to 9", "좌표가 범위를 벗어났습니다"),
    "flag 1 0": ("off the board", "좌표가 범위를 벗어났습니다"),
    f"open {'9' * 5000} 1": ("off the board", "좌표가 범위를 벗어났습니다"),
    "open a 1": ("Coordinates are numbers, and 'a' is not one", "좌표는 숫자로 입력하세요"),
    "open 1": ("Give a column and a row", "열과 행을 함께 입력하세요"),
    "open 5 5": ("already open", "이미 열린 칸입니다"),
    commands("open", MINES)[0]: ("That cell has a flag", "깃발이 꽂힌 칸은 열 수 없습니다"),
    "flag 5 5": ("An open cell cannot take a flag", "이미 열린 칸에는 깃발을 꽂을 수 없습니다"),
    "chord 5 5": ("A chord needs an open number", "숫자 칸에서만"),
}


@pytest.mark.parametrize(("column", "lang"), [(0, "en"), (1, "ko")])
def test_each_mistake_has_its_own_message_and_a_new_prompt(start, column, lang):
    console = start("--lang", lang, *SEEDED)
    console.type("nightmare", "easy", "5,5")
    console.expect(re.compile(("no such difficulty.*\nChoose", "존재하지 않는 난이도.*\n난이도를")[column]))
    console.expect(MINEFIELD)
    spare = next(cell for cell in cells(minefield(console.expect(MINEFIELD)), "□") if cell not in MINES)
    console.type(*commands("flag", MINES))
    too_many = {commands("flag", [spare])[0]: ("There are no flags left", "남은 깃발이 없습니다")}
    for typed, messages in (MISTAKES | too_many).items():
        console.type(typed)
        console.expect(re.compile(re.escape(messages[column]) + r".*\n.*" + ("open x y", "열기 x y")[column]))
    console.finish()
    assert len(minefields(console.output)) == 2 + len(MINES)


def test_a_chord_opens_around_a_number_that_has_its_flags(start):
    console = start(*SEEDED)
    console.type("easy", "open 5 5", *commands("flag", MINES))
    console.expect("Flags left: 1\n")
    before = minefield(console.expect(MINEFIELD))
    number, beside = next(
        (number, closed)
        for number in cells(before, "12345678")
        for closed in cells(before, "□")
        if abs(number[0] - closed[0]) <= 1 and abs(number[1] - closed[1]) <= 1
    )
    console.type(*commands("chord", [number]))
    assert beside in cells(minefield(console.expect(MINEFIELD)), "■12345678")


@pytest.mark.turtleship(seed=3)
@pytest.mark.parametrize(
    "command", [SEEDED, ("create", "--game", "minesweeper-solo", "-o", "difficulty=보통")]
)
def test_the_last_board_names_the_mine_that_went_off_and_the_wrong_flag(start, turtleship_broker, command):
    console = start(*command)
    console.type(*["normal"] * (command is SEEDED), "open 12 12")
    console.expect(MINEFIELD)
    rows = minefield(console.expect(MINEFIELD))

    def closed_around(cell):
        return [each for each in cells(rows, "□") if max(abs(each[0] - cell[0]), abs(each[1] - cell[1])) == 1]

    plain = [row.replace("□", "#").replace("■", "0") for row in rows]
    safe = [(x + 1, y + 1) for x, y in safe_cells(plain, 40)]
    one, wrong = next((one, cell) for one in cells(rows, "1") for cell in closed_around(one) if cell in safe)
    console.type(*commands("flag", [wrong]), *commands("chord", [one]))
    console.expect(MINEFIELD)
    last = minefield(console.expect(MINEFIELD))
    (mine,) = set(cells(last, "☼")) & set(closed_around(one))
    assert cells(last, "X") == [wrong]
    console.expect("The mine that went off: {} {}\nWrong flags (X): {} {}".format(*mine, *wrong))


def test_hints_alone_clear_a_no_guess_board(start):
    console = start("minesweeper", "--seed", NEEDS_A_GUESS, "--no-guess")
    console.type("easy", "open 1 1")
    console.expect(MINEFIELD)
    while not cells(minefield(console.expect(MINEFIELD)), "☼"):
        console.type("hint")
        console.type("open " + console.expect(re.compile(r"safe.*: (\d+ \d+)"))[1])
    console.expect("You found every mine!")


def test_a_hint_admits_that_it_has_none(transcript):
    output = transcript("minesweeper", "--seed", NEEDS_A_GUESS, typing=["easy", "open 1 1", "hint"])
    assert "No cell is provably safe" in output


def test_the_hard_boards_columns_line_up_on_a_small_terminal(start):
    console = start(*SEEDED, terminal=True, rows=24, columns=80)
    console.type("hard", "open 10 10", "flag 20 20")
    console.see(re.compile(r"Flags left: 79\n.*\n>$"))
    header, *rows = str(console).splitlines()[:21]
    columns = [number.end() for number in re.finditer(r"\d+", header)]
    assert header.split() == [row.split()[0] for row in rows] == [str(n) for n in range(1, 21)]
    assert all([mark.end() for mark in re.finditer(r"\S+", row)][1:] == columns for row in rows)


@pytest.mark.parametrize(("flags", "env"), [(["--ascii"], {}), ([], {"PYTHONIOENCODING": "ascii"})])
def test_ascii_is_drawn_on_request_or_where_the_glyphs_cannot_be(transcript, flags, env):
    typing = ["easy", "open 5 5", *commands("flag", MINES[:1]), *commands("open", MINES[1:2])]
    *_, flagged, lost = minefields(transcript(*SEEDED, *flags, typing=typing, env=env, fresh=True))
    assert set("".join(flagged + lost)) - set("12345678") == set("#.F*")


def test_exit_after_a_game_ends_the_program_even_from_the_menu(start):
    console = start(fresh=True)
    console.type("3", "hard", *(f"open {x} {y}" for y in range(1, 21) for x in range(1, 21)))
    console.expect("Total time:")
    console.type("exit")
    assert console.wait() == 0
    assert console.output.count("Choose a number:") == 1


async def test_the_clock_starts_at_the_first_move_and_a_console_left_open_loses_no_game(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("client.console.games.offline.time", clock)
    view = OfflineFieldView(Screen(), SavedField("easy", Minefield.closed(EASY).rows), Random(7), deal)
    clock.now += 50
    await view.send("open", x=4, y=4)
    clock.now += 7
    assert view.snapshot().elapsed_ms == 7_000
    clock.now += 3 * 86_400
    assert (await view.send("flag", x=0, y=0)).result is None
