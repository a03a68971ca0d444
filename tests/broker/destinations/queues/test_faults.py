"""Queues across kills, restarts, outages and several brokers."""

import asyncio
import json
import resource
import subprocess
import sys
import threading

import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from game.store import store_at
from game.store.errors import StoreError
from game.store.valkey.store import ValkeyStore
from tests.broker.destinations.queues.clients import ADMIN_TOKEN, QueueClient, ask_admin
from tests.game.store.probes import ask, health
from tests.support.processes import BrokerProcess
from tests.support.waiting import until

QUEUE = "/queue/a"


def end_leases(engine):
    """As five seconds would, for a killed broker."""
    for broker_id in ask(engine, "ZRANGE", "turtleship:leases", 0, -1):
        ask(engine, "ZADD", "turtleship:leases", 1, broker_id)


def test_a_kill_loses_no_confirmed_message_and_repeats_no_confirmed_ack(request, address, broker_on, running):
    with BrokerProcess("--store", address) as doomed:
        consumer = QueueClient(doomed, QUEUE).send(*"abcd").subscribe(prefetch=2)
        consumer.ack(consumer.take(2)[1]).take()
    if address.startswith("redis"):
        end_leases(request.getfixturevalue("engine"))
    assert QueueClient(running(broker_on(address)), QUEUE).subscribe().rest() == ["a!", "c!", "d"]


def test_a_stop_gives_back_what_is_unacknowledged_and_no_more(address, broker_on, running):
    with broker_on(address) as old:
        holder = QueueClient(old, QUEUE).send(*"abcd").subscribe(prefetch=1)
        assert holder.bodies(1) == ["a"]
        assert QueueClient(old, QUEUE).subscribe("auto").bodies(3) == ["b", "c", "d"]
    assert QueueClient(running(broker_on(address)), QUEUE).subscribe().rest() == ["a!"]


