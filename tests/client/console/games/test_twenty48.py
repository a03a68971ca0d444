import json
import os
import re
from itertools import cycle

import pytest

from tests.client.console.reading import assert_in_order, tile_boards
from tests.support.players import Player
from tests.support.waiting import until

EMPTY = [0, 0, 0, 0]


@pytest.fixture
def left_unfinished(saved):
    """Writes a format 1 file, which every later console must still read."""

    def write(*tiles, score=0, pid=0):
        games = {"a": {"tiles": tiles, "score": score, "pid": pid}}
        (saved / "2048.json").write_text(json.dumps({"format": 1, "games": games}))

    return write


def tiles_of(board):
    return sorted(tile for row in board for tile in row if tile)


def test_a_game_starts_with_two_small_tiles_and_is_there_next_time(start, transcript):
    first = start("2048", "--seed", "1")
    first.type("left", "UP", "d", "j", "아래", "?")
    first.expect("slide every tile")
    first.kill()
    opening, *_, last = tile_boards(first.output)
    assert len(tiles_of(opening)) == 2 and set(tiles_of(opening)) <= {2, 4}
    output = transcript("2048", typing=["new", "exit"])
    continued, fresh = tile_boards(output)
    assert "Here is the game that you left" in output
    assert continued == last and len(tiles_of(fresh)) == 2
    assert tile_boards(transcript("2048")) == [fresh]


def test_a_tile_merges_once_and_only_a_move_that_changes_something_adds_one(transcript, left_unfinished):
    left_unfinished([2, 2, 4, 8], EMPTY, EMPTY, EMPTY, score=100)
    output = transcript("2048", typing=["up", "sideways", "left"])
    _, after = tile_boards(output)
    assert after[0][:3] == [4, 4, 8] and tiles_of(after) in ([2, 4, 4, 8], [4, 4, 4, 8])
    assert_in_order(
        output, "Score 100", "Nothing moves that way.", "no command 'sideways'", "Score 104 · Best 104"
    )


def test_2048_is_a_win_and_the_best_score_outlives_it(transcript, left_unfinished):
    left_unfinished([1024, 1024, 0, 0], EMPTY, EMPTY, EMPTY)
    assert_in_order(transcript("2048", typing=["left", "exit"]), "WIN!", "retry")
    assert "Score 0 · Best 2048" in transcript("2048")


def test_a_stuck_board_is_game_over_and_retry_starts_afresh(transcript, left_unfinished):
    left_unfinished([0, 8, 16, 32], [64, 128, 256, 512], [8, 16, 32, 64], [128, 256, 512, 1024])
    output = transcript("--lang", "ko", "2048", typing=["왼쪽", "retry"])
    assert "GAME_OVER: 더 움직일 수 없습니다." in output
    assert [len(tiles_of(board)) for board in tile_boards(output)] == [15, 16, 2]


@pytest.mark.parametrize(("tile", "pid"), [(3, 0), (512, os.getpid())], ids=["not a board", "in use"])
def test_a_saved_game_that_cannot_be_had_is_passed_over(transcript, left_unfinished, tile, pid):
    left_unfinished([tile, 0, 0, 0], EMPTY, EMPTY, EMPTY, pid=pid)
    assert set(tiles_of(tile_boards(transcript("2048"))[0])) <= {2, 4}


def test_arrows_wasd_and_hjkl_slide_as_the_words_do_and_need_no_enter(start, transcript):
    output = transcript("2048", "--seed", "5", typing=["up", "left", "down", "right"] * 3)
    console = start("2048", "--seed", "5", terminal=True)
    console.see("arrow keys")
    console.press("\x1b[A\x1b[D\x1b[B\x1b[C" + "wAsd" + "khjl")
    expected = tile_boards(output)[-1]
    until(lambda: tile_boards(re.sub(r"\n+", "\n", str(console))) == [expected])
    console.type("exit")
    assert console.wait() == 0


