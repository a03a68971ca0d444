"""What one client does is not felt by another: shared bodies, fan-out in steps, and the memory budget."""

import asyncio
import socket
import ssl
import sys
from collections import defaultdict
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st

from broker import Broker, Settings
from broker.destinations.topics.fan_out import FanOut
from broker.destinations.topics.handler import TopicHandler
from broker.embedding.threaded import ThreadedBroker
from broker.runtime.memory_budget import MemoryBudget
from broker.stomp.messages import OutgoingMessage
from broker.transport.backlog import Backlog
from tests.support.pages import metrics, refusals_by_limit
from tests.support.players import TcpWire, Wire, coin_table, pack
from tests.support.processes import BrokerProcess, free_port
from tests.support.waiting import until

TOPIC = {"destination": "/topic/a"}
MIB = 2**20
on_each_loop = pytest.mark.usefixtures("event_loop_runner")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads and limits a process's memory")


def subscriber(wire, count=1):
    wire.connect().write(b"".join(pack("SUBSCRIBE", TOPIC | {"id": number}) for number in range(count)))
    wire.drain()
    return wire


def stop_reading(wire):
    """A WebSocket's client reads on a thread, which waits for this lock."""
    if not isinstance(wire, TcpWire):
        wire.socket.recv_flow_control.acquire()
    return wire


@on_each_loop
@pytest.mark.turtleship(max_buffer_bytes=10 * MIB)
def test_readers_that_stop_share_one_copy_and_then_get_it_all_before_the_close(
    turtleship_broker, dial, transport
):
    readers = [stop_reading(subscriber(dial(transport))) for _ in range(12)]
    sender, bodies = dial("tcp").connect(), [b"%d" % number * (MIB - 100) for number in range(3)]
    for body in bodies:
        sender.ask("SEND", TOPIC, body)
    assert refusals_by_limit(turtleship_broker) == {}
    for reader in readers:
        reader.send("DISCONNECT", {"receipt": "r"})
        if transport == "tcp":
            reader.socket.shutdown(socket.SHUT_WR)
        else:
            reader.socket.recv_flow_control.release()
        assert [frame.body for frame in iter(reader.frame, None)] == [*bodies, b""]
    until(lambda: turtleship_broker._server._connections.budget.total == 0)


@on_each_loop
def test_a_reader_that_is_behind_skips_to_the_newest_but_never_past_another_frame(dial, monkeypatch):
    def send(handler, _, send):
        for subscription, connection in handler._subscribers["/topic/a"].items():
            connection.transport.deliver(
                subscription, OutgoingMessage({}, send.body), newest_only="state" in send.headers
            )

    monkeypatch.setattr(TopicHandler, "send", send)
    slow, sender = subscriber(dial("tcp")), dial("tcp").connect()
    for number in range(200):  # 10 MB
        sender.ask("SEND", TOPIC | ({} if number == 150 else {"state": "yes"}), b"%-50000d" % number)
    numbers = [int(message.body) for message in slow.drain()]
    assert numbers[-3:] == [149, 150, 199]
    assert numbers[:-3] == list(range(len(numbers) - 3))


async def test_a_large_fan_out_lets_another_topic_through_and_keeps_its_own_order():
    def connect():
        crowd = [
            subscriber(wires.enter_context(TcpWire(broker.tcp_port)), count)
            for count in (999,) * 4 + (0, 0, 1)
        ]
        crowd[-1].subscribe("/topic/b")
        return crowd

    async with Broker(Settings(port=0, tcp_port=0, log_level="warning")) as broker:
        with ExitStack() as wires:
            *crowd, first, second, last = await asyncio.to_thread(connect)
            # The broker shares this thread, so it finds all these frames waiting.
            first.write(pack("SEND", TOPIC, "1") + pack("SEND", TOPIC, "2"))
            second.send("SEND", {"destination": "/topic/b"}, "b")
            assert await asyncio.to_thread(lambda: [last.frame().body for _ in range(3)]) == [
                b"b",
                b"1",
                b"2",
            ]
            assert [each.body for each in await asyncio.to_thread(crowd[-1].drain)] == [b"1"] * 999 + [
                b"2"
            ] * 999


async def test_a_flood_to_a_crowd_writes_few_sockets_in_a_turn_and_each_seldom():
    def reader(number):
        return SimpleNamespace(
            transport=SimpleNamespace(deliver=lambda _, message: turns[-1][number].append(message.body))
        )

    fan_out, turns, bodies = FanOut(), [defaultdict(list)], [b"%d" % each for each in range(10)]
    crowd = {number: reader(number) for number in range(1_100)}
    for body in bodies:
        fan_out.deliver("/topic/a", crowd, OutgoingMessage({}, body))
    while fan_out.jobs:
        turns.append(defaultdict(list))
        await asyncio.sleep(0)
    assert max(map(len, turns)) < 400 and sum(map(len, turns)) == 2 * len(crowd)
    assert all([body for turn in turns for body in turn.get(each, ())] == bodies for each in crowd)


