"""Full queues, slow consumers, and queues that are closed to clients."""

import threading
from itertools import count

import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from game.store import store_at
from game.store.errors import StoreError
from tests.broker.destinations.queues.clients import REMOTE, QueueClient
from tests.support.players import TcpWire, pack, seat_table

OPEN = {"allow_send": ["/**"], "allow_subscribe": ["/**"]}


@pytest.mark.parametrize(
    ("setting", "most"),
    [
        ("max_queue_messages", 2),
        ("max_queued_messages", 2),
        ("max_queue_bytes", 2_500),
        ("max_queued_bytes", 2_500),
    ],
)
def test_a_full_queue_refuses_by_name_and_drops_nothing(broker_on, running, setting, most):
    broker = running(broker_on("memory", **{setting: most}))
    wire = QueueClient(broker, "/queue/a").wire
    bodies = ["1" * 1_000, "2" * 1_000, "3" * 1_000, ""]
    wire.write(
        b"".join(pack("SEND", {"destination": "/queue/a", "receipt": len(b) and b[0]}, b) for b in bodies)
    )
    assert [wire.frame().headers["receipt-id"] for _ in range(2)] == ["1", "2"]
    error = wire.fault()
    assert (error.headers["message"], error.headers["receipt-id"], wire.close_code) == (
        "queue-full",
        "3",
        1008,
    )
    assert b"/queue/a" in error.body and setting.replace("_", "-").encode() in error.body
    consumer = QueueClient(broker, "/queue/a").subscribe("auto")
    assert consumer.rest() == bodies[:2]
    assert consumer.send(bodies[2]).rest() == [bodies[2]]


def test_a_consumer_that_stops_reading_is_given_less_and_not_cut_off(broker_on, running):
    broker = running(broker_on("memory", max_unsent_bytes=500_000, tcp_port=0))
    slow = TcpWire(broker.tcp_port).connect()
    slow.subscribe("/queue/a")
    QueueClient(broker, "/queue/a").send(*(f"{number:03}" * 30_000 for number in range(200)))
    quick = QueueClient(broker, "/queue/a").subscribe(prefetch=1)
    (taken,) = quick.take()
    numbers = [int(slow.frame().body[:3]) for _ in range(199)]
    assert numbers == [each for each in range(200) if each != int(taken.body[:3])]
    slow.close()


def test_acknowledgements_are_free_of_the_rate_limit(broker_on, running):
    broker = running(broker_on("memory", rate_limit=1, rate_burst=20, **OPEN))
    for _ in range(5):
        QueueClient(broker, "/queue/a").send(*"x" * 15)
    consumer = QueueClient(broker, "/queue/a", **REMOTE).subscribe()
    for message in consumer.take(75):
        consumer.ack(message)
    assert consumer.unsubscribe().subscribe().rest() == []


def test_sends_that_arrive_together_share_a_commit(running):
    store, sizes = store_at("memory"), []
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    exchange = store.queues.exchange
    store.queues.exchange = lambda each: sizes.append(sum(map(len, each.sends))) or exchange(each)
    wire = QueueClient(broker, "/queue/a").wire
    wire.write(b"".join(pack("SEND", {"destination": "/queue/a", "receipt": each}) for each in range(100)))
    assert [int(wire.frame().headers["receipt-id"]) for _ in range(100)] == list(range(100))
    assert sum(sizes) == 100 and len(sizes) <= 25


def test_one_queues_backlog_does_not_keep_another_waiting(broker_on, running):
    broker = running(broker_on("memory"))
    client = (
        QueueClient(broker, "/queue/large").send(*["x" * 200_000] * 60).send("small", destination="/queue/b")
    )
    names = "/queue/large", "/queue/b"
    client.wire.write(b"".join(pack("SUBSCRIBE", {"id": name, "destination": name}) for name in names))
    assert [each.body for each in client.take(61)].index(b"small") < 20


def test_a_topics_copies_are_stored_a_few_queues_at_a_time(running, monkeypatch):
    monkeypatch.setattr("broker.destinations.queues.rounds.MOST_SHARES", 1)  # however busy this machine is
    monkeypatch.setattr("broker.destinations.queues.rounds.ROUND_QUEUES", 3)
    store, sizes = store_at("memory"), []
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    exchange = store.queues.exchange
    store.queues.exchange = lambda each: sizes.append(len(each.offers)) or exchange(each)
    client = QueueClient(broker, "/topic/a")
    for number in range(10):
        client.subscribe(id=number, durable="true")
    client.send("a").take(10)
    assert (sum(sizes), max(sizes)) == (10, 3)


