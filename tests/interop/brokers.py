"""`python -m tests.interop.brokers [rabbitmq] [activemq]`: the same frames to our broker and to real ones.

Exits with 1 unless the deliveries are equal in every case but those that docs/messaging.md lists.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.bench import installation, servers
from tests.interop.activemq import FrameSocket, activemq, describe_activemq
from tests.support.players import Frame, pack

QUIET_SECONDS = 0.7  # silence for this long means that nothing more is coming


class Client:
    """One connection, to one queue or topic."""

    def __init__(self, socket, queue, version, headers):
        self.socket, self.queue, self.version = socket, queue, version
        self.arrived, self.by_body = [], {}
        socket.send(pack("CONNECT", {"accept-version": version, "host": "/"} | headers))
        assert self._read(30).command == "CONNECTED"

    def _read(self, patience):
        head, _, rest = self.socket.recv(patience, decode=False).partition(b"\n\n")
        command, *lines = head.decode().split("\n")
        headers = dict(line.split(":", 1) for line in reversed(lines))
        return Frame(command, headers, rest[: int(headers.get("content-length", rest.find(b"\0")))])

    def do(self, command, headers, body=b""):
        # RabbitMQ holds back the receipt of a frame in a transaction.
        waits = command in ("BEGIN", "COMMIT", "ABORT") or "transaction" not in headers
        with suppress(ConnectionClosed, ConnectionError):
            self.socket.send(pack(command, headers | ({"receipt": "done"} if waits else {}), body))
            while waits and (frame := self._read(30)).command != "RECEIPT":
                self.arrived.append(frame)
                waits = frame.command != "ERROR"
        return self

    def send(self, *bodies, **headers):
        for body in bodies:
            self.do("SEND", {"destination": self.queue, "persistent": "true"} | headers, body)
        return self

    def subscribe(self, ack="client-individual", prefetch=100, **headers):
        own = {"id": "s", "destination": self.queue, "ack": ack, "prefetch-count": prefetch}
        return self.do("SUBSCRIBE", own | {"activemq.prefetchSize": prefetch} | headers)

    def leave(self):
        self.do("DISCONNECT", {}).socket.close()
        time.sleep(QUIET_SECONDS)

    def again(self):
        return self.do("UNSUBSCRIBE", {"id": "s"}).subscribe()

    def ack(self, body, command="ACK", **headers):
        own = self.by_body[body].headers
        name = (
            {"id": own["ack"]}
            if self.version == "1.2"
            else {"message-id": own["message-id"], "subscription": "s"}
        )
        return self.do(command, name | headers)

    def frames(self):
        with suppress(TimeoutError, ConnectionClosed, ConnectionError):
            while True:
                self.arrived.append(self._read(QUIET_SECONDS))
        frames, self.arrived = self.arrived, []
        self.by_body |= {each.body.decode(errors="replace"): each for each in frames}
        return frames

    def got(self):
        """What has come: each message's body, with a "!" if it is redelivered."""
        return " ".join(
            each.body.decode() + "!" * (each.headers.get("redelivered") == "true")
            if each.command == "MESSAGE"
            else each.command
            for each in self.frames()
        )


def waiting_in_order(client):
    client().send(*"abc")
    yield client().subscribe("auto").got()
    yield client().subscribe("auto").got()


def headers_and_bytes(client):
    own = {
        "content-type": "image/png",
        "correlation-id": "7",
        "colour": "a\\cb",
        "이름": "값",
        "priority": "4",
    }
    client().send(b"\xff\0\n", **own, **{"content-length": 3})
    (message,) = client().subscribe().frames()
    yield message.body, {name: message.headers[name] for name in [*own, "destination", "persistent"]}


def round_robin(client):
    consumers = [client().subscribe("auto") for _ in range(3)]
    client().send(*"abcdefg")
    yield [each.got() for each in consumers]


def acknowledging(mode, version):
    def case(client):
        consumer = client(version).send(*"abcd").subscribe(mode)
        yield consumer.got()
        consumer.ack("b").socket.close()
        yield client().subscribe().got()

    case.__name__ = f"{mode}_ack_in_{version}"
    return case