@pytest.mark.turtleship(rate_limit=1, rate_burst=20)
@pytest.mark.parametrize(
    "flood",
    [
        b"\x89\x80mask" * 30,
        b"\x8a\x80mask" * 30,
        b"\x81\x80mask" * 30,
        b"\x01\x80mask" + b"\x00\x80mask" * 30,
    ],
    ids=["pings", "pongs", "empty messages", "empty fragments"],
)
def test_frames_that_carry_nothing_count_against_the_rate(dial, flood):
    wire = dial()
    wire.socket.socket.sendall(flood)
    assert (wire.fault().headers["message"], wire.close_code) == ("rate-limit-exceeded", 1008)


def hold_subscriptions(wire, mebibytes):
    for number in range(mebibytes * 32):
        wire.send("SUBSCRIBE", {"id": number, "destination": f"/topic/{number}" + "x" * 8000})


def hold_a_transaction(wire, mebibytes):
    wire.send("BEGIN", {"transaction": "t"})
    for _ in range(mebibytes * 2):
        wire.send("SEND", TOPIC | {"transaction": "t"}, b"x" * (MIB // 2 - 1000))


def hold_half_a_frame(wire, mebibytes):
    wire.write(b"SEND\n\n" + b"x" * (mebibytes * MIB))


def hold_unread_messages(wire, mebibytes):
    own = {"destination": f"/topic/{id(wire)}"}
    wire.send("SUBSCRIBE", own | {"id": 1})
    for _ in range(mebibytes * 2):
        wire.send("SEND", own, b"x" * (MIB // 2 - 1000))


@pytest.mark.turtleship(max_buffer_bytes=5 * MIB, max_frame_bytes=8 * MIB, max_unsent_bytes=8 * MIB)
@pytest.mark.parametrize("hold", [hold_subscriptions, hold_half_a_frame, hold_unread_messages])
def test_past_the_budget_the_largest_holder_goes_and_not_the_latest(turtleship_broker, dial, hold):
    largest, latest = dial("tcp").connect(), dial().connect()
    hold(largest, 5 if hold is hold_subscriptions else 4)
    until(lambda: turtleship_broker._server._connections.budget.total > 3.2 * MIB)
    hold_a_transaction(latest, 2)
    assert latest.drain() == []
    until(lambda: metrics(turtleship_broker)["turtleship_connections", "tcp"] == 0)
    assert refusals_by_limit(turtleship_broker) == {"max-buffer-bytes": 1}


@on_linux
def test_under_a_memory_cap_a_game_outlasts_clients_that_would_hold_more():
    port = free_port()
    broker = BrokerProcess("--tcp-port", port, "--max-buffer-bytes", 16 * MIB)
    broker.command = ["sh", "-c", 'ulimit -d 150000 && exec "$@"', "sh", *broker.command]
    with broker, ExitStack() as wires:
        players = coin_table(broker.url, "ann", "bo")
        for turn, hold in enumerate([hold_a_transaction, hold_unread_messages, hold_subscriptions] * 20):
            with suppress(OSError):
                hold(wires.enter_context(TcpWire(port)).connect(), 3)
            players[turn % 2].do("skip-turn")
        until(lambda: refusals_by_limit(broker)["max-buffer-bytes"] > 30)
        assert not broker.logged("internal-error")


@settings(derandomize=True, database=None, max_examples=200)
@given(
    st.lists(st.tuples(st.sampled_from(["add", "a", "b", "take"]), st.sampled_from([0, 1, 255, 256, 700])))
)
def test_a_backlog_gives_whole_frames_in_order_and_leaves_the_budget_empty(steps):
    budget = MemoryBudget(0)
    backlog, taken, frames = Backlog(budget), b"", []
    for number, (kind, size) in enumerate(steps):
        parts = [b"%d:" % number, b"x" * size, b";"]
        if kind == "take":
            taken += backlog.take(size)
        else:
            frames.append((kind, b"".join(parts)[:-1]))
            backlog.add(parts) if kind == "add" else backlog.replace(kind, parts)
    while backlog.size:
        taken += backlog.take(300)
    got = taken.split(b";")[:-1]
    assert got == [frame for _, frame in frames if frame in got]
    assert {frame for kind, frame in frames if kind == "add"} | {*dict(frames).values()} <= set(got)
    assert budget.total == 0


@on_each_loop
def test_a_backlog_goes_through_tls_whole_and_before_the_close(tmp_path, event_loop_runner):
    authority, trusting, pem = trustme.CA(), ssl.create_default_context(), tmp_path / "broker.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.configure_trust(trusting)
    bodies = [b"%d" % number * (MIB - 100) for number in range(3)]
    with (
        ThreadedBroker(Settings(port=0, tls_cert=str(pem)), run=event_loop_runner) as broker,
        stop_reading(subscriber(Wire(broker.url, ssl=trusting))) as reader,
        Wire(broker.url, ssl=trusting).connect() as sender,
    ):
        for body in bodies:
            sender.ask("SEND", TOPIC, body)
        reader.send("DISCONNECT", {"receipt": "r"})
        reader.socket.recv_flow_control.release()
        assert [frame.body for frame in iter(reader.frame, None)] == [*bodies, b""]
        assert reader.close_code == 1000