def test_no_relay_turns_queues_off(broker_on, running):
    wire = QueueClient(running(broker_on("memory", no_relay=True)), "/queue/a").wire
    wire.send("SEND", {"destination": "/queue/a"})
    assert wire.fault().headers["message"] == "bad-destination"


@pytest.mark.parametrize("command", ["SEND", "SUBSCRIBE"])
@pytest.mark.parametrize("name", ["results", "/queue/results"])
def test_the_results_queue_is_closed_to_other_clients(broker_on, running, name, command):
    wire = QueueClient(running(broker_on("memory", results=name)), "/queue/results").wire
    wire.send(command, {"destination": "/queue/results", "id": "s"})
    assert wire.fault().headers["message"] == "admin-only"


@pytest.mark.parametrize("name", ["/queue/results", "/subscription/a"])
def test_no_grant_is_advised_for_what_only_the_admin_may_read(broker_on, running, name):
    stranger = QueueClient(running(broker_on("memory", results="results")), name, **REMOTE)
    assert stranger.refused("SUBSCRIBE", browser="true").headers["message"] == "admin-only"


@pytest.mark.parametrize("grants", [["/queue/a"], ["/**"]])
@pytest.mark.parametrize("header", ["destination", "reply-to"])
def test_nor_does_any_let_a_client_write_to_the_results(broker_on, running, header, grants):
    broker = running(broker_on("memory", results="results", allow_send=grants))
    error = QueueClient(broker, "/queue/a", **REMOTE).refused(
        "SEND", receipt="r", **{header: "/queue/results"}
    )
    assert error.headers["message"] == "admin-only" and b"--allow" not in error.body


@pytest.mark.parametrize("name", ["/queue/", "DLQ", "/topic/results"])
def test_results_need_a_queue_of_their_own(name):
    with pytest.raises(ValueError, match="--results must name a queue"):
        Settings(results=name)


def test_results_pass_every_limit_and_never_become_dead_letters(address, broker_on, running):
    token = "a-long-enough-admin-token"
    strict = {"no_relay": True, "max_queued_messages": 1, "max_deliveries": 1}
    broker = running(broker_on(address, results="scores", admin_token=token, **strict))
    admin = QueueClient(broker, "/queue/scores", connect_headers={"admin-token": token}).subscribe(prefetch=1)
    hosts = [seat_table(broker.url, name)[0] for name in ("ann", "bob")]
    for host in hosts:
        host.do("delete")
    for host in hosts:
        (again,) = admin.nack(admin.take()[0]).take()
        assert (
            again.headers["message-id"] == f"result-{host.session_id}" == f"result-{again.json['sessionId']}"
        )
        admin.ack(again)


def test_a_fast_producer_is_outside_the_rate_limit_and_earns_nothing_for_topics(broker_on, running):
    broker = running(broker_on("memory", rate_limit=1, rate_burst=10, **OPEN))
    client = QueueClient(broker, "/queue/a", **REMOTE)
    client.send(*"x" * 50).subscribe()
    for message in client.take(50):
        client.wire.send("BEGIN", {"transaction": "t"})
        client.wire.send("SEND", {"destination": "/queue/b", "transaction": "t"})
        client.wire.send("COMMIT", {"transaction": "t"})
        client.wire.send("BEGIN", {"transaction": "t"})
        client.wire.send("ACK", client.naming(message) | {"transaction": "t"})
        client.wire.send("COMMIT", {"transaction": "t"})
    assert client.unsubscribe().subscribe().rest() == []
    client.wire.write(pack("SEND", {"destination": "/topic/a"}) * 30)
    assert client.wire.fault().headers["message"] == "rate-limit-exceeded"


@pytest.mark.parametrize(
    ("last", "error"),
    [
        ({"destination": "/queue/b"}, "queue-full"),
        ({"destination": "/queue/c", "expires": "x"}, "bad-header"),
    ],
)
def test_a_refused_commit_has_no_effect_at_all(address, broker_on, running, last, error):
    broker = running(broker_on(address, max_queue_messages=2, max_queues=3))
    listener = QueueClient(broker, "/topic/t").subscribe("auto")
    worker = QueueClient(broker, "/queue/a").send("job").subscribe()
    held = {"transaction": "t"}
    worker.ask("BEGIN", held).ack(worker.take()[0], **held)
    for destination in ("/topic/t", "/queue/c", "/queue/b", "/queue/b"):
        worker.send("result", destination=destination, **held)
    worker.send("one too many", **last, **held).wire.send("COMMIT", held | {"receipt": "commit"})
    fault = worker.wire.fault()
    assert (fault.headers["message"], fault.headers["receipt-id"]) == (error, "commit")
    assert error != "queue-full" or b"/queue/b" in fault.body
    assert QueueClient(broker, "/queue/a").subscribe().bodies(1) == ["job!"]
    assert listener.rest() == []
    for name in ("/queue/b", "/queue/d", "/queue/c"):  # nothing is stored, and nothing is still counted
        assert QueueClient(broker, name).send("1", "2").subscribe("auto").rest() == ["1", "2"]


