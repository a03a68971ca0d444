"""Sending, consuming and acknowledging, on every store."""

import time

import pytest

from tests.broker.destinations.queues.clients import listed
from tests.support.players import pack


def test_a_message_waits_for_a_consumer_with_its_headers_and_bytes(client, queue):
    body = bytes(range(256))
    own = {"content-type": "image/png", "reply-to": "/queue/back", "이름": "a\\cb"}
    forged = {"message-id": "mine", "redelivered": "true", "subscription": "mine"}
    client().send(body, **own, **forged, **{"content-length": 256})
    (message,) = client().subscribe("auto").take()
    assert message.body == body
    assert message.headers.pop("message-id") != "mine"
    assert message.headers == own | {"destination": queue, "subscription": "s", "content-length": "256"}


def test_consumers_take_turns_and_auto_needs_no_acknowledgement(client):
    consumers = [client().subscribe("auto") for _ in range(3)]
    client().send(*"abcd").send("e").send("f")
    assert [each.bodies(2) for each in consumers] == [["a", "d"], ["b", "e"], ["c", "f"]]
    for each in consumers:
        each.unsubscribe()
    assert client().subscribe().rest() == []


@pytest.mark.parametrize("version", ["1.0", "1.1", "1.2"])
@pytest.mark.parametrize(("mode", "left"), [("client", ["c!"]), ("client-individual", ["a!", "c!"])])
def test_what_is_not_acknowledged_is_delivered_again(client, version, mode, left):
    consumer = client(version=version).send(*"abc").subscribe(mode)
    consumer.ack(consumer.take(3)[1]).unsubscribe()
    assert client().subscribe().rest() == left


@pytest.mark.parametrize(("mode", "again"), [("client", ["a!", "b!"]), ("client-individual", ["b!"])])
def test_a_nack_puts_messages_back_unless_it_discards_them(client, mode, again):
    consumer = client().send(*"abc").subscribe(mode)
    _, second, third = consumer.take(3)
    assert consumer.nack(second).rest() == again
    consumer.nack(third, requeue="false").unsubscribe()
    assert consumer.subscribe().rest() == ["a!", "b!"]


def test_a_dropped_consumers_messages_keep_their_ids_and_their_place(client):
    first = client().send(*"abc").subscribe(prefetch=2)
    held = first.take(2)
    second = client().subscribe(prefetch=1)
    (third,) = second.take()
    first.wire.cut()
    again = client().subscribe().take(2)
    assert [each.headers["message-id"] for each in again] == [each.headers["message-id"] for each in held]
    assert ({each.headers["redelivered"] for each in again}, third.body) == ({"true"}, b"c")


@pytest.mark.parametrize("header", ["prefetch-count", "activemq.prefetchSize"])
def test_prefetch_bounds_what_is_outstanding(client, header):
    slow = client().send(*"abcde").subscribe(**{header: 2})
    first, _ = slow.take(2)
    assert (slow.rest(), slow.ack(first).rest(), slow.ack(first).rest()) == ([], ["c"], [])
    assert client().subscribe().rest() == ["d", "e"]


def test_only_its_consumer_can_acknowledge_a_message(client):
    consumer = client().send("a").subscribe()
    client().subscribe(prefetch=1).ack(consumer.take()[0]).unsubscribe()
    assert consumer.unsubscribe().subscribe().rest() == ["a!"]


@pytest.mark.parametrize(("end", "left"), [("COMMIT", ["b!", "c"]), ("ABORT", ["a!", "b!"])])
def test_a_transaction_holds_back_sends_acks_and_nacks(client, end, left):
    consumer, inside = client().send(*"ab").subscribe(prefetch=2), {"transaction": "t"}
    first, second = consumer.take(2)
    consumer.ask("BEGIN", inside).ack(first, **inside).nack(second, **inside).send("c", **inside)
    assert consumer.rest() == []
    consumer.ask(end, inside)
    assert (consumer.rest() if end == "COMMIT" else consumer.unsubscribe().subscribe().rest()) == left


def test_an_expired_message_is_not_delivered(client, broker):
    def in_ms(delay):
        return int(time.time() * 1000) + delay

    sender = client().send("short", expiration=60_000).send("long", expiration=600_000)
    sender.send("soon", expires=in_ms(60_000)).send("later", expires=in_ms(600_000))
    sender.send("past", expires=1).send("never", expires=0).send("huge", expiration="9" * 5_000)
    sender.send("both", expiration=600_000, expires=in_ms(60_000)).send("now or never", expiration=0)
    broker.advance(120)
    consumer = client().subscribe()
    assert consumer.rest() == ["long", "later", "never", "huge"]
    assert consumer.send("now", expiration=0).rest() == ["now"]


@pytest.mark.parametrize("size", [1, 2_000])
def test_a_batch_that_expires_at_once_all_reaches_a_consumer_with_room(client, broker, size):
    listed(broker, "")  # which waits until what earlier tests left has expired
    consumer, sender, inside = client().subscribe(), client(), {"transaction": "t"}
    bodies = [str(number).zfill(size) for number in range(1_000 if size == 1 else 600)]
    sender.ask("BEGIN", inside).send(*bodies, expiration=0, **inside).ask("COMMIT", inside)
    assert consumer.bodies(len(bodies)) == bodies


@pytest.mark.parametrize("how", ["nack", "leave"])
def test_a_message_that_keeps_failing_goes_to_the_dead_letters_alone(client, broker, queue, how):
    consumer = client().send("poison", "innocent", kind="x", expires=10**13).subscribe()
    for _ in range(3):
        poison, *_ = consumer.due()
        consumer.nack(poison) if how == "nack" else consumer.unsubscribe().subscribe()
    consumer.due()
    assert consumer.unsubscribe().subscribe().rest() == ["innocent!"]
    reader = client("/queue/DLQ").subscribe()
    for _ in range(5):  # it goes no further
        reader.nack(reader.take()[0])
        broker.advance(60)
    (dead,) = reader.take()
    assert "expires" not in dead.headers and dead.headers["original-expires"] == str(10**13)
    assert (dead.body, dead.headers["kind"], dead.headers["original-destination"]) == (b"poison", "x", queue)
    reader.ack(dead)


@pytest.mark.parametrize(
    ("command", "headers", "code"),
    [
        ("SEND", {"expiration": "soon"}, "bad-header"),
        ("SEND", {"expires": "-1"}, "bad-header"),
        ("SEND", {"destination": "/queue/"}, "bad-destination"),
        ("SEND", {"destination": "/queue/" + "x" * 256}, "bad-destination"),
        ("SUBSCRIBE", {"prefetch-count": "²"}, "bad-header"),
        ("SUBSCRIBE", {"selector": "kind = 1"}, "unsupported-header"),
    ],
)
def test_a_bad_frame_gets_an_error_after_the_receipts_before_it(client, queue, command, headers, code):
    wire = client().wire
    good = {"destination": queue, "id": "s", "receipt": "r"}
    wire.write(pack("SEND", good, "kept") + pack(command, good | headers))
    assert (wire.frame().command, wire.fault().headers["message"]) == ("RECEIPT", code)
    assert client().subscribe().rest() == ["kept"]
