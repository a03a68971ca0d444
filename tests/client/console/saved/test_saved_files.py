import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from client.console.saved import Scores
from tests.client.console.reading import assert_in_order, cells, minefields, tile_boards


@pytest.mark.parametrize(
    "damage",
    [b"", b"\xff\xfe", b'{"format": 1, "best2048": "lots"}', b"[]", b'{"x":' * 100_000],
    ids=range(5),
)
def test_a_damaged_file_is_reported_once_and_kept_beside_a_new_one(saved, damage):
    (saved / "scores.json").write_bytes(damage)
    warnings = []
    scores = Scores(warnings.append)
    assert scores.best.best_2048 == 0
    scores.record_score(8)
    assert Scores(pytest.fail).best.best_2048 == 8
    assert len(warnings) == 1 and "scores.json is damaged" in warnings[0]
    assert (saved / "scores.json.damaged").read_bytes() == damage


def test_a_file_that_a_windows_editor_saved_is_read(saved):
    (saved / "scores.json").write_text('{"format": 1,\n"best2048": 64}\n', "utf-8-sig", newline="\r\n")
    assert Scores(pytest.fail).best.best_2048 == 64


def test_a_format_1_file_is_read_and_only_better_results_replace_it(saved):
    (saved / "scores.json").write_text('{"format": 1, "minesweeperMs": {"easy": 9000}, "best2048": 64}')
    times = Scores(pytest.fail)
    assert [times.record_time("easy", ms) for ms in (9001, 8000, 8500)] == [False, True, False]
    Scores(pytest.fail).record_score(32)
    expected = {"format": 1, "minesweeperMs": {"easy": 8000}, "best2048": 64}
    assert json.loads((saved / "scores.json").read_text()) == expected


def test_a_newer_file_is_left_as_it_is_with_one_warning(saved):
    newer = '{"format": 2, "best2048": {"classic": 64}}'
    (saved / "scores.json").write_text(newer)
    warnings = []
    scores = Scores(warnings.append)
    scores.record_score(4)
    scores.record_score(8)
    assert (saved / "scores.json").read_text() == newer
    assert len(warnings) == 1 and "a newer Turtleship wrote it" in warnings[0]


def test_writers_at_once_keep_each_others_entries(saved):
    levels = [f"level {number}" for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda level: Scores(pytest.fail).record_time(level, 1), levels))
    assert set(Scores(pytest.fail).best.minesweeper_ms) == set(levels)


def test_damaged_files_never_stop_a_game(transcript, saved, turtleship_broker):
    for name in "scores.json", "minesweeper.json", "2048.json", "seats.json":
        (saved / name).write_text("{oops")
    output = transcript(typing=["3", "easy", "exit", "5", "exit", "1", "quit"])
    assert_in_order(output, "Flags left: 10", "Score 0 · Best 0", "Waiting room")
    assert output.count("is damaged") == 4


def test_a_folder_that_cannot_be_written_is_mentioned_once_a_file(transcript, saved):
    saved.rmdir()
    saved.write_text("a file in the folder's place")
    output = transcript("2048", "--seed", "1", typing=["up", "left", "down", "right"] * 5)
    assert output.count("The game goes on.") == 2
    assert len(tile_boards(output)) > 10


# As the releases wrote them, after `2048 --seed 1` and `minesweeper --seed 7` were left unfinished.
RELEASED = {
    "57f2e80": (
        "2048",
        json.loads(
            '{"games":{"534b6398":{"tiles":[[0,0,0,0],[0,0,0,0],[0,0,0,0],[4,2,2,0]],"score":4,"pid":0}'
            '},"format":1}'
        ),
    ),
    "70209db": (
        "2048",
        json.loads(
            '{"games":{"fba8d075":{"tiles":[[0,0,0,0],[0,0,0,0],[0,0,0,0],[4,2,2,0]],"score":4,"pid":0}'
            '},"format":1}'
        ),
    ),
    "70209db mines": (
        "minesweeper",
        json.loads(
            '{"games":{"03911e58":{"level":"easy","rows":["#########","####11221","##2110000","##100000'
            '0","##1100000","###111100","##211F100","111011100","000000000"],"mines":[[0,1],[1,2],[3,1]'
            ',[7,0],[0,3],[2,0],[5,6],[6,0],[1,6],[2,5]],"elapsedMs":10,"pid":0}},"format":1}'
        ),
    ),
}


@pytest.mark.parametrize(("game", "stored"), RELEASED.values(), ids=RELEASED)
def test_a_game_that_a_release_saved_plays_on(transcript, saved, game, stored):
    (saved / f"{game}.json").write_text(json.dumps(stored))
    (entry,) = stored["games"].values()
    if game == "2048":
        before, after = tile_boards(transcript(game, typing=["up"]))
        assert before == entry["tiles"] and after[0][:3] == before[3][:3]
    else:
        before, after = minefields(transcript(game, "--ascii", typing=["continue", "open 1 2"]))
        assert before == [row.replace("0", ".") for row in entry["rows"]]
        assert sorted(cells(after, "*")) == sorted((x + 1, y + 1) for x, y in entry["mines"])
