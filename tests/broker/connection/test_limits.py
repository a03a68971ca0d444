"""Each limit on a connection, at its value and just past it."""

import socket
import time
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.pages import metrics, refusals_by_limit
from tests.support.players import Player, Wire, pack
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("event_loop_runner")

TOPIC = {"destination": "/topic/a"}
KIB = 1024


@pytest.fixture
def assert_cut_off(turtleship_broker, dial):
    """Checks that a connection ends with an ERROR naming a limit, and that a bystander does not notice."""
    bystander = dial().connect()

    def check(wire, limit):
        assert f"(limit: {limit})" in wire.fault().body.decode()
        assert getattr(wire, "close_code", 1008) == 1008
        assert refusals_by_limit(turtleship_broker) == {limit: 1}
        assert bystander.drain() == []

    return check


def sized(command, headers, size):
    return pack(command, headers, b"x" * (size - len(pack(command, headers))))


def refusal(url, **options):
    with pytest.raises(InvalidStatus) as raised:
        Wire(url, **options)
    return raised.value.response.status_code, raised.value.response.body.decode()


def test_a_frame_may_have_a_mebibyte(dial, transport, assert_cut_off):
    wire = dial(transport).connect()
    wire.write(sized("SEND", TOPIC, 1024 * KIB))
    assert wire.drain() == []
    wire.write(sized("SEND", TOPIC, 1024 * KIB + 1))
    assert_cut_off(wire, "max-frame-bytes")


def test_a_frame_before_connect_may_have_sixteen_kibibytes(dial, transport, assert_cut_off):
    under, over = dial(transport), dial(transport)
    under.write(sized("CONNECT", {}, 16 * KIB))
    assert under.frame().command == "CONNECTED"
    over.write(sized("CONNECT", {}, 16 * KIB + 1))
    assert_cut_off(over, "max-connect-bytes")


def test_a_large_frame_may_follow_connect_without_waiting(dial, transport):
    wire = dial(transport)
    wire.write(pack("CONNECT"))
    wire.write(sized("SEND", TOPIC | {"receipt": "r"}, 200 * KIB))
    assert [wire.frame().command for _ in range(2)] == ["CONNECTED", "RECEIPT"]


def test_a_declared_length_is_refused_before_its_body(dial, transport, assert_cut_off):
    wire = dial(transport).connect()
    wire.write(b"SEND\ndestination:/topic/a\ncontent-length:1048576\n\n")
    assert_cut_off(wire, "max-frame-bytes")


@pytest.mark.parametrize(("connects", "limit"), [(False, "max-connect-bytes"), (True, "max-frame-bytes")])
def test_so_is_the_declared_length_of_a_websocket_message(dial, assert_cut_off, connects, limit):
    wire = dial().connect() if connects else dial()
    size = 2048 * KIB if connects else 100 * KIB
    wire.socket.socket.sendall(b"\x82\xff" + size.to_bytes(8) + b"mask")
    assert_cut_off(wire, limit)


def test_a_frame_may_have_a_hundred_headers(dial, assert_cut_off):
    wire = dial().connect()
    wire.send("SEND", TOPIC | dict.fromkeys(range(99), "x"))
    assert wire.drain() == []
    wire.send("SEND", TOPIC | dict.fromkeys(range(100), "x"))
    assert_cut_off(wire, "max-headers")


def test_a_header_may_have_eight_kibibytes(dial, assert_cut_off):
    wire = dial().connect()
    assert wire.ask("SEND", TOPIC | {"a": "x" * (8 * KIB - 2)}) == []
    wire.send("SEND", TOPIC | {"a": "x" * (8 * KIB - 1)})
    assert_cut_off(wire, "max-header-bytes")


def test_a_connection_may_have_a_thousand_subscriptions(dial, assert_cut_off):
    wire = dial().connect()
    wire.write(b"".join(pack("SUBSCRIBE", TOPIC | {"id": number}) for number in range(1000)))
    wire.ask("UNSUBSCRIBE", {"id": 0})
    wire.subscribe("/topic/thousandth")
    wire.send("SUBSCRIBE", TOPIC | {"id": "one more"})
    assert_cut_off(wire, "max-subscriptions")


