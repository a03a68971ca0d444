"""A connection's states, and what its own slips or a handler's cost, on each event loop."""

import asyncio
import socket
import struct

import pytest

from broker import Settings
from broker.destinations.topics.handler import TopicHandler
from broker.server import Server
from game.store.sqlite.store import SqliteStore
from tests.support.pages import metrics
from tests.support.players import Player, pack
from tests.support.waiting import until

TOPIC = {"destination": "/topic/a"}
on_each_loop = pytest.mark.usefixtures("event_loop_runner")


@on_each_loop
@pytest.mark.parametrize("resets", [False, True], ids=["close", "reset"])
def test_a_client_that_asks_and_goes_at_once_costs_nobody_else(turtleship_broker, dial, resets):
    player = Player(dial())
    player.create()
    topic, command = f"/topic/session/{player.session_id}", f"/app/session/{player.session_id}/get-state"
    frames = (
        pack("CONNECT") + pack("SUBSCRIBE", {"destination": topic}) + pack("SEND", {"destination": command})
    )
    for _ in range(20):
        with socket.create_connection(("127.0.0.1", turtleship_broker.tcp_port)) as hasty:
            hasty.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))
            hasty.sendall(frames)
    assert player.state()["version"] == 1
    until(lambda: metrics(turtleship_broker)["turtleship_connections", "tcp"] == 0)


@on_each_loop
def test_nagles_algorithm_is_off(turtleship_broker, dial):
    dial().connect(), dial("tcp").connect()
    sockets = [
        each.socket.get_extra_info("socket") for each in turtleship_broker._server._connections.sockets
    ]
    assert [bool(each.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)) for each in sockets] == [True, True]


@pytest.mark.parametrize(
    ("command", "destination"),
    [
        ("SEND", "/other/a"),
        ("SEND", "/topic/"),
        ("SEND", "/topic/session/1"),
        ("SEND", "/topic/session-created"),
        ("SEND", "/user/queue/errors"),
        ("SUBSCRIBE", "/app/create-session"),
        ("SUBSCRIBE", "/user/"),
    ],
)
@pytest.mark.parametrize("headers", [{}, {"transaction": "t"}], ids=["alone", "in a transaction"])
def test_a_bad_destination_is_refused_at_once_with_advice(dial, command, destination, headers):
    wire = dial("tcp").connect()
    wire.send("BEGIN", {"transaction": "t"})
    wire.send(command, headers | {"destination": destination, "id": "1", "receipt": "r"})
    error = wire.fault()
    assert (error.headers["message"], error.headers["receipt-id"]) == ("bad-destination", "r")
    assert all(prefix in error.body for prefix in (b"/app/", b"/topic/"))


@pytest.mark.turtleship(rate_limit=1, rate_burst=10, allow_subscribe=["/topic/a"])
def test_each_delivery_may_be_acknowledged_outside_the_rate_limit(dial):
    wire = dial("remote").connect()
    wire.subscribe("/topic/a", ack="client")
    for _ in range(5):
        sender = dial("tcp").connect()
        sender.write(pack("SEND", TOPIC) * 9)
        sender.drain()
    for message in wire.drain():
        wire.send("ACK", {"id": message.headers["ack"]})
    assert wire.drain() == []
    wire.write(pack("ACK", {"id": "1"}) * 100)
    assert wire.fault().headers["message"] == "rate-limit-exceeded"


async def _fail():
    raise ZeroDivisionError


@on_each_loop
@pytest.mark.parametrize(
    "bug",
    [
        lambda _: 1 / 0,
        lambda connection: (connection.wait(), 1 / 0),
        lambda connection: connection.wait_for(_fail()),
    ],
    ids=["at once", "after wait", "in async work"],
)
def test_a_handlers_bug_costs_that_connection(turtleship_broker, dial, monkeypatch, log_records, bug):
    monkeypatch.setattr(TopicHandler, "send", lambda _, connection, send: bug(connection))
    wire, bystander = dial().connect(), dial("tcp").connect()
    wire.send("SEND", TOPIC | {"receipt": "r"})
    assert (wire.frame(), wire.close_code) == (None, 1011)
    until(lambda: metrics(turtleship_broker)["turtleship_connections", "websocket"] == 0)
    assert bystander.drain() == []
    until(lambda: "ZeroDivisionError" in str(log_records))


async def test_a_broker_whose_background_task_ends_stops_loudly(log_records):
    class Broken(SqliteStore):
        async def pulse(self, now):
            raise ZeroDivisionError

    server = await Server(Settings(port=0), store=Broken(), on_log=log_records.extend).__aenter__()
    with pytest.raises(ZeroDivisionError):
        await server.serve_forever()
    with pytest.raises(ConnectionRefusedError):
        await asyncio.open_connection("127.0.0.1", server.port)
    assert "broker-failed" in str(log_records)
