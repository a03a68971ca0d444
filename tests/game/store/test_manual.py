"""The commands in docs/durability.md do what the page says."""

import re

from game.core.model import session as document
from game.store.backup import archive
from game.store.contract import FORMAT
from tests.broker.destinations.queues.clients import QueueClient
from tests.game.store.probes import ask, load, save
from tests.support.manual import page, snippets
from tests.support.players import Player
from tests.support.processes import BrokerProcess, EngineProcess

PAGE = page("durability.md")


def snippet(containing):
    (code,) = (code for _, code in snippets(PAGE) if containing in code)
    return code


def test_the_account_given_can_do_all_that_a_broker_and_a_backup_do(engine, broker_on, tmp_path):
    ask(engine, *re.search(r"`(ACL SETUSER .*?)`", PAGE)[1].split())
    address = f"redis://turtleship:PASSWORD@127.0.0.1:{engine.port}/1"
    with broker_on(address) as broker:
        ann = Player(broker.url)
        ann.create()
        ann.wire.subscribe("/topic/news.*")
        ann.wire.send("SEND", {"destination": "/topic/news.today"}, "hello")
        assert ann.wire.frame().body == b"hello"
        worker = QueueClient(broker, "/queue/a").send("job", "kept").subscribe(prefetch=1)
        assert worker.nack(*worker.take()).ack(*worker.take()).bodies(1) == ["kept"]
        save(address, tmp_path / "backup")
    load(address, tmp_path / "backup", replace=True)
    denied = {entry["object"] for entry in ask(engine, "ACL LOG")}
    assert {each for each in denied if not each.endswith("*")} <= {
        "config",
        "config|get",
    }  # it widens a pattern


def test_brokers_share_games_with_the_engine_settings_and_the_variable_given(tmp_path, running):
    settings = [word for line in snippet("appendfsync").splitlines() for word in f"--{line}".split()]
    engine = running(EngineProcess(tmp_path, *settings))
    name, _, address = snippet("export").split()[1].replace("6379", str(engine.port)).partition("=")
    first, second = (BrokerProcess(env={name: address}) for _ in range(2))
    for broker in (first, second):
        del broker.command[-2:]  # its --store flag, which would outrank the variable
        running(broker)
    assert Player(second.url, "bob").join(Player(first.url).create()["entryCode"])["version"] == 2


def test_the_formats_listed_are_todays():
    rows = PAGE.partition("## How to upgrade")[2].split("\n\n")[2].splitlines()[2:]
    assert [int(row.split("|")[-2]) for row in rows] == [FORMAT, FORMAT, document.FORMAT, archive.FORMAT]
