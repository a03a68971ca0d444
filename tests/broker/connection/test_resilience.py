"""One bad connection costs nobody else a thing, and what has ended leaves nothing behind."""

import asyncio
import gc
import resource
import socket
import sys
import threading
from collections import Counter
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import InvalidStatus

from broker import Broker, Settings
from broker.destinations.subscribers import Subscribers
from tests.support.pages import fetch, metrics, refusals_by_limit
from tests.support.players import Player, TcpWire, Wire, coin_table, pack, seat_table
from tests.support.processes import BrokerProcess, free_port
from tests.support.waiting import until

TOPIC = {"destination": "/topic/a"}
MIB = 2**20
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads a process's figures from /proc")


@pytest.fixture
def broker():
    tcp_port = free_port()
    with BrokerProcess("--tcp-port", tcp_port, "--rate-limit", 0) as process:
        process.tcp_port = tcp_port
        yield process


def memory(broker):
    return metrics(broker)["process_resident_memory_bytes",]


@on_linux
def test_a_reader_that_stops_is_cut_off_while_the_others_keep_pace_and_memory_stays_flat(broker):
    with TcpWire(broker.tcp_port) as stalled, Wire(broker.url) as reader:
        for wire in (stalled, reader):
            wire.connect().subscribe("/topic/a")
        before = memory(broker)
        for number in range(400):
            body = b"%d" % number + b"x" * (MIB // 4)
            assert [message.body for message in reader.ask("SEND", TOPIC, body)] == [body]
            if number == 8:
                assert refusals_by_limit(broker) == {}
        assert refusals_by_limit(broker) == {"max-unsent-bytes": 1}
        assert memory(broker) - before < 30 * MIB
        assert broker.logged("disconnect")[0]["reason"] == "slow-reader"


@on_linux
@pytest.mark.parametrize(
    "junk",
    [pack("SEND", TOPIC), pack("SEND", {"destination": "/app/session/none/get-state"}), b"\n"],
    ids=["messages", "commands", "heart-beats"],
)
def test_a_game_goes_on_beside_a_flood_which_does_not_pile_up(broker, junk):
    players = coin_table(broker.url, "ann", "bo")
    before = memory(broker)
    with TcpWire(broker.tcp_port) as flooder:
        flooder.connect().subscribe("/user/queue/errors")
        sent = []

        def flood():
            with suppress(OSError):
                while True:
                    sent.append(flooder.write(junk * (MIB // len(junk))))

        def swallow_answers():
            with suppress(OSError):
                while flooder.socket.recv(MIB):
                    pass

        threads = [threading.Thread(target=job) for job in (flood, swallow_answers)]
        for thread in threads:
            thread.start()
        until(lambda: sent)
        for turn in range(40):
            assert players[turn % 2].do("skip-turn")["currentPlayerIndex"] == (turn + 1) % 2
        assert memory(broker) - before < 30 * MIB
        assert all(thread.is_alive() for thread in threads)
        flooder.socket.shutdown(socket.SHUT_RDWR)
        for thread in threads:
            thread.join()


def holding(port, count):
    """A subscriber with this many messages in a transaction."""
    wire = TcpWire(port).connect()
    wire.subscribe("/topic/a")
    wire.send("BEGIN", {"transaction": "t"})
    wire.write(pack("SEND", TOPIC | {"transaction": "t"}, "held") * count)
    wire.drain()
    return wire


async def test_a_backlog_takes_turns_with_another_connections_message():
    async with Broker(Settings(port=0, tcp_port=0)) as broker:
        flooder, other = [await asyncio.to_thread(holding, broker.tcp_port, count) for count in (1000, 0)]
        with flooder, other:
            # The broker shares this thread, so it finds both frames waiting.
            flooder.send("COMMIT", {"transaction": "t"})
            other.send("SEND", TOPIC, "other")
            bodies = await asyncio.to_thread(lambda: [other.frame().body for _ in range(1001)])
    assert bodies.index(b"other") < 200


def test_a_stop_lets_a_commit_finish_and_sends_its_receipt(broker):
    with holding(broker.tcp_port, 9_000) as wire:
        wire.send("COMMIT", {"transaction": "t", "receipt": "r"})
        wire.frame()
        broker.process.terminate()
        assert [frame.command for frame in iter(wire.frame, None)] == ["MESSAGE"] * 8_999 + ["RECEIPT"]


def test_a_reader_that_is_cut_off_gets_whole_messages_and_no_more_are_kept_for_it(dial):
    greedy, sender, body = dial("tcp").connect(), dial().connect(), b"x" * (MIB - 100)
    greedy.write(b"".join(pack("SUBSCRIBE", TOPIC | {"id": number}) for number in range(999)))
    greedy.drain()
    sender.ask("SEND", TOPIC, body)
    *messages, error = iter(greedy.frame, None)
    assert 4 <= len(messages) < 100
    assert all(message.body == body for message in messages)
    assert error.headers["message"] == "slow-reader"


@pytest.mark.parametrize("command", ["SUBSCRIBE", "UNSUBSCRIBE"])
def test_a_frame_behind_the_command_that_closes_its_connection_leaks_nothing(turtleship_broker, command):
    ann, _ = seat_table(turtleship_broker.url, "ann", "bo", game="minesweeper")
    session = f"session/{ann.session_id}"
    name = "new" if command == "SUBSCRIBE" else f"/topic/{session}"
    ann.wire.write(
        pack("SEND", {"destination": f"/app/{session}/leave"}) + pack(command, TOPIC | {"id": name})
    )
    until(lambda: metrics(turtleship_broker)["turtleship_connections", "websocket"] == 0)
    gc.collect()
    assert not [each for each in gc.get_objects() if isinstance(each, Subscribers) and "/topic/a" in each]
    assert not [
        each for each in gc.get_objects() if isinstance(each, Subscribers) and f"/topic/{session}" in each
    ]


def with_open_files(soft, hard):
    """A broker that starts under these limits."""
    process = BrokerProcess()
    process.command = [
        "sh",
        "-c",
        f'ulimit -Sn {soft} && ulimit -Hn {hard} && exec "$@"',
        "sh",
        *process.command,
    ]
    return process


@on_linux
def test_the_open_file_limit_is_raised_at_start():
    with with_open_files(64, 512) as broker:
        assert resource.prlimit(broker.pid, resource.RLIMIT_NOFILE) == (512, 512)


def test_at_the_open_file_limit_it_refuses_in_words_and_the_games_go_on():
    with with_open_files(80, 80) as broker:
        ann, bo = coin_table(broker.url, "ann", "bo")
        with ExitStack() as crowd:
            with pytest.raises(InvalidStatus) as raised:
                while True:
                    crowd.enter_context(Wire(broker.url))
            assert b"open-files" in raised.value.response.body
            assert fetch(broker, "/health").status == 200
            for _ in range(100):  # these say nothing, and take the spare files too
                crowd.enter_context(socket.create_connection(("127.0.0.1", broker.port)))
            ann.do("skip-turn")
        until(lambda: len(broker.logged("disconnect")) > 40)
        bo.do("skip-turn")
        assert until(lambda: answers(broker))
        assert Player(broker.url).create()["version"] == 1


def answers(broker):
    with suppress(OSError):
        return fetch(broker, "/health").status == 200


def visit(broker, number):
    """Play, relay, hold a transaction, and go in one of three ways."""
    for player in coin_table(broker.url, "ann", "bo"):
        wire = player.wire
        wire.subscribe(f"/topic/{number}")
        wire.ask("BEGIN", {"transaction": "t"})
        wire.ask("SEND", {"destination": f"/topic/{number}"})
        [wire.cut, wire.close, lambda wire=wire: wire.send("NONSENSE")][number % 3]()
        wire.close()
    TcpWire(broker.tcp_port).connect().close()
    until(
        lambda: not any(value for key, value in metrics(broker).items() if key[0] == "turtleship_connections")
    )


def census():
    """How many objects of each of our classes are alive, and how many entries their containers hold."""
    counts = Counter()
    for each in gc.get_objects():
        if str(type(each).__module__).startswith(("broker.", "game.")):
            held = [each, *getattr(each, "__dict__", {}).values(), *gc.get_referents(each)]
            catalog = getattr(each, "games", None)  # shared, so one more holder is no growth
            sizes = [
                len(part) for part in held if isinstance(part, dict | set | list) and part is not catalog
            ]
            counts[type(each).__name__] += 1 + sum(sizes)
    del counts["Framing"]  # a bounded cache, which fills with each new size of frame
    return counts


@pytest.fixture
def no_collector():
    """The broker's own collector seldom looks at old objects, so they must go without it."""
    gc.disable()
    yield
    gc.enable()


async def test_closed_connections_empty_topics_and_finished_sessions_leave_nothing_behind(no_collector):
    async with Broker(Settings(port=0, tcp_port=0, log_level="warning")) as broker:

        async def after(visits):
            for number in visits:
                await asyncio.to_thread(visit, broker, number)
            for _ in ("the grace period", "the finished session's ten minutes", "any stale timer"):
                await broker.advance(25 * 3600)
            return census()

        before = await after(range(3))
        grown = await after(range(3, 18)) - before
    assert {name: more for name, more in grown.items() if more >= 5} == {}
