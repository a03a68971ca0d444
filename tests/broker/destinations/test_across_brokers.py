"""Wildcards and user messages between the brokers of one engine."""

import pytest

from broker import Settings
from broker.embedding.threaded import ThreadedBroker
from tests.support.players import Wire
from tests.support.processes import EngineProcess


@pytest.fixture
def pair(tmp_path):
    with EngineProcess(tmp_path) as engine:
        settings = Settings(port=0, store=engine.url, log_level="warning")
        with ThreadedBroker(settings) as first, ThreadedBroker(settings) as second:
            yield first, second


def test_patterns_names_and_users_each_get_one_copy_on_another_broker(pair):
    with Wire(pair[0].url) as ann, Wire(pair[1].url) as sender:
        ann.connect({"login": "ann"}), sender.connect()
        for name in ("/topic/a.b", "/topic/a.*", "/topic/**", "/user/queue/x"):
            ann.subscribe(name)
        ann.ask("UNSUBSCRIBE", {"id": "/topic/**"})
        for name in ("/topic/a.b", "/topic/b", "/user/bo/queue/x", "/topic/a.c"):
            sender.ask("SEND", {"destination": name})
        pair[1].publish("/user/ann/queue/x", "last")
        heard = [ann.frame().headers for _ in range(4)]
    assert [(each["subscription"], each["destination"]) for each in heard] == [
        ("/topic/a.b", "/topic/a.b"),
        ("/topic/a.*", "/topic/a.b"),
        ("/topic/a.*", "/topic/a.c"),
        ("/user/queue/x", "/user/queue/x"),
    ]