def test_brokers_on_an_engine_take_turns_at_a_queue(engine, broker_on, running):
    brokers = [running(broker_on(engine.url)) for _ in range(3)]
    consumers = [QueueClient(broker, QUEUE) for broker in brokers[:2]]
    assert [each.subscribe(prefetch=10).rest() for each in consumers] == [[], []]  # in line, in this order
    for number in range(6):
        QueueClient(brokers[number // 2], QUEUE).send(str(number))
        assert consumers[number % 2].bodies(1) == [str(number)]
    consumers[0].unsubscribe()
    assert consumers[1].bodies(3) == ["0!", "2!", "4!"]


def test_a_backlog_is_shared_out_with_each_message_going_to_one(engine, broker_on, running):
    consumers = [QueueClient(running(broker_on(engine.url)), QUEUE).subscribe(prefetch=50) for _ in range(2)]
    consumers[0].send(*map(str, range(100)))
    first, second = ([int(body) for body in each.bodies(50)] for each in consumers)
    assert (first, second, sorted(first + second)) == (sorted(first), sorted(second), list(range(100)))


def test_a_waiting_consumer_gets_what_a_killed_broker_held(engine, broker_on, running):
    with BrokerProcess("--store", engine.url) as doomed:
        (doomed_id,) = ask(engine, "ZRANGE", "turtleship:leases", 0, -1)
        holder = QueueClient(doomed, QUEUE).send("a").subscribe()
        holder.take()
        consumer = QueueClient(running(broker_on(engine.url)), QUEUE).subscribe()
        assert consumer.rest() == []
    ask(engine, "ZADD", "turtleship:leases", 1, doomed_id)
    assert consumer.bodies(1) == ["a!"]


def test_an_outage_refuses_a_send_and_a_consumer_carries_on_after_it(engine, broker_on, running):
    broker = running(broker_on(engine.url))
    consumer = QueueClient(broker, QUEUE).send("a").subscribe()
    (held,) = consumer.take()
    engine.kill()
    wire = QueueClient(broker, QUEUE).wire
    wire.send("SEND", {"destination": QUEUE, "receipt": "lost"}, "b")
    assert wire.fault().headers["message"] == "store-unavailable"
    engine.start()
    until(lambda: health(broker) == 200)
    QueueClient(broker, QUEUE).send("c")
    assert consumer.ack(held).bodies(1) == ["c"]
    assert consumer.unsubscribe().subscribe().rest() == ["c!"]


def test_a_kill_loses_no_delay_and_no_durable_subscription(address, broker_on, running):
    with BrokerProcess("--store", address) as doomed:
        QueueClient(doomed, QUEUE).send("later", **{"x-delay": 600_000})
        QueueClient(doomed, "/topic/a").subscribe(durable="true").unsubscribe().send("a")
    broker = running(broker_on(address))
    consumer = QueueClient(broker, QUEUE).subscribe()
    assert QueueClient(broker, "/topic/a").send("b").subscribe(durable="true").bodies(2) == ["a", "b"]
    assert consumer.rest() == []
    broker.advance(600)
    assert consumer.rest() == ["later"]


def test_every_feature_works_across_brokers(engine, broker_on, running):
    here, there = (running(broker_on(engine.url)) for _ in range(2))
    sender, worker = QueueClient(here, QUEUE), QueueClient(there, QUEUE).subscribe("auto")
    assert worker.rest() == []
    sender.send("?", **{"x-delay": 50, "reply-to": "/temp-queue/x"})
    worker.send("reply", destination=worker.take()[0].headers["reply-to"])
    assert sender.bodies(1) == ["reply"]

    sender.send("early", destination="/topic/a.b")  # so that its broker has read the subscriptions
    reader = QueueClient(there, "/topic/a.*").subscribe(durable="true").unsubscribe()
    sender.send("missed", destination="/topic/a.b")
    assert reader.subscribe(durable="true").bodies(1) == ["missed"]

    first, last = (
        QueueClient(each, "/queue/b").subscribe(**{"auto-delete": "true"}) for each in (here, there)
    )
    first.unsubscribe().send("kept")
    assert last.bodies(1) == ["kept"]
    last.unsubscribe().due()
    assert first.subscribe().rest() == []


def test_a_running_broker_feeds_the_subscriptions_that_a_restore_brings(
    engine, path, tmp_path, broker_on, running, monkeypatch
):
    def run(*command):
        subprocess.run([sys.executable, "-m", "broker", *command], check=True, capture_output=True)

    with broker_on(f"sqlite:{path}") as old:
        QueueClient(old, "/topic/a").subscribe(durable="true")
    broker = running(broker_on(engine.url))
    before = QueueClient(broker, "/topic/a").send("so that it has read the subscriptions")
    idle = QueueClient(broker, QUEUE)
    run("backup", tmp_path / "backup", "--store", f"sqlite:{path}")
    with monkeypatch.context() as between_pulses:
        between_pulses.setattr(ValkeyStore, "pulse", lambda *_: asyncio.sleep(0))
        run("restore", tmp_path / "backup", "--store", engine.url, "--replace")
        before.wire.send("SEND", {"destination": "/topic/a", "receipt": "r"}, "it has no lease to store this")
        assert before.wire.frame().headers.get("message") == "store-unavailable"
    assert idle.wire.frame() is None
    until(lambda: health(broker) == 200)
    assert QueueClient(broker, "/topic/a").send("a").subscribe(durable="true").rest() == ["a"]


def test_a_subscriber_that_may_have_missed_messages_is_closed(engine, broker_on, running):
    broker = running(broker_on(engine.url))
    plain = [QueueClient(broker, each).subscribe() for each in ("/topic/a", "/topic/*", "/user/queue/a")]
    durable = QueueClient(broker, "/topic/a").subscribe(durable="true")
    ask(engine, "CLIENT", "KILL", "TYPE", "pubsub")
    assert [(each.wire.frame(), each.wire.close_code) for each in plain] == [(None, 1012)] * 3
    assert durable.send("a").bodies(1) == ["a"]


def test_a_purge_that_fails_half_way_says_how_far_it_got(running):
    async def failing(each):
        purges.extend(each.purges)
        if each.purges and len(purges) == 2:
            raise StoreError("it is down")
        return await exchange(each)

    store, purges = store_at("memory"), []
    broker = running(
        ThreadedBroker(Settings(port=0, log_level="critical", admin_token=ADMIN_TOKEN), store=store)
    )
    exchange, store.queues.exchange = store.queues.exchange, failing
    consumer = QueueClient(broker, QUEUE).send(*"x" * 520)
    assert "after 500 messages" in json.dumps(ask_admin(broker, "purge", queue=QUEUE))
    assert len(consumer.subscribe().rest()) == 20


def test_rounds_grow_on_a_slow_disk(running):
    async def slow(each):
        result = await exchange(each)
        sizes.append(len(result.taken.get("a", ())))
        await asyncio.sleep(0.25 if sizes[-1] else 0)
        return result

    store, sizes = store_at("memory"), []
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    exchange, store.queues.exchange = store.queues.exchange, slow
    QueueClient(broker, QUEUE).send(*"x" * 1_800).subscribe("auto", prefetch=0).take(1_800)
    assert max(sizes) >= 1_000


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="another process's disk cannot be limited here")
def test_a_full_disk_refuses_senders_while_consumers_free_it(path):
    def answer_to(body):
        with QueueClient(broker, QUEUE).wire as wire:
            wire.send("SEND", {"destination": QUEUE, "receipt": "r"}, body)
            return wire.frame().headers.get("message", "stored")

    with BrokerProcess("--store", f"sqlite:{path}") as broker:
        resource.prlimit(broker.pid, resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))
        worker, stored = QueueClient(broker, QUEUE).subscribe(prefetch=1), 0
        while (answer := answer_to("x" * 200_000)) == "stored":
            stored += 1
        assert answer == "queue-full" and stored > 5
        for _ in range(stored):
            worker.ack(worker.take()[0])
        until(lambda: answer_to("room again") == "stored")
        assert worker.rest() == ["room again"]


def test_a_consumer_that_comes_during_a_round_gets_what_that_round_gave_back(running):
    async def held_up(each):
        if each.returns:
            is_returning.set()
            await asyncio.to_thread(may_go_on.wait)
        return await exchange(each)

    store, is_returning, may_go_on = store_at("memory"), threading.Event(), threading.Event()
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    exchange, store.queues.exchange = store.queues.exchange, held_up
    QueueClient(broker, QUEUE).send("a").subscribe(prefetch=1).take()  # it stays, with no room
    leaving = QueueClient(broker, QUEUE).subscribe().send("b").unsubscribe()
    assert is_returning.wait(15)
    leaving.inbox.clear()
    leaving.subscribe()
    may_go_on.set()
    assert leaving.bodies(1) == ["b!"]