@pytest.mark.parametrize(("env", "looks"), [({}, 11), ({"NO_COLOR": "1"}, 1)])
def test_each_tile_value_has_its_own_colours_unless_no_color_is_set(start, left_unfinished, env, looks):
    left_unfinished([0, 2, 4, 8], [16, 32, 64, 128], [256, 512, 1024, 0], EMPTY)
    console = start("2048", terminal=True, env=env)
    console.see("arrow keys")
    colours = {
        tile[0]: console.screen.buffer[y][tile.start()][1:3]
        for y, line in enumerate(str(console).splitlines())
        if re.fullmatch(r"[ .\d]+", line)
        for tile in re.finditer(r"\S+", line)
    }
    assert len(colours) == 11
    assert len({background for _, background in colours.values()}) == looks
    assert all(
        (pair == ("default", "default")) if env else ("default" not in pair) for pair in colours.values()
    )


@pytest.mark.turtleship(seed=1)
def test_a_race_shows_every_board_and_counts_toward_the_best_score(start, saved, turtleship_broker):
    mina = start("--name", "Mina", "create", "--game", "2048", terminal=True)
    jun = Player(turtleship_broker.url, "jun")
    jun.join(mina.entry_code())
    mina.type("start")
    mina.see(re.compile(r"Mina \(you\) 0 +Jun 0"))
    mina.press("wasd" * 5 + "?\r")
    mina.see("slide every tile")
    for direction in ["up", "left", "down", "right"] * 2:
        jun.command("move", direction=direction)
    mine, theirs = (board["score"] for board in jun.state()["board"]["players"].values())
    assert mine > 0 and theirs > 0
    mina.see(re.compile(rf"Mina \(you\) {mine} +Jun {theirs}"))
    mina.type("quit")
    assert mina.wait() == 0
    assert json.loads((saved / "scores.json").read_text())["best2048"] == mine


@pytest.mark.turtleship(seed=1)
def test_alone_on_a_broker_a_stuck_board_has_lost(transcript, turtleship_broker):
    output = transcript("create", "--game", "2048", typing=["start", *["up", "left", "down", "right"] * 250])
    assert_in_order(output, "The game begins!", "GAME_OVER: no move is left.", "You lose.")


@pytest.mark.parametrize(("bots", "columns"), [(7, 80), (1, 46)])
def test_a_race_fits_a_small_terminal(start, turtleship_broker, bots, columns):
    mina = start("--name", "Mina", "create", "--game", "2048", terminal=True, rows=24, columns=columns)
    mina.see("Waiting room")
    mina.type(*["bot"] * bots, "start")
    whole = r"(?s)The game begins!\n\n2048\nMina \(you\) 0 +Bot 1 .*Type: quit · \?\n>$"
    shown = mina.see(re.compile(whole))[0]
    assert re.findall(r"Bot (\d)", shown) == [str(number + 1) for number in range(bots)]


def test_a_race_counts_down_when_nobody_moves_and_keeps_a_leavers_board(start, turtleship_broker):
    jun = Player(turtleship_broker.url, "jun")
    code = jun.create(game="2048")["entryCode"]
    sora = Player(turtleship_broker.url, "sora")
    sora.join(code)
    mina = start("--name", "Mina", "join", code, terminal=True)
    mina.see("Waiting room")
    jun.do("start-game")
    for direction in cycle(["up", "left", "down", "right"]):  # until Jun is stuck
        if not jun.command("move", direction=direction)[-1].get("isMyTurn", True):
            break
    sora.do("leave")
    mina.see("Sora 0 left")
    mina.type("/say as fast as I can")
    mina.see("<Mina> as fast as I can")
    turtleship_broker.advance(60)
    mina.see(re.compile(r"Move, or the race ends in \d+ s"))
    turtleship_broker.advance(15)
    mina.see(re.compile(r"(?s)Time is up: the highest score wins.\nWinner: Jun.*Type: rematch · say"))
