"""`python -m tests.interop.rabbitmq`: the same frames to our broker and to a real RabbitMQ.

Exits with 1 unless the deliveries are equal in every case but those that docs/queues.md lists.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.bench import installation, servers
from tests.support.players import Frame, pack

QUIET_SECONDS = 0.7  # silence for this long means that nothing more is coming


class Client:
    """One connection, to one queue."""

    def __init__(self, socket, queue, version):
        self.socket, self.queue, self.version = socket, queue, version
        self.arrived, self.by_body = [], {}
        socket.send(pack("CONNECT", {"accept-version": version, "host": "/"}))
        assert self._read(30).command == "CONNECTED"

    def _read(self, patience):
        head, _, rest = self.socket.recv(patience, decode=False).partition(b"\n\n")
        command, *lines = head.decode().split("\n")
        headers = dict(line.split(":", 1) for line in reversed(lines))
        return Frame(command, headers, rest[: int(headers.get("content-length", rest.find(b"\0")))])

    def do(self, command, headers, body=b""):
        # RabbitMQ holds back the receipt of a frame in a transaction.
        waits = command in ("BEGIN", "COMMIT", "ABORT") or "transaction" not in headers
        with suppress(ConnectionClosed):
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
        return self.do("SUBSCRIBE", own | headers)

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
        with suppress(TimeoutError, ConnectionClosed):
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
        "priority": "3",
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


def endless_nacks(client):
    consumer, deliveries = client().send("a").subscribe(), 0
    while deliveries < 22 and consumer.got():
        deliveries += 1
        consumer.ack("a", "NACK")
    yield deliveries


MODES = "client", "client-individual"
SAME = [waiting_in_order, headers_and_bytes, round_robin, prefetch, transactions, expiration, repeated_ack]
SAME += [acknowledging(mode, version) for mode in MODES for version in ("1.0", "1.1", "1.2")]
SAME += map(refusing, MODES)
DIFFERENT = [unsubscribe, selector, expires, first_delivery, endless_nacks]


def run(case, server):
    def client(version="1.2"):
        socket = sockets.enter_context(connect(f"ws://127.0.0.1:{server.ports[0]}/ws", proxy=None))
        return Client(socket, f"/queue/{case.__name__}", version)

    with ExitStack() as sockets:
        return list(case(client))


def main():
    installation.prefer_local_programs()
    try:
        print(installation.describe_rabbitmq())
    except installation.Missing as missing:
        sys.exit(str(missing))
    surprises = 0
    with (
        TemporaryDirectory() as folder,
        servers.turtleship(Path(folder)) as ours,
        servers.rabbitmq(Path(folder)) as theirs,
        ThreadPoolExecutor(8) as threads,
    ):
        runs = {
            case: [threads.submit(run, case, each) for each in (ours, theirs)] for case in SAME + DIFFERENT
        }
        for case, pair in runs.items():
            here, there = (each.result() for each in pair)
            is_surprise = (here == there) != (case in SAME)
            surprises += is_surprise
            outcome = f"the same: {here}" if here == there else f"here {here}, on RabbitMQ {there}"
            print("UNEXPECTED" if is_surprise else "ok", f"{case.__name__}: {outcome}")
    sys.exit(1 if surprises else 0)


if __name__ == "__main__":
    main()