def test_transactions_may_hold_four_mebibytes_between_them(dial, assert_cut_off):
    wire = dial().connect()
    for name in "abcde":
        wire.send("BEGIN", {"transaction": name})
    for name in "abcd":
        wire.send("SEND", TOPIC | {"transaction": name}, b"x" * (1023 * KIB))
    wire.ask("ABORT", {"transaction": "a"})
    wire.ask("SEND", TOPIC | {"transaction": "e"}, b"x" * (1023 * KIB))
    wire.send("SEND", TOPIC | {"transaction": "e"}, b"x" * (4 * KIB))
    assert_cut_off(wire, "max-transaction-bytes")


@pytest.mark.turtleship(rate_limit=1, rate_burst=20, allow_send=["/topic/a"])
def test_a_frame_past_the_rate_ends_the_connection(dial, assert_cut_off):
    wire = dial("remote").connect()
    wire.write(pack("SEND", TOPIC | {"receipt": "r"}) * 21)
    assert [wire.frame().command for _ in range(20)] == ["RECEIPT"] * 20
    assert_cut_off(wire, "rate-limit")


@pytest.mark.turtleship(rate_limit=200, rate_burst=10, login="relay:secret")
def test_a_connection_that_may_use_everything_is_slowed_and_loses_nothing(dial):
    relay = dial("remote").connect({"login": "relay", "passcode": "secret"})
    started = time.monotonic()
    relay.write(pack("SUBSCRIBE", TOPIC | {"id": 1}) + pack("BEGIN", {"transaction": "t"}))
    for number in range(60):
        relay.send("SEND", TOPIC | ({"transaction": "t"} if number >= 40 else {}), str(number))
        relay.socket.ping()
    assert [int(each.body) for each in relay.ask("COMMIT", {"transaction": "t"})] == list(range(60))
    assert time.monotonic() - started > 0.2  # load can only make it longer


@pytest.mark.turtleship(max_address_connections=2, trusted_proxy=["127.0.0.1"], login="relay:secret")
def test_a_relay_that_logs_in_does_not_count_against_its_address(turtleship_broker, dial):
    relayed = [dial("remote").connect({"login": "relay", "passcode": "secret"}) for _ in range(4)]
    dial("remote"), dial("remote")
    relayed[0].close()
    until(lambda: metrics(turtleship_broker)["turtleship_connections", "websocket"] == 5)
    assert refusal(turtleship_broker.url, **from_address("203.0.113.7"))[0] == 429


@pytest.mark.turtleship(rate_limit=1, rate_burst=20)
def test_a_command_past_the_rate_is_only_refused(turtleship_broker, dial):
    wire = dial().connect()
    command = pack("SEND", {"destination": "/app/session/none/get-state"})
    wire.write(pack("SUBSCRIBE", {"id": 1, "destination": "/user/queue/errors"}) + command * 21)
    codes = [wire.frame().json["errorType"] for _ in range(21)]
    assert codes == ["SESSION_NOT_FOUND"] * 19 + ["RATE_LIMIT_EXCEEDED"] * 2
    assert refusals_by_limit(turtleship_broker) == {"rate-limit": 2}


def test_a_refusal_reaches_a_player_whose_body_was_not_read_for_its_session(dial):
    player = Player(dial())
    player.create()
    player.wire.ask("UNSUBSCRIBE", {"id": "/user/queue/errors"})
    (refusal,) = player.wire.ask("SEND", {"destination": "/app/leave", "request-id": "?"})
    assert refusal.headers["destination"] == f"/topic/session/{player.session_id}/errors"


@pytest.mark.turtleship(connect_seconds=1, idle_seconds=1)
def test_whatever_has_not_connected_or_answered_pings_in_time_is_told_why(turtleship_broker, dial):
    prompt, deaf = dial().connect(), dial().connect()
    deaf.socket.protocol.send_frame = lambda pong: None
    silent, typed_by_hand = dial(), dial("tcp")
    typed_by_hand.write(b"CONNECT\naccept-version:1.2\n\n^@\n")
    with socket.create_connection(("127.0.0.1", turtleship_broker.port), 15) as half_a_request:
        half_a_request.sendall(b"GET /ws HTTP/1.1\r\n")
        assert half_a_request.recv(100).startswith(b"HTTP/1.1 408")
    assert b"NUL" not in silent.fault().body
    assert b"lacks the NUL" in typed_by_hand.fault().body
    assert b"(limit: idle-seconds)" in deaf.frame().body
    assert refusals_by_limit(turtleship_broker) == {"connect-seconds": 3, "idle-seconds": 1}
    assert prompt.drain() == []


