"""Durable subscriptions, in each broker's spelling."""

import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from game.store import store_at
from game.store.errors import StoreError
from tests.broker.destinations.queues.clients import ADMIN_TOKEN, REMOTE, QueueClient, ask_admin, listed
from tests.support.players import pack

NAMED = {"activemq.subscriptionName": "n"}
SPELLINGS = [
    NAMED,
    {"durable-subscription-name": "n"},
    {"durable-subscriber-name": "n"},
    {"durable": "true", "auto-delete": "false"},
    {"persistent": "True", "x-queue-name": "n"},
]


@pytest.fixture
def topic(queue):
    return queue.replace("queue", "topic") + ".news"


@pytest.fixture
def member(client, topic):
    return lambda login="ann": client(topic, connect_headers={"client-id": topic, "login": login})


@pytest.mark.parametrize("headers", SPELLINGS, ids=lambda headers: next(iter(headers)))
def test_coming_back_gives_what_was_missed_until_it_is_removed(member, broker, topic, headers):
    sender, reader = member("bob").send("before"), member().subscribe(**headers)
    sender.send("a", colour="red")
    (first,) = reader.take()
    assert (first.headers["destination"], first.headers["colour"]) == (topic, "red")
    reader.unsubscribe()
    sender.send("b", "c")
    assert [row["messages"] for row in listed(broker, topic)] == [3]
    reader = member().subscribe(**headers)
    assert reader.rest() == ["a!", "b", "c"]
    reader.unsubscribe(**headers)
    sender.send("d")
    assert (listed(broker, topic), reader.subscribe(**headers).rest()) == ([], [])


def test_a_queue_name_alone_shares_a_subscription_and_does_not_end_a_durable_one(member):
    member().subscribe(durable="true", **{"x-queue-name": "kept"}).unsubscribe()
    for name, missed in ("kept", ["while away"]), ("new", []):
        reader = member().subscribe(**{"x-queue-name": name}).unsubscribe().send("while away")
        assert reader.subscribe(**{"x-queue-name": name}).rest() == missed


def test_it_belongs_to_its_user(member):
    member().subscribe(**NAMED).unsubscribe().send("for ann")
    assert member("bob").subscribe(**NAMED).unsubscribe(**NAMED).rest() == []
    assert member().subscribe(**NAMED).rest() == ["for ann"]


def test_a_name_has_one_topic_which_may_have_wildcards(member, broker, topic):
    pattern = topic.replace("news", "*")
    reader = member().subscribe(**NAMED).unsubscribe().send("old")
    reader.subscribe(destination=pattern, **NAMED).unsubscribe().send("new").send("x", destination="/topic/x")
    (message,) = reader.subscribe(destination=pattern, **NAMED).due()
    assert (message.body, message.headers["destination"], listed(broker, topic)) == (b"new", topic, [])


def test_two_on_one_connection_are_acknowledged_apart(member):
    other = {"id": "t", "activemq.subscriptionName": "m"}
    reader = member().subscribe(**NAMED).subscribe(**other).send("a")
    copies = {each.headers["subscription"]: each for each in reader.take(2)}
    reader.ack(copies["s"]).unsubscribe().unsubscribe(id="t")
    assert (reader.subscribe(**NAMED).rest(), reader.subscribe(**other).rest()) == ([], ["a!"])


def test_one_in_use_is_not_removed(member, broker, topic):
    reader = member().subscribe(**NAMED)
    assert member().refused("UNSUBSCRIBE", **NAMED).headers["message"] == "subscription-in-use"
    (row,) = listed(broker, topic)
    assert ask_admin(broker, "unsubscribe", queue=row["name"])["errorType"] == "INVALID_REQUEST"
    assert reader.send("a").bodies(1) == ["a"]


def test_the_admin_browses_purges_and_removes_one(member, client, broker, topic):
    sender = member().subscribe(**NAMED).unsubscribe().send("a")
    name = listed(broker, topic)[0]["name"]
    assert client(name).refused("SUBSCRIBE", browser="true").headers["message"] == "admin-only"
    admin = client(name, connect_headers={"admin-token": ADMIN_TOKEN})
    assert admin.subscribe(browser="true").bodies(2) == ["a", ""]
    assert ask_admin(broker, "purge", queue=name) == {"name": name, "purged": 1}
    assert ask_admin(broker, "unsubscribe", queue=name) == {"name": name}
    sender.send("b")
    assert listed(broker, topic) == []


