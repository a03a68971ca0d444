"""Other people's STOMP clients, each behind the same methods.

`receive` gives the next message as `(destination, body)`, and `close` says goodbye in the client's own way.
`consume` subscribes with `ack:client-individual`. `last` is then the headers of the message last received,
and `answer("ack")` or `answer("nack")` settles that message.
"""

import asyncio
import json
import subprocess
import threading
from contextlib import AsyncExitStack
from functools import partial
from queue import SimpleQueue
from urllib.parse import urlsplit

import stomp
import stomper
import stompman
from stompman.connection_ws import WebSocketConnection
from websockets.sync.client import connect

from tests.interop.node import HERE, node_command

HOST = "127.0.0.1"
PATIENCE = 20


class Stomper:
    def __init__(self, broker):
        self.socket = connect(broker.url).__enter__()
        self.socket.send(stomper.connect("", "", HOST))
        self._next("CONNECTED")

    def subscribe(self, destination):
        self.socket.send(stomper.subscribe(destination, destination))

    def consume(self, destination):
        self.socket.send(stomper.subscribe(destination, destination, "client-individual"))

    def answer(self, verb):
        self.socket.send(getattr(stomper, verb)(self.last["message-id"], self.last["subscription"]))

    def send(self, destination, body):
        self.socket.send(stomper.send(destination, body))

    def receive(self):
        frame = self._next("MESSAGE")
        self.last = frame["headers"]
        return self.last["destination"], frame["body"]

    def close(self):
        self.socket.send(stomper.disconnect("goodbye"))
        assert self._next("RECEIPT")["headers"]["receipt-id"] == "goodbye"
        self.socket.close()

    def _next(self, command):
        frame = stomper.unpack_frame(self.socket.recv(PATIENCE))
        assert frame["cmd"] == command, frame
        return frame


class StompPy(stomp.ConnectionListener):
    def __init__(self, broker, connection_class, tcp):
        self.inbox = SimpleQueue()
        self.connection = connection_class([(HOST, port_of(broker, tcp))])
        self.connection.set_listener("inbox", self)
        self.connection.connect(wait=True)

    def on_message(self, frame):
        self.inbox.put(frame)

    def subscribe(self, destination):
        self.connection.subscribe(destination, id=destination)

    def consume(self, destination):
        self.connection.subscribe(destination, id=destination, ack="client-individual")

    def answer(self, verb):
        names = ["ack"] if self.connection.version == "1.2" else ["message-id", "subscription"]
        getattr(self.connection, verb)(*(self.last[name] for name in names))

    def send(self, destination, body):
        self.connection.send(destination, body)

    def receive(self):
        frame = self.inbox.get(timeout=PATIENCE)
        self.last = frame.headers
        return self.last["destination"], frame.body

    def close(self):
        self.connection.disconnect()


class Stompman:
    """Its event loop runs only during a call, which is often enough for its heart-beats."""

    def __init__(self, broker, tcp):
        self.inbox = asyncio.Queue()
        self.runner = asyncio.Runner()
        self.subscriptions = AsyncExitStack()
        server = stompman.ConnectionParameters(
            HOST, port_of(broker, tcp), "", "", ws_uri_path=None if tcp else "/ws"
        )
        transport = {} if tcp else {"connection_class": WebSocketConnection}
        self.client = stompman.Client([server], **transport)
        self.connected, self.done = asyncio.Event(), asyncio.Event()
        self.life = self.runner.get_loop().create_task(self._live())
        self._run(self.connected.wait())

    async def _live(self):
        async with self.client, self.subscriptions:
            self.connected.set()
            await self.done.wait()

    def _run(self, awaitable):
        return self.runner.run(asyncio.wait_for(awaitable, PATIENCE))

    def subscribe(self, destination):
        subscription = self._run(
            self.client.subscribe(destination, self.inbox.put, on_suppressed_exception=print)
        )
        self.subscriptions.push_async_callback(subscription.unsubscribe)

    def consume(self, destination):
        subscription = self._run(self.client.subscribe_with_manual_ack(destination, self.inbox.put))
        self.subscriptions.push_async_callback(subscription.unsubscribe)

    def answer(self, verb):
        self._run(getattr(self.frame, verb)())

    def send(self, destination, body):
        self._run(self.client.send(body.encode(), destination))

    def receive(self):
        self.frame = self._run(self.inbox.get())
        self.last = self.frame.headers
        return self.last["destination"], self.frame.body.decode()

    def close(self):
        with self.runner:
            self.done.set()
            self._run(self.life)


class InNode:
    def __init__(self, broker, package):
        command = node_command(HERE / "bridge.mjs", package, broker.url)
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        self.inbox = SimpleQueue()
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.inbox.put(json.loads(line))

    def _write(self, *order):
        print(json.dumps(order), file=self.process.stdin, flush=True)

    def subscribe(self, destination):
        self._write("subscribe", destination)

    def consume(self, destination):
        self._write("subscribe", destination, {"ack": "client-individual"})

    def answer(self, verb):
        self._write(verb, self.last["message-id"])

    def send(self, destination, body):
        self._write("send", destination, body)

    def receive(self):
        self.last, body = self.inbox.get(timeout=PATIENCE)
        return self.last["destination"], body

    def close(self):
        try:
            self.process.stdin.close()
            assert self.process.wait(PATIENCE) == 0
        finally:
            self.process.kill()
            self.reader.join()
            self.process.stdout.close()


def port_of(broker, tcp):
    return broker.tcp_port if tcp else urlsplit(broker.url).port


CLIENTS = {
    "stomper": Stomper,
    "stomp.py-tcp": partial(StompPy, connection_class=stomp.Connection, tcp=True),
    "stomp.py-websocket": partial(StompPy, connection_class=stomp.WSConnection, tcp=False),
    "stompman-tcp": partial(Stompman, tcp=True),
    "stompman-websocket": partial(Stompman, tcp=False),
    "@stomp/stompjs": partial(InNode, package="@stomp/stompjs"),
    "sockjs-client": partial(InNode, package="sockjs-client"),
    "stompjs": partial(InNode, package="stompjs"),
    "webstomp-client": partial(InNode, package="webstomp-client"),
}
