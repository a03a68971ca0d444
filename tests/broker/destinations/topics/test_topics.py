"""Plain topics over real sockets, with the faults that other brokers have shipped."""

import pytest

from tests.support.players import pack

pytestmark = pytest.mark.usefixtures("event_loop_runner")

TOPIC = {"destination": "/topic/a"}


def listening(wire, version="1.2", destination="/topic/a", **headers):
    wire.connect({"accept-version": version}).subscribe(destination, **headers)
    return wire


def bodies(frames):
    return [frame.body for frame in frames]


def test_a_message_reaches_every_subscriber_on_every_transport_and_its_sender(dial, transport):
    sender = listening(dial(transport))
    others = [listening(dial(each)) for each in ("websocket", "sockjs", "tcp")]
    bystander = listening(dial(), destination="/topic/a/*")
    (echo,) = sender.ask("SEND", TOPIC | {"content-type": "text/plain", "mood": "fine"}, "₩500")
    assert echo.body.decode() == "₩500"
    assert echo.headers == TOPIC | {
        "subscription": "/topic/a",
        "message-id": echo.headers["message-id"],
        "content-type": "text/plain",
        "mood": "fine",
        "content-length": "6",
    }
    assert [other.drain() for other in others] == [[echo]] * 3
    assert bystander.drain() == []


def test_nothing_is_kept_for_a_later_subscriber(dial):
    wire = dial().connect()
    assert wire.ask("SEND", TOPIC, "early") == wire.subscribe("/topic/a") == wire.drain() == []


def test_a_sender_cannot_set_what_only_the_broker_may_say(dial):
    wire = listening(dial())
    wire.send("SEND", TOPIC | dict.fromkeys(["subscription", "message-id", "ack"], "forged"))
    assert b"forged" not in wire.read()


@pytest.mark.parametrize(
    ("version", "name", "value"),
    [("1.0", r"n\cm", r"a:b\nc\d"), ("1.1", r"n\cm", r"a\cb\nc\\d"), ("1.2", r"n\cm", r"a\cb\nc\\d")],
)
def test_headers_are_escaped_for_each_recipients_version(dial, version, name, value):
    recipient = listening(dial(), version, "/topic/a:b")
    dial().connect().ask("SEND", {"destination": r"/topic/a\cb", r"n\cm": r"a\cb\nc\\d"})
    (message,) = recipient.drain()
    assert message.headers[name] == value
    assert message.headers["destination"] == ("/topic/a:b" if version == "1.0" else r"/topic/a\cb")


@pytest.mark.parametrize(
    ("version", "mode", "has_ack"),
    [
        ("1.2", "client", True),
        ("1.2", "client-individual", True),
        ("1.2", "auto", False),
        ("1.1", "client", False),
    ],
)
def test_a_message_carries_ack_where_1_2_asks_for_it_and_is_not_redelivered(dial, version, mode, has_ack):
    wire = listening(dial(), version, ack=mode)
    (message,) = wire.ask("SEND", TOPIC)
    assert ("ack" in message.headers) is has_ack
    assert wire.ask("NACK", {"id" if has_ack else "message-id": message.headers["message-id"]}) == []


@pytest.mark.parametrize("transport", ["websocket", "tcp"])
@pytest.mark.parametrize("body", [b"a\0b\0", bytes(range(256)) * 300], ids=["nul", "binary"])
def test_a_counted_body_is_delivered_whole(dial, transport, body):
    assert bodies(listening(dial(transport)).ask("SEND", TOPIC | {"content-length": len(body)}, body)) == [
        body
    ]


def test_a_websocket_message_is_text_unless_its_body_is_not(dial):
    wire = listening(dial())
    for body, kind in (("₩".encode(), str), (b"\xff", bytes)):
        wire.send("SEND", TOPIC, body)
        assert isinstance(wire.socket.recv(15), kind)


def test_sockjs_gets_a_binary_body_as_text_with_a_true_length(dial):
    recipient = listening(dial("sockjs"))
    dial().connect().ask("SEND", TOPIC, b"a\xff")
    assert bodies(recipient.drain()) == ["a\ufffd".encode()]


def test_crlf_line_ends_and_newlines_between_frames_are_accepted(dial, transport):
    wire = dial(transport)
    frames = [pack("CONNECT"), pack("SUBSCRIBE", TOPIC), pack("SEND", TOPIC, "hi")]
    wire.write(b"\r\n\n".join(frame.replace(b"\n", b"\r\n") for frame in frames))
    assert (wire.frame().command, wire.frame().body) == ("CONNECTED", b"hi")


def test_unsubscribing_and_subscribing_at_once_gives_one_copy(dial, transport):
    wire = listening(dial(transport))
    wire.write(pack("UNSUBSCRIBE", {"id": "/topic/a"}) + pack("SUBSCRIBE", TOPIC | {"id": "/topic/a"}))
    assert bodies(wire.ask("SEND", TOPIC, "once")) == [b"once"]


def test_each_subscription_gets_its_own_copy_until_it_is_cancelled(dial):
    wire = listening(dial())
    wire.subscribe("/topic/a", id="second")
    assert [each.headers["subscription"] for each in wire.ask("SEND", TOPIC)] == ["/topic/a", "second"]
    wire.ask("UNSUBSCRIBE", {"id": "/topic/a"})
    assert [each.headers["subscription"] for each in wire.ask("SEND", TOPIC)] == ["second"]


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"id": "q", "destination": "/other/a"}, "bad-destination"),
        (TOPIC | {"id": "/topic/a"}, "duplicate-subscription"),
    ],
)
def test_an_error_arrives_before_the_close_although_more_was_sent(dial, transport, headers, code):
    wire, witness = listening(dial(transport)), listening(dial())
    wire.write(pack("SUBSCRIBE", headers) + pack("SEND", TOPIC, "x" * 1000) * 200)
    assert wire.fault().headers["message"] == code
    assert witness.drain() == []


def test_a_transaction_is_delivered_at_commit_and_aborted_by_a_disconnect(dial, transport):
    sender, recipient = dial(transport).connect(), listening(dial())
    for name in ("kept", "lost"):
        sender.send("BEGIN", {"transaction": name})
        sender.ask("SEND", TOPIC | {"transaction": name}, name)
    assert recipient.drain() == []
    sender.send("COMMIT", {"transaction": "kept"})
    sender.ask("DISCONNECT")
    assert sender.frame() is None
    (message,) = recipient.drain()
    assert message.body == b"kept"
    assert "transaction" not in message.headers


@pytest.mark.turtleship(no_relay=True)
@pytest.mark.parametrize("command", ["SEND", "SUBSCRIBE"])
def test_no_relay_turns_plain_topics_off_and_leaves_the_games(dial, command):
    wire = dial().connect()
    wire.subscribe("/topic/session-created")
    assert wire.ask("SEND", {"destination": "/app/create-session"}, '{"userId":"a","name":"A"}')
    wire.send(command, TOPIC | {"id": "1"})
    assert b"plain topics are off" in wire.fault().body