@pytest.mark.turtleship(idle_seconds=1, consumer_seconds=1.1)
def test_a_consumer_that_holds_a_message_has_the_longer_limit(turtleship_broker, dial):
    turtleship_broker.publish("/queue/jobs", "long")
    worker = dial()
    worker.socket.protocol.send_frame = lambda pong: None
    frames = pack("CONNECT") + pack("SUBSCRIBE", {"destination": "/queue/jobs", "ack": "client"})
    worker.socket.socket.sendall(bytes([0x81, 0x80 + len(frames)]) + bytes(4) + frames)
    assert [worker.frame().command for _ in range(2)] == ["CONNECTED", "MESSAGE"]
    assert b"1.1 seconds, not even a pong (limit: consumer-seconds)" in worker.frame().body


@pytest.mark.turtleship(max_connections=2)
def test_a_full_broker_refuses_connections_until_one_ends(turtleship_broker, dial):
    first, _ = dial().connect(), dial("tcp").connect()
    assert refusal(turtleship_broker.url) == (503, "The broker has 2 connections (limit: max-connections).\n")
    assert dial("tcp").fault().headers["message"] == "too-many-connections"
    first.close()
    until(lambda: metrics(turtleship_broker)["turtleship_connections", "websocket"] == 0)
    assert dial().connect()


def from_address(address):
    return {"additional_headers": {"X-Forwarded-For": address}}


@pytest.mark.turtleship(max_address_connections=2, trusted_proxy=["127.0.0.0/8"])
@pytest.mark.parametrize(
    ("crowd", "other"),
    [
        (["192.0.2.1", "198.51.100.1, 192.0.2.1", "::ffff:192.0.2.1, 127.0.0.9"], "192.0.2.2"),
        (["2001:db8::1", "[2001:db8::2]:4000", "2001:db8::3"], "2001:db8:0:1::1"),
    ],
    ids=["ipv4", "one ipv6 network"],
)
def test_one_address_has_its_share_of_connections_and_loopback_has_any(turtleship_broker, crowd, other):
    url = turtleship_broker.url
    with ExitStack() as wires:
        for options in [*map(from_address, [*crowd[:2], other]), {}, {}, {}]:
            wires.enter_context(Wire(url, **options)).connect()
        status, text = refusal(url, **from_address(crowd[2]))
    assert status == 429
    assert "max-address-connections" in text


@pytest.mark.turtleship(max_wrong_codes=1)
def test_a_forwarded_address_is_not_believed_without_a_trusted_proxy(turtleship_broker):
    guessers = (Player(Wire(turtleship_broker.url, **from_address(f"192.0.2.{n}"))) for n in (1, 2))
    assert [each.join("123456")["errorType"] for each in guessers] == [
        "INVALID_ENTRY_CODE",
        "RATE_LIMIT_EXCEEDED",
    ]


@pytest.mark.turtleship(allow_origin=["https://Games.example/"])
def test_only_allowed_origins_connect(turtleship_broker):
    url = turtleship_broker.url
    for origin in (
        turtleship_broker.http_url,
        "http://localhost:5173",
        "http://[::1]:1",
        "https://games.example",
    ):
        Wire(url, origin=origin).connect().close()
    for origin in ("http://games.example", "http://localhost.example", "null", "http://[", "file://"):
        status, advice = refusal(url, origin=origin)
        assert status == 403
        assert "--public-url" in advice and "--allow-origin" in advice


@pytest.mark.turtleship(allow_origin=["*"])
def test_a_star_allows_every_origin(turtleship_broker):
    with Wire(turtleship_broker.url, origin="https://anywhere.example") as wire:
        assert wire.connect()
