"""Looking at a queue without taking from it."""

from tests.broker.destinations.queues.clients import QueueClient
from tests.support.players import TcpWire


def test_a_browser_sees_what_waits_and_takes_none(client):
    holder = client().send("held", "a", "b", browser="end").send("later", **{"x-delay": 10**9})
    holder.subscribe(prefetch=1).take()
    browser = client().subscribe(browser="true")
    *shown, end = browser.take(3)
    assert [(each.body, each.headers.get("browser")) for each in shown] == [(b"a", None), (b"b", None)]
    assert (end.headers["browser"], end.headers["subscription"]) == ("end", "s")
    assert browser.ack(shown[0]).send("c").rest() == []
    assert client().subscribe().rest() == ["a", "b", "c"]


def test_an_empty_queue_gives_only_the_end(client):
    assert client().subscribe(browser="true").take()[0].headers["browser"] == "end"


def test_a_large_queue_is_shown_as_fast_as_the_browser_reads(broker_on, running):
    broker = running(broker_on("memory", max_unsent_bytes=500_000, tcp_port=0))
    QueueClient(broker, "/queue/a").send(*(f"{number:03}" * 30_000 for number in range(150)))
    with TcpWire(broker.tcp_port).connect() as slow, TcpWire(broker.tcp_port).connect() as leaving:
        for wire in slow, leaving:
            wire.subscribe("/queue/a", browser="true")
        assert len(leaving.ask("UNSUBSCRIBE", {"id": "/queue/a"})) < 150
        assert [slow.frame().body[:3] for _ in range(151)] == [b"%03d" % each for each in range(150)] + [b""]
        assert leaving.drain() == []
