"""Requests and replies through temporary queues."""

import pytest

from tests.broker.destinations.queues.clients import REMOTE, QueueClient, listed
from tests.support.waiting import until

TEMP = "/temp-queue/x"
ASK = {"reply-to": TEMP}


def answer(worker, body):
    address = worker.take()[0].headers["reply-to"]
    worker.send(body, destination=address)
    return address


@pytest.mark.parametrize("kind", ["queue", "topic"])
def test_the_header_alone_subscribes_and_each_connection_has_its_own(client, queue, kind):
    service = queue.replace("queue", kind)
    worker, ann, bob = client(service).subscribe("auto"), client(service), client(service)
    addresses = [each.send("?", **ASK) and answer(worker, name) for each, name in ((ann, "a"), (bob, "b"))]
    (reply,) = ann.due()
    assert (reply.body, reply.headers["subscription"], bob.rest()) == (b"a", TEMP, ["b"])
    assert len(set(addresses)) == 2 and "temp" not in addresses[0]


@pytest.mark.parametrize("subscribes_first", [True, False])
def test_the_clients_own_subscription_gets_each_reply_once_and_may_refuse_it(client, subscribes_first):
    worker, asker = client().subscribe("auto"), client()
    steps = [lambda: asker.subscribe(destination=TEMP), lambda: asker.send("?", "?", **ASK)]
    for step in steps if subscribes_first else reversed(steps):
        step()
    answer(worker, "a"), answer(worker, "b")
    first, second = asker.due()
    assert {first.headers["subscription"], second.headers["subscription"]} == {"s"}
    assert asker.ack(first).unsubscribe().subscribe(destination=TEMP).rest() == ["b!"]


def test_the_queue_ends_with_its_connection_and_a_late_reply_is_dropped_quietly(client, broker):
    worker, asker = client().subscribe("auto"), client().subscribe(destination=TEMP)
    asker.send("?", **ASK)
    address = answer(worker, "unacknowledged")
    assert listed(broker, address)
    asker.wire.cut()
    until(lambda: not listed(broker, address))
    worker.send("late", destination=address)
    assert not listed(broker, address)


@pytest.mark.parametrize(
    ("command", "destination"),
    [("SUBSCRIBE", "{}"), ("SUBSCRIBE", "/queue/{}"), ("SEND", TEMP), ("SUBSCRIBE", "/temp-queue/")],
)
def test_no_one_else_can_read_the_replies(client, command, destination):
    client().send("?", **ASK)
    address = client().subscribe("auto").take()[0].headers["reply-to"]
    error = client().refused(command, destination=destination.format(address))
    assert error.headers["message"] == "bad-destination"


def test_a_connection_has_only_so_many_but_unused_ones_make_room(broker_on, running):
    asker = QueueClient(running(broker_on("memory", max_subscriptions=2)), "/queue/a")
    for number in range(5):
        asker.subscribe(destination=f"{TEMP}{number}").send(
            "?", **{"reply-to": f"{TEMP}{number}"}
        ).unsubscribe()
    asker.send("?", **{"reply-to": f"{TEMP}a"}).send("?", **{"reply-to": f"{TEMP}b"})
    assert asker.refused("SEND", **ASK).headers["message"] == "too-many-subscriptions"


def test_neither_side_needs_a_grant_for_the_reply(broker_on, running):
    grants = {"allow_send": ["/queue/a"], "allow_subscribe": ["/queue/a"]}
    broker = running(broker_on("memory", **grants))
    worker, asker = (QueueClient(broker, "/queue/a", **REMOTE) for _ in range(2))
    asker.subscribe("auto", destination=TEMP).send("?", **ASK)
    answer(worker.subscribe("auto"), "a")
    assert asker.bodies(1) == ["a"]
    assert asker.refused("SEND", destination="/queue/b").headers["message"] == "not-allowed"


def test_a_connection_that_can_only_reply_has_few(broker_on, running):
    stranger = QueueClient(running(broker_on("memory")), "/reply-queue/nobody", **REMOTE)
    for number in range(4):
        stranger.send("?", **{"reply-to": f"{TEMP}{number}"})
    assert stranger.refused("SEND", **ASK).headers["message"] == "too-many-subscriptions"


def test_a_program_has_no_temporary_queue(broker, queue):
    with pytest.raises(RuntimeError, match="reply-to"):
        broker.publish(queue, "?", ASK)