def test_a_round_stores_only_so_much_of_what_a_consumer_held(running, monkeypatch):
    monkeypatch.setattr("broker.destinations.queues.rounds.MOST_SHARES", 1)  # however busy this machine is

    async def watched(each):
        if is_down.is_set():
            raise StoreError("it is down")
        sizes.append(len(each.returns + each.removals))
        return await exchange(each)

    store, sizes, is_down = store_at("memory"), [], threading.Event()
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    exchange, store.queues.exchange = store.queues.exchange, watched
    bodies = [f"{number:02}" * 100_000 for number in range(30)]
    client = QueueClient(broker, "/queue/a").send(*bodies).subscribe("client")
    client.take(30)
    is_down.set()
    client.unsubscribe().wire.send("SEND", {"destination": "/queue/a"})
    assert client.wire.fault().headers["message"] == "store-unavailable"  # and is not left waiting
    is_down.clear()
    client = QueueClient(broker, "/queue/a").subscribe("client")
    again = client.take(30)
    assert [each.body.decode() for each in again] == bodies
    client.ack(again[-1])
    assert sum(sizes) >= 60 and max(sizes) < 15


@pytest.mark.parametrize("receipt", [{}, {"receipt": "r"}])
def test_a_job_is_kept_if_the_send_before_its_ack_is_refused(broker_on, running, receipt):
    broker = running(broker_on("memory", max_queue_messages=3))
    worker = QueueClient(broker, "/queue/a").send("full", "full", destination="/queue/b").send(*"123")
    passed_on = pack("SEND", {"destination": "/queue/b"})
    jobs = worker.subscribe().take(3)
    worker.wire.write(b"".join(passed_on + pack("ACK", worker.naming(job) | receipt) for job in jobs))
    assert list(iter(worker.wire.frame, None))[-1].headers["message"] == "queue-full"
    assert QueueClient(broker, "/queue/a").subscribe().bodies(2) == ["2!", "3!"]


def test_no_topic_message_or_reply_follows_a_refused_send(broker_on, running):
    broker = running(broker_on("memory", max_queue_messages=1))
    reader = QueueClient(broker, "/topic/a").subscribe(durable="true")
    reader.send("?", destination="/queue/a", **{"reply-to": "/temp-queue/x"})
    address = QueueClient(broker, "/queue/a").subscribe().take()[0].headers["reply-to"]
    for later in "/topic/a", address:
        wire = QueueClient(broker, "/queue/a").wire
        wire.write(b"".join(pack("SEND", {"destination": each}) for each in ("/queue/a", later)))
        assert wire.fault().headers["message"] == "queue-full"
    assert reader.rest() == []


def test_jobs_that_are_passed_on_still_share_commits(running):
    store, rounds = store_at("memory"), []
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    worker = QueueClient(broker, "/queue/a").send(*"x" * 100).subscribe()
    passed_on, jobs, exchange = (
        pack("SEND", {"destination": "/queue/b"}),
        worker.take(100),
        store.queues.exchange,
    )
    store.queues.exchange = lambda each: rounds.append(each) or exchange(each)
    worker.wire.write(b"".join(passed_on + pack("ACK", worker.naming(job)) for job in jobs))
    worker.unsubscribe()
    assert sum(len(each.removals) for each in rounds) == 100 and len(rounds) <= 25


def test_a_client_that_uses_up_the_queues_leaves_others_a_few(address, broker_on, running):
    def queues_made_by(login, wanted):
        wire = QueueClient(broker, "", connect_headers={"login": login}).wire
        names = [f"/queue/{login}.{next(numbers)}" for _ in range(wanted)]
        wire.write(b"".join(pack("SEND", {"destination": each, "receipt": "r"}) for each in names))
        return next((made for made in range(wanted) if wire.frame().command == "ERROR"), wanted)

    broker, numbers = running(broker_on(address, max_queues=200)), count()
    assert [queues_made_by("greedy", wanted) for wanted in (203, 1)] == [202, 0]
    assert [queues_made_by("ann", wanted) for wanted in (1, 2)] == [1, 1]
    broker.advance(30)
    assert queues_made_by("ann", 1) == 0
