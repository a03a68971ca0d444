"""Messages that are held back: by their senders, or between retries."""

import time

import pytest

from tests.broker.destinations.queues.clients import QueueClient
from tests.support.clocks import StillClock


@pytest.mark.parametrize(
    "header", ["AMQ_SCHEDULED_DELAY", "x-delay", "AMQ_SCHEDULED_TIME", "_AMQ_SCHED_DELIVERY"]
)
def test_a_delay_follows_the_clock_and_blocks_nothing(client, broker, header):
    start = 0 if "delay" in header.lower() else int(time.time() * 1000)
    consumer = client().subscribe().send("later", **{header: start + 600_000}).send("now", **{header: 0})
    broker.advance(500)
    assert consumer.rest() == ["now"]
    broker.advance(100)
    (message,) = consumer.wire.drain()
    assert message.body == b"later" and header not in message.headers


def test_a_delay_ends_by_itself(client):
    assert client().subscribe().send("a", **{"x-delay": 60}).bodies(1) == ["a"]


def test_expiration_starts_after_the_delay_and_expires_does_not(client, broker):
    delay, soon = {"x-delay": 600_000}, int(time.time() * 1000) + 300_000
    consumer = client().send("kept", expiration=300_000, **delay).send("lost", expires=soon, **delay)
    broker.advance(700)
    assert consumer.subscribe().rest() == ["kept"]


@pytest.mark.parametrize("how", ["nack", "leave"])
def test_retries_slow_down_while_the_messages_behind_go_on(broker_on, clocks, running, how):
    clocks[0] = StillClock()
    broker = running(broker_on("memory"))
    consumer = QueueClient(broker, "/queue/a").send("job").subscribe()
    (job,) = consumer.take()
    for count, wait in enumerate([0, 0, 0.5, 1, 2, 4, 8, 16, 32, *[60] * 10], 1):
        consumer.nack(job) if how == "nack" else consumer.unsubscribe().subscribe()
        if wait:
            broker.advance(wait - 0.001)
            (behind,) = consumer.send("behind").due()
            consumer.ack(behind)
            broker.advance(0.001)
        (job,) = consumer.due()
        assert (job.body, job.headers["x-delivery-count"]) == (b"job", str(count))
    assert consumer.nack(job).rest() == []
    assert QueueClient(broker, "/queue/DLQ").subscribe().rest() == ["job"]


def test_a_prefetched_message_counts_its_deliveries_but_not_as_failures(client):
    consumer = client().send("first", "second").subscribe()
    for _ in range(2):
        consumer.due()
        consumer.unsubscribe().subscribe()
    first, second = consumer.due()
    assert second.headers["x-delivery-count"] == "2"
    (again,) = consumer.ack(first).nack(second).due()  # a third failure would make it a dead letter
    assert again.headers["x-delivery-count"] == "3"
