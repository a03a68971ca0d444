"""A broker that wakes from a pause does nothing that has become out of date."""

import json
import os
import signal

from redis import Redis

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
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


def test_it_does_not_show_a_new_subscriber_the_steps_that_it_is_catching_up_on(tmp_path):
    with (
        EngineProcess(tmp_path) as engine,
        BrokerProcess("--store", engine.url) as paused,
        ThreadedBroker(Settings(port=0, store=engine.url, log_level="error")) as other,
    ):
        players = coin_table(other.url, "ann", "bob")
        session_id = players[0].session_id
        follower, newcomer = Player(paused.url).watch(session_id), Player(paused.url)
        os.kill(paused.pid, signal.SIGSTOP)
        versions = [player.do("skip-turn")["version"] for player in players * 2]
        newcomer.wire.send("SUBSCRIBE", {"id": "state", "destination": f"/topic/session/{session_id}"})
        os.kill(paused.pid, signal.SIGCONT)
        assert [follower.next_step()[1]["version"] for _ in versions] == versions
        assert newcomer.news() == []
        players[0].do("skip-turn")
        assert newcomer.next_step()[1]["version"] == versions[-1] + 1
