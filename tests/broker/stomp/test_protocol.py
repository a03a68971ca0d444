import pytest

from broker.settings import Settings
from broker.stomp.actions import Ack, Connect, Disconnect, Hold, Send, Subscribe
from broker.stomp.frames import Fault
from broker.stomp.protocol import StompProtocol, connected_frame
from tests.support.players import pack, unpack

TOPIC = {"destination": "/topic/a"}


def actions(connection, *frames, now=100.0):
    connection.decoder.buffer += b"".join(frames)
    return list(iter(lambda: connection.next_action(now), None))


def connected(version="1.2", **settings):
    connection = StompProtocol(Settings(**settings))
    actions(connection, pack("CONNECT", {"accept-version": version}))
    return connection


def error(connection, *frames):
    with pytest.raises(Fault) as raised:
        actions(connection, *frames)
    return unpack(connection.error_frame(raised.value))


def greeting(command="CONNECT", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    (connect,) = actions(StompProtocol(Settings()), pack(command, headers))
    return unpack(connected_frame(connect, "1", None)).headers


@pytest.mark.parametrize(
    ("offer", "chosen"), [("1.0", "1.0"), ("1.1,1.0", "1.1"), ("1.0, 1.2, 1.1", "1.2"), ("1.1,2.0", "1.1")]
)
def test_the_highest_shared_version_is_chosen(offer, chosen):
    assert greeting(accept_version=offer)["version"] == chosen


@pytest.mark.parametrize("command", ["CONNECT", "STOMP"])
def test_a_bare_greeting_means_1_0_and_no_heart_beats(command):
    assert greeting(command).items() >= {"version": "1.0", "heart-beat": "0,0"}.items()


@pytest.mark.parametrize(
    ("offer", "answer"),
    [("10000,4000", "4000,10000"), ("0,2000", "2000,0"), ("2000,0", "0,2000"), ("1, 999", "1000,1000")],
)
def test_heart_beats_are_mirrored_at_a_second_or_more(offer, answer):
    assert greeting(heart_beat=offer)["heart-beat"] == answer


def test_no_shared_version_is_answered_with_those_that_the_broker_speaks():
    headers = error(StompProtocol(Settings()), pack("CONNECT", {"accept-version": "2.0"})).headers
    assert (headers["message"], headers["version"]) == ("unsupported-version", "1.0,1.1,1.2")


@pytest.mark.parametrize(
    ("frame", "code"),
    [(pack("SEND", TOPIC), "not-connected"), (pack("CONNECT", {"heart-beat": "-1,x"}), "bad-heart-beat")],
)
def test_a_bad_first_frame_is_a_fault(frame, code):
    assert error(StompProtocol(Settings()), frame).headers["message"] == code


def test_connect_is_not_unescaped_but_the_frame_behind_it_is():
    connect, send = actions(
        StompProtocol(Settings()),
        pack("CONNECT", {"accept-version": "1.2", "passcode": r"a:\c\t"}),
        pack("SEND", TOPIC | {"note": r"\c"}),
    )
    assert isinstance(connect, Connect)
    assert (connect.headers["passcode"], send.headers["note"]) == (r"a:\c\t", ":")


@pytest.mark.parametrize(
    ("command", "headers", "code", "says"),
    [
        ("CONNECT", {}, "unexpected-command", "SEND"),
        ("send", TOPIC, "unexpected-command", "'send'"),
        ("SEND", {}, "missing-header", "destination"),
        ("SEND", TOPIC | {"transaction": "t"}, "unknown-transaction", "'t'"),
        ("SUBSCRIBE", TOPIC, "missing-header", "id"),
        ("SUBSCRIBE", TOPIC | {"id": "1", "ack": "never"}, "bad-ack-mode", "client-individual"),
        ("UNSUBSCRIBE", {}, "missing-header", "id"),
        ("ACK", {}, "missing-header", "id"),
        ("NACK", {"id": "1", "transaction": "t"}, "unknown-transaction", "'t'"),
        ("BEGIN", {}, "missing-header", "transaction"),
        ("COMMIT", {"transaction": "t"}, "unknown-transaction", "'t'"),
        ("ABORT", {"transaction": "t"}, "unknown-transaction", "'t'"),
    ],
)
def test_a_mistake_gets_a_short_code_a_sentence_and_its_receipt_id(command, headers, code, says):
    frame = error(connected(), pack(command, headers | {"receipt": "r"}))
    assert (frame.headers["message"], frame.headers["receipt-id"]) == (code, "r")
    assert says in frame.body.decode()
    assert not any(set(value) & set(" :\\") for value in frame.headers.values())


def test_an_error_does_not_carry_an_earlier_frames_receipt():
    frame = error(connected(), pack("SEND", TOPIC | {"receipt": "r"}), b"SEND\nbroken\n\n\0")
    assert "receipt-id" not in frame.headers


def test_a_receipt_follows_its_frames_effect_and_precedes_the_close():
    send, first, last, disconnect = actions(
        connected(), pack("SEND", TOPIC | {"receipt": r"a\cb"}), pack("DISCONNECT", {"receipt": "bye"})
    )
    assert isinstance(send, Send) and isinstance(disconnect, Disconnect)
    assert [unpack(reply).headers["receipt-id"] for reply in (first, last)] == [r"a\cb", "bye"]


@pytest.mark.parametrize("command", ["ACK", "NACK"])
@pytest.mark.parametrize(
    ("version", "headers"),
    [("1.0", {"message-id": "1"}), ("1.1", {"message-id": "1", "subscription": "s"}), ("1.2", {"id": "1"})],
)
def test_acknowledgements_are_taken_in_each_versions_form(command, version, headers):
    ack, reply = actions(connected(version), pack(command, headers | {"receipt": "r"}))
    assert (ack.message_id, ack.accepted) == ("1", command == "ACK")
    assert unpack(reply).command == "RECEIPT"


def test_an_acknowledgement_in_a_transaction_waits_for_the_commit():
    connection, transaction = connected(), {"transaction": "t"}
    assert actions(connection, pack("BEGIN", transaction), pack("ACK", transaction | {"id": "1"})) == []
    (commit,) = actions(connection, pack("COMMIT", transaction))
    assert [type(action) for action in commit.actions] == [Ack]


def test_1_0_subscribes_and_unsubscribes_by_destination():
    connection = connected("1.0")
    (subscribe,) = actions(connection, pack("SUBSCRIBE", {"destination": " /topic/a"}))
    assert isinstance(subscribe, Subscribe)
    connection.add_subscription(subscribe.subscription)
    (unsubscribe,) = actions(connection, pack("UNSUBSCRIBE", TOPIC))
    assert unsubscribe.subscriptions == [subscribe.subscription]
    assert not connection.subscriptions


def test_transactions_hold_sends_until_their_own_commit():
    connection = connected()
    held = [pack("SEND", TOPIC | {"transaction": name}, f"{name}{n}") for n in (1, 2) for name in "ab"]
    begins = (pack("BEGIN", {"transaction": name}) for name in "ab")
    assert [type(each) for each in actions(connection, *begins, *held)] == [Hold] * 4
    commit, receipt = actions(
        connection, pack("ABORT", {"transaction": "a"}), pack("COMMIT", {"transaction": "b", "receipt": "r"})
    )
    assert [send.body for send in commit.actions] == [b"b1", b"b2"]
    assert unpack(receipt).command == "RECEIPT"


def test_a_transactions_name_is_free_again_only_once_it_has_ended():
    begin, commit = (pack(command, {"transaction": "t"}) for command in ("BEGIN", "COMMIT"))
    connection = connected()
    assert [each.actions for each in actions(connection, begin, commit, begin)] == [[]]
    assert error(connection, begin).headers["message"] == "duplicate-transaction"


def test_empty_transactions_count_toward_the_limit():
    begins = (pack("BEGIN", {"transaction": number}) for number in range(100))
    assert error(connected(max_transaction_bytes=1000), *begins).headers["message"] == "transaction-too-large"


def test_so_does_the_room_that_tiny_headers_take():
    frames = (
        pack("BEGIN", {"transaction": "t"}),
        pack("SEND", TOPIC | {"transaction": "t"} | dict.fromkeys(range(50), "")),
    )
    assert error(connected(max_transaction_bytes=5000), *frames).headers["message"] == "transaction-too-large"


def test_a_transaction_is_not_committed_without_a_command_that_was_past_the_rate():
    held = pack("SEND", {"destination": "/app/leave", "transaction": "t"})
    frame = error(connected(rate_burst=2), pack("BEGIN", {"transaction": "t"}), held, held)
    assert frame.headers["message"] == "rate-limit-exceeded"


def test_the_rate_limit_allows_a_burst_and_then_its_rate():
    connection, command = connected(), pack("SEND", {"destination": "/app/get-state"})

    def allowed(count, now):
        return sum(not send.over_rate for send in actions(connection, command * count, now=now))

    assert allowed(5_001, now=100) == 5_000
    assert allowed(501, now=100.5) == 500
    assert allowed(5_001, now=1_000) == 5_000
