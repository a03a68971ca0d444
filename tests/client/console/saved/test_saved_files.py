import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from client.console.saved.scores import BestScore, BestTimes
from tests.client.console.reading import assert_in_order, tile_boards


@pytest.mark.parametrize(
    "damage",
    [b"", b"\xff\xfe", b'{"format": 1, "best2048": "lots"}', b"[]", b'{"x":' * 100_000],
    ids=range(5),
)
def test_a_damaged_file_is_reported_once_and_kept_beside_a_new_one(saved, damage):
    (saved / "scores.json").write_bytes(damage)
    warnings = []
    best = BestScore(warnings.append)
    assert best.score == 0
    best.record(8)
    assert BestScore(pytest.fail).score == 8
    assert len(warnings) == 1 and "scores.json is damaged" in warnings[0]
    assert (saved / "scores.json.damaged").read_bytes() == damage


def test_a_file_that_a_windows_editor_saved_is_read(saved):
    (saved / "scores.json").write_text('{"format": 1,\n"best2048": 64}\n', "utf-8-sig", newline="\r\n")
    assert BestScore(pytest.fail).score == 64


def test_a_format_1_file_is_read_and_only_better_results_replace_it(saved):
    (saved / "scores.json").write_text('{"format": 1, "minesweeperMs": {"easy": 9000}, "best2048": 64}')
    times = BestTimes(pytest.fail)
    assert [times.record("easy", ms) for ms in (9001, 8000, 8500)] == [False, True, False]
    BestScore(pytest.fail).record(32)
    expected = {"format": 1, "minesweeperMs": {"easy": 8000}, "best2048": 64}
    assert json.loads((saved / "scores.json").read_text()) == expected


def test_a_newer_file_is_left_as_it_is_with_one_warning(saved):
    newer = '{"format": 2, "best2048": {"classic": 64}}'
    (saved / "scores.json").write_text(newer)
    warnings = []
    best = BestScore(warnings.append)
    best.record(4)
    best.record(8)
    assert (saved / "scores.json").read_text() == newer
    assert len(warnings) == 1 and "a newer Turtleship wrote it" in warnings[0]


def test_writers_at_once_keep_each_others_entries(saved):
    levels = [f"level {number}" for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda level: BestTimes(pytest.fail).record(level, 1), levels))
    assert set(BestTimes(pytest.fail).by_level()) == set(levels)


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