def test_its_dead_letters_name_their_topic(member, client, topic):
    reader = member().subscribe(**NAMED).send("a", expires="any text")
    for _ in range(3):
        reader.nack(reader.take()[0])
    undertaker = client("/queue/DLQ").subscribe()
    (dead,) = undertaker.take()
    undertaker.ack(dead)
    assert (dead.headers["destination"], dead.headers["original-destination"]) == ("/queue/DLQ", topic)


def test_a_name_needs_a_client_id(client, topic):
    assert b"client-id" in client(topic).refused("SUBSCRIBE", **NAMED).body


def test_a_full_one_holds_up_nobody_and_says_how_many_it_dropped(address, broker_on, running):
    broker = running(broker_on(address, max_queue_messages=2, admin_token=ADMIN_TOKEN))
    away = QueueClient(broker, "/topic/a").subscribe(durable="true").unsubscribe()
    assert QueueClient(broker, "/topic/a").subscribe("auto").send(*"abcde").bodies(5) == list("abcde")
    assert listed(broker, "/topic/a")[0]["dropped"] == 3
    kept = away.subscribe(durable="true").due()
    assert [(each.body, each.headers["x-dropped-count"]) for each in kept] == [(b"a", "3"), (b"b", "3")]


@pytest.mark.parametrize("limit", ["max_queues", "max_subscriptions"])
def test_there_are_only_so_many(broker_on, running, limit):
    broker = running(broker_on("memory", allow_subscribe=["/topic/a"], **{limit: 1}))
    reader = QueueClient(broker, "/topic/a", **REMOTE)
    reader.subscribe(durable="true").unsubscribe().subscribe(durable="true").unsubscribe()
    assert limit.replace("_", "-").encode() in reader.refused("SUBSCRIBE", id="t", durable="true").body


def test_a_topics_sends_share_a_commit_and_are_refused_if_it_fails(running):
    async def watched(each):
        sizes.append(len(each.offers))
        if any(b"doomed" in put.payload for put in each.offers):
            raise StoreError("it is down")
        return await exchange(each)

    store, sizes = store_at("memory"), []
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    exchange, store.queues.exchange = store.queues.exchange, watched
    wire = QueueClient(broker, "/topic/a").subscribe(durable="true").unsubscribe().wire
    wire.write(b"".join(pack("SEND", {"destination": "/topic/a", "receipt": each}) for each in range(100)))
    assert [int(wire.frame().headers["receipt-id"]) for _ in range(100)] == list(range(100))
    assert sum(sizes) == 100 and len(sizes) <= 25
    wire.send("SEND", {"destination": "/topic/a", "receipt": "r"}, "doomed")
    assert wire.fault().headers["message"] == "store-unavailable"


def test_a_commit_whose_topic_message_is_not_stored_keeps_its_job(running):
    async def failing(each):
        if each.offers:
            raise StoreError("it is down")
        return await exchange(each)

    store, held = store_at("memory"), {"transaction": "t"}
    broker = running(ThreadedBroker(Settings(port=0, log_level="critical"), store=store))
    exchange, store.queues.exchange = store.queues.exchange, failing
    QueueClient(broker, "/topic/a").subscribe(durable="true").unsubscribe()
    worker = QueueClient(broker, "/queue/a").send("job").subscribe()
    worker.ask("BEGIN", held).ack(worker.take()[0], **held).send("result", destination="/topic/a", **held)
    assert worker.refused("COMMIT", **held).headers["message"] == "store-unavailable"
    assert QueueClient(broker, "/queue/a").subscribe().bodies(1) == ["job!"]


def test_a_stranger_cannot_remove_one_for_a_topic_that_it_may_not_read(broker_on, running):
    broker, device = running(broker_on("memory", allow_subscribe=["/topic/open"])), {"client-id": "c"}
    owner = QueueClient(broker, "/topic/secret", connect_headers=device).subscribe(**NAMED).unsubscribe()
    stranger = QueueClient(broker, "/topic/open", connect_headers=device, **REMOTE)
    owner.send("a")
    assert stranger.subscribe(**NAMED).unsubscribe(**NAMED).wire.drain() == list(stranger.inbox) == []
    assert owner.subscribe(**NAMED).rest() == ["a"]
