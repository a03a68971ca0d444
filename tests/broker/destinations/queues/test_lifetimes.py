"""Queues that end: `auto-delete` and `x-expires`."""

import pytest

from tests.broker.destinations.queues.clients import ADMIN_TOKEN, REMOTE, QueueClient, listed

AUTO_DELETE, EXPIRES = {"auto-delete": "true"}, {"x-expires": 600_000}


@pytest.mark.parametrize("declarer", ["SEND", "SUBSCRIBE"])
def test_auto_delete_ends_a_queue_with_its_last_consumer(client, broker, declarer):
    first = client().send("a", **AUTO_DELETE if declarer == "SEND" else {})
    broker.advance(10_000)
    assert first.subscribe(**AUTO_DELETE if declarer == "SUBSCRIBE" else {}).bodies(1) == ["a"]
    second = client().subscribe()
    first.unsubscribe()
    assert second.bodies(1) == ["a!"]
    assert second.unsubscribe().send("b").subscribe().rest() == ["b"]
    assert second.unsubscribe().subscribe().rest() == ["b!"]  # the new queue is an ordinary one


def test_x_expires_counts_from_the_last_consumer(client, broker):
    consumer = client().send("a").subscribe(**EXPIRES)
    consumer.take()
    broker.advance(1_000)
    consumer.unsubscribe()
    broker.advance(500)
    assert consumer.subscribe().rest() == ["a!"]
    consumer.unsubscribe()
    broker.advance(600)
    assert consumer.subscribe().rest() == []


@pytest.mark.parametrize(("kind", "headers"), [("queue", {}), ("topic", {"durable": "true"})])
def test_what_is_sent_to_an_abandoned_queue_ends_with_it(client, broker, queue, kind, headers):
    name = queue.replace("queue", kind) + "-user7"
    client(name).subscribe(**headers, **EXPIRES).unsubscribe().send("late")
    assert listed(broker, name)
    broker.advance(600)
    assert not listed(broker, name)


def test_a_sender_that_may_not_consume_cannot_give_a_lifetime(broker_on, running):
    sender = QueueClient(running(broker_on("memory", allow_send=["/queue/a"])), "/queue/a", **REMOTE)
    assert sender.send("a").refused("SEND", **EXPIRES).headers["message"] == "not-allowed"


def test_a_message_does_not_carry_its_queues_lifetime_on(client):
    assert "x-expires" not in client().send("a", **EXPIRES).subscribe().take()[0].headers


def test_a_reset_ends_delays_lifetimes_and_durable_subscriptions(broker_on, running):
    broker = running(broker_on("memory", test_controls=True, admin_token=ADMIN_TOKEN))
    client = QueueClient(broker, "/topic/a").subscribe(durable="true").unsubscribe().send("a")
    client.send("b", destination="/queue/a", **{"x-delay": 600_000}, **EXPIRES)
    client.send("", destination="/app/test/reset").send("c").send("d", destination="/queue/a")
    client.send('{"seconds": 700}', destination="/app/test/advance")
    assert [(row["name"], row["messages"]) for row in listed(broker, "/a")] == [("/queue/a", 1)]


def test_the_dead_letters_take_no_lifetime(client):
    assert client("/queue/DLQ").refused("SUBSCRIBE", **AUTO_DELETE).headers["message"] == "unsupported-header"
