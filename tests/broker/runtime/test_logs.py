import json
import signal
import subprocess
from contextlib import closing

import pytest

from broker.runtime.logs import Log
from broker.runtime.metrics import Metrics
from tests.support.pages import metrics
from tests.support.players import Player
from tests.support.processes import BrokerProcess
from tests.support.waiting import until


def written(capfd):
    text = capfd.readouterr().err
    assert text.isascii()
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("text", ["plain", "순신🙂", "\x7f\x9b\u202e"], ids=ascii)
async def test_no_text_costs_a_batch_its_records(capfd, text):
    with closing(Log("info", "json", Metrics())) as log:
        log.debug("too low")
        log.info("first", user_id=text)
        log.error("second", exc_info=ValueError(text))
    first, second = written(capfd)
    assert (first["event"], first["level"], first["user_id"]) == ("first", "info", text)
    assert first["timestamp"].endswith("Z")
    assert second["exception"] == f"ValueError: {text}"


async def test_half_a_surrogate_pair_in_an_error_is_spelled_out(capfd):
    with closing(Log("info", "json", Metrics())) as log:
        log.error("store-down", cause="\udcff", exc_info=ValueError("\ud800"))
    (record,) = written(capfd)
    assert (record["cause"], record["exception"]) == (r"\udcff", r"ValueError: \ud800")


async def test_a_traceback_cannot_send_escape_sequences_to_a_terminal(capfd):
    with closing(Log("info", "console", Metrics())) as log:
        log.error("game-error", exc_info=ValueError("\x1b[2J"))
    assert r"ValueError: \x1b[2J" in capfd.readouterr().err


async def test_failures_from_any_number_of_connections_are_cut_short_and_counted(capfd):
    counts = Metrics()
    with closing(Log("info", "json", counts)) as log:
        for number in range(2_000):
            log.info("command", outcome="SESSION_NOT_FOUND", session_id="x" * 8_000, connection=number)
            log.info("command", outcome="ok")
        log.error("store-down")
    records = written(capfd)
    refused = [each for each in records if each.get("outcome") == "SESSION_NOT_FOUND"]
    assert 100 <= len(refused) < 1_000
    assert len(refused[0]["session_id"]) < 100
    assert sum(each.get("outcome") == "ok" for each in records) == 2_000
    assert [each["event"] for each in records[-2:]] == ["store-down", "log-lines-dropped"]
    assert records[-1]["lines"] == counts.dropped_log_lines == 2_000 - len(refused)


def test_when_nobody_reads_the_log_games_go_on_and_sigterm_ends_the_broker():
    broker = BrokerProcess("--rate-limit", 0)
    small_buffer = "import broker.runtime.background_writer as w; w.MOST_WAITING_CHARACTERS = 9_000"
    command = [
        broker.command[0],
        "-c",
        f"{small_buffer}; import broker.__main__ as m; m.main()",
        *broker.command[3:],
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            player = Player(process.stdout.readline().split()[-1])
            player.create()

            def lines_are_dropped():
                assert not any("errorType" in player.resume(player.token) for _ in range(200))
                return metrics(broker)["turtleship_dropped_log_lines_total",] > 0

            until(lines_are_dropped)
            process.send_signal(signal.SIGTERM)
            assert process.wait(30) == 0
        finally:
            process.kill()
