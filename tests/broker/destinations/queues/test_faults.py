"""Queues across kills, restarts, outages and several brokers."""

from tests.broker.destinations.queues.clients import QueueClient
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
    consumers = [QueueClient(broker, QUEUE).subscribe(prefetch=10) for broker in brokers[:2]]
    assert [each.rest() for each in consumers] == [[], []]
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
