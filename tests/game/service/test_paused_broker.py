"""A broker that was paused past its lease does nothing more for its old connections."""

import json
import os
import signal

from redis import Redis

from tests.support.players import Player, coin_table
from tests.support.processes import BrokerProcess, EngineProcess
from tests.support.waiting import until


def test_it_does_not_take_back_a_seat_that_was_resumed_elsewhere(tmp_path):
    with (
        EngineProcess(tmp_path) as engine,
        BrokerProcess("--store", engine.url) as paused,
        Redis.from_url(engine.url, protocol=2) as keys,
    ):
        [lease] = keys.zrange("turtleship:leases", 0, -1)
        ann, bob = coin_table(paused.url, "ann", "bob")
        with BrokerProcess("--store", engine.url) as other:
            stale = Player(paused.url)
            os.kill(paused.pid, signal.SIGSTOP)
            stale.wire.send(
                "SEND", {"destination": "/app/resume-session"}, json.dumps({"resumeToken": bob.token})
            )
            keys.zadd("turtleship:leases", {lease: 1})  # as five seconds would
            until(lambda: keys.zscore("turtleship:outages", lease))
            moved = Player(other.url, "bob")
            version = moved.resume(bob.token)["version"]
            os.kill(paused.pid, signal.SIGCONT)
            for player in (stale, ann, bob):
                while frame := player.wire.frame():
                    assert b"resumeToken" not in frame.body
                assert player.wire.close_code == 1012
            back = Player(paused.url)
            until(lambda: "version" in back.resume(ann.token))
            assert back.do("skip-turn")["version"] == version + 2  # the turn waited for her
            assert not [each for each in moved.command("skip-turn") if "errorType" in each]
