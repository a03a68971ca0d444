"""The queues that each release stored take all that has been added since."""

from tests.broker.destinations.queues.clients import QueueClient
from tests.game.store.kept.stores import broker_at
from tests.game.store.test_kept_stores import record_of, samples


@samples()
def test_old_messages_are_browsed_counted_and_expired_beside_new_kinds(folder, kind, tmp_path):
    written_at = record_of(folder, kind)["writtenAt"]
    old = [] if folder.name == "v1" else [("held", "1"), ("waiting", None), ("만료", None)]
    with kind.opened(folder, tmp_path) as address:
        with broker_at(address, written_at) as broker:
            client = QueueClient(broker, "/queue/kept").send("delayed", **{"x-delay": 61_000})
            *shown, end = client.subscribe(browser="true").take(len(old) + 1)
            assert [(each.body.decode(), each.headers.get("x-delivery-count")) for each in shown] == old
            assert end.headers["browser"] == "end"
            QueueClient(broker, "/topic/a").subscribe(durable="true").unsubscribe().send("missed")
        with broker_at(address, written_at + 61_000) as broker:
            left = [each.body.decode() for each in QueueClient(broker, "/queue/kept").subscribe().due()]
            assert left == [body for body, _ in old[:2]] + ["delayed"]
            assert QueueClient(broker, "/topic/a").subscribe(durable="true").rest() == ["missed"]
