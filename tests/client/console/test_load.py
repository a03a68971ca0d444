import re

import pytest

from tests.support.pages import metrics


def test_load_plays_real_games_and_reports_what_the_broker_counted(transcript, turtleship_broker):
    output = transcript("load", "--games", "3", "--players", "2", "--seconds", "1.2", "--pause", "0.01")
    assert re.search(r"^  \d+ s: \d+ commands, 0 errors$", output, re.MULTILINE)
    commands = int(re.search(r"Commands: (\d+) in [\d.]+ s, \d+ a second\. Games: 3", output)[1])
    latencies = re.search(r"Latency \(ms\): p50 (.+), p90 (.+), p99 (.+), max (.+)", output).groups()
    assert list(map(float, latencies)) == sorted(map(float, latencies))
    assert "Errors: 0" in output
    counted = sum(n for key, n in metrics(turtleship_broker).items() if key[0] == "turtleship_commands_total")
    setting_up_and_ending = 2 + 2 + 1 + 2 + 1 + 1  # enter, get-state, start, register, play, delete
    assert counted == commands + 3 * setting_up_and_ending


@pytest.mark.turtleship(max_sessions=1)
def test_load_counts_refusals_and_fails(transcript, turtleship_broker):
    output = transcript("load", "--games", "3", "--seconds", "0.2", exit_code=1)
    assert re.search(r"Games: 1\n.*\nErrors: 2\n  2 × SESSION_CREATION_FAILED", output)


def test_load_says_when_there_is_no_broker(transcript):
    assert "nothing is listening there" in transcript("load", exit_code=1)