def refusing(mode):
    def case(client):
        consumer = client().send(*"abcd").subscribe(mode)
        yield consumer.got()
        yield consumer.ack("b", "NACK").got()
        yield consumer.ack("c", "NACK", requeue="false").got()
        consumer.socket.close()
        yield client().subscribe().got()

    case.__name__ = f"{mode}_nack"
    return case


def prefetch(client):
    slow = client().send(*"abcde").subscribe(prefetch=2)
    yield slow.got()
    yield slow.ack("a").got()
    other = client().subscribe(prefetch=1)
    yield other.got()
    slow.socket.close()
    yield other.got()
    yield other.ack("d").got()


def transactions(client):
    consumer = client().send(*"ab").subscribe()
    yield consumer.got()
    for end, body in ("ABORT", "a"), ("COMMIT", "b"):
        inside = {"transaction": end}
        yield consumer.do("BEGIN", inside).ack(body, **inside).send(body.upper(), **inside).got()
        yield consumer.do(end, inside).got()
    consumer.socket.close()
    yield client().subscribe().got()


def expiration(client):
    client().send("short", expiration=100).send("long", expiration=60_000).send("none", expiration=0)
    time.sleep(0.3)
    consumer = client().subscribe()
    yield consumer.got()
    yield consumer.send("now", expiration=0).got()


def unsubscribe(client):
    consumer = client().send("a").subscribe()
    yield consumer.got()
    yield consumer.again().got()


def selector(client):
    yield client().send("a").subscribe(selector="colour = 'red'").got()


def expires(client):
    yield client().send("a", expires=1).subscribe().got()


def first_delivery(client):
    yield client().send("a").subscribe().frames()[0].headers.get("redelivered")


def repeated_ack(client):
    consumer = client().send("a").subscribe()
    yield consumer.got()
    yield consumer.ack("a").ack("a").got()


def repeated_nacks(client):
    consumer, deliveries = client().send("a").subscribe(), 0
    while deliveries < 8 and consumer.got():
        deliveries += 1
        consumer.ack("a", "NACK")
    yield deliveries


def reply_by_header_alone(client):
    worker, asker = client().subscribe("auto"), client().send("?", **{"reply-to": "/temp-queue/x"})
    address = worker.frames()[0].headers["reply-to"]
    worker.send("a", destination=address)
    yield [(each.body, each.headers["subscription"]) for each in asker.frames()]
    asker.leave()
    yield worker.send("late", destination=address).got()


def reply_by_subscription(client):
    worker, asker = client().subscribe("auto"), client().subscribe("auto", destination="/temp-queue/x")
    asker.send("?", **{"reply-to": "/temp-queue/x"})
    for request in worker.frames():
        worker.send("a", destination=request.headers["reply-to"])
    yield [
        (each.body, each.headers.get("subscription"), each.headers.get("destination"))
        for each in asker.frames()
    ]


def durable(name, headers, *, is_removed_while_open=True):
    def case(client):
        def member():
            return client(kind="topic", headers={"client-id": name})

        sender = client(kind="topic").send("before")
        reader = member().subscribe(**headers)
        sender.send("a", "b")
        yield reader.got()
        reader.ack("a").leave()
        sender.send("c", "d")
        reader = member().subscribe(**headers)
        yield [(each.body, each.headers["destination"]) for each in reader.frames()]
        if not is_removed_while_open:  # ActiveMQ refuses that, and RabbitMQ requires it
            reader.do("UNSUBSCRIBE", {"id": "s"})
        reader.do("UNSUBSCRIBE", {"id": "s"} | headers).leave()
        sender.send("e")
        yield member().subscribe(**headers).got()

    case.__name__ = name
    return case


def auto_delete(client):
    passing = {"durable": "true", "auto-delete": "true"}
    consumer = client().subscribe(**passing).send("a", **passing)
    yield consumer.got()
    consumer.leave()
    yield client().subscribe(**passing).got()


def x_expires(client):
    brief = {"x-expires": 3_000}
    client().send("a", **brief).leave()
    consumer = client().subscribe(**brief)
    time.sleep(3.5)
    yield consumer.got()
    consumer.leave()
    time.sleep(3.5)
    yield client().subscribe(**brief).got()


def nack_on_a_topic(client):
    reader = client(kind="topic").subscribe().send("a")
    yield reader.got()
    yield reader.ack("a", "NACK").got()


def delays(client):
    consumer = client().subscribe("auto")
    client().send("last", AMQ_SCHEDULED_DELAY=4_000).send("next", AMQ_SCHEDULED_DELAY=2_500).send("now")
    yield consumer.got()
    time.sleep(5)
    yield consumer.got()


def delay_on_a_topic(client):
    reader = client(kind="topic").subscribe("auto").send("a", AMQ_SCHEDULED_DELAY=100)
    time.sleep(1)
    yield reader.got()


def browsing(client):
    client().send(*"abc").send("later", AMQ_SCHEDULED_DELAY=60_000)
    shown = client().subscribe("auto", browser="true").frames()
    yield [(each.body, each.headers.get("browser")) for each in shown]
    yield client().subscribe().got()


MODES = "client", "client-individual"
ACKS = [acknowledging(mode, version) for mode in MODES for version in ("1.0", "1.1", "1.2")]
BASICS = [waiting_in_order, headers_and_bytes, round_robin]
# For each: how to name it, how to start it, the cases that must be the same, and those that must differ.
PEERS = {
    "rabbitmq": (
        installation.describe_rabbitmq,
        servers.rabbitmq,
        [
            *BASICS,
            *ACKS,
            *map(refusing, MODES),
            *(
                prefetch,
                transactions,
                expiration,
                repeated_ack,
                reply_by_header_alone,
                auto_delete,
                x_expires,
            ),
            durable("durable_by_id", {"durable": "true", "auto-delete": "false"}),
            durable(
                "durable_by_queue_name", {"durable": "true", "auto-delete": "false", "x-queue-name": "n"}
            ),
        ],
        [
            unsubscribe,
            selector,
            expires,
            first_delivery,
            repeated_nacks,
            reply_by_subscription,
            nack_on_a_topic,
            durable("durable_alone", {"durable": "true"}),
        ],
    ),
    "activemq": (
        describe_activemq,
        activemq,
        [
            *BASICS,
            *(expires, delays, browsing, reply_by_subscription),
            durable("durable_by_name", {"activemq.subscriptionName": "n"}, is_removed_while_open=False),
        ],
        [selector, repeated_nacks, delay_on_a_topic],
    ),
}


def run(case, server, is_tcp):
    def client(version="1.2", kind="queue", headers=None):
        port = server.ports[0]
        socket = closing(FrameSocket(port)) if is_tcp else connect(f"ws://127.0.0.1:{port}/ws", proxy=None)
        return Client(sockets.enter_context(socket), f"/{kind}/{case.__name__}", version, headers or {})

    with ExitStack() as sockets:
        return list(case(client))


def count_surprises(peer):
    describe, start, same, different = PEERS[peer]
    print(describe())
    surprises = 0
    with (
        TemporaryDirectory() as folder,
        servers.turtleship(Path(folder)) as ours,
        start(Path(folder)) as theirs,
        ThreadPoolExecutor(8) as threads,
    ):
        sides = (ours, False), (theirs, peer == "activemq")
        runs = {case: [threads.submit(run, case, *side) for side in sides] for case in same + different}
        for case, pair in runs.items():
            here, there = (each.result() for each in pair)
            is_surprise = (here == there) != (case in same)
            surprises += is_surprise
            outcome = f"the same: {here}" if here == there else f"here {here}, there {there}"
            print("UNEXPECTED" if is_surprise else "ok", f"{case.__name__}: {outcome}")
    return surprises


def main():
    installation.prefer_local_programs()
    try:
        surprises = sum(map(count_surprises, sys.argv[1:] or PEERS))
    except installation.Missing as missing:
        sys.exit(str(missing))
    sys.exit(1 if surprises else 0)


if __name__ == "__main__":
    main()
