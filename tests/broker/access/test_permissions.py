"""Each kind of destination, as each kind of connection."""

import pytest

from broker import Settings, StartupError
from broker.embedding.threaded import ThreadedBroker
from tests.broker.access.test_access import SECRET, signed
from tests.support.players import Player, Wire

GUARDED = [
    ("SEND", "/topic/a"),
    ("SEND", "/queue/a"),
    ("SEND", "/queue/DLQ"),
    ("SEND", "/user/bo/queue/a"),
    ("SUBSCRIBE", "/topic/a"),
    ("SUBSCRIBE", "/topic/**"),
    ("SUBSCRIBE", "/queue/b"),
    ("SUBSCRIBE", "/queue/DLQ"),
]
OPEN = [("SUBSCRIBE", name) for name in ("/user/queue/a", "/user/inbox", "/topic/session/1", "/app/route")]
OPEN += [("SEND", "/app/route")]
UPGRADE_STEP = {"allow_send": ["/**"], "allow_subscribe": ["/**"]}
FORWARDED = {"X-Forwarded-For": "127.0.0.1"}
LOGIN = {"login": "a", "passcode": "b"}


def outcome(wire, command, destination, **headers):
    """The ERROR's code, or else "ok"."""
    wire.send(command, {"destination": destination, "id": destination, "receipt": "r"} | headers)
    while (frame := wire.frame()).command == "MESSAGE":
        pass
    return frame.headers.get("message", "ok")


@pytest.mark.parametrize(
    ("turtleship_settings", "handshake", "credentials", "expected"),
    [
        ({}, {}, {}, "ok"),
        ({"admin_token": "t", "jwt_secret": SECRET}, FORWARDED, {"admin-token": "t"}, "ok"),
        ({"login": "a:b"}, FORWARDED, LOGIN, "ok"),
        ({"test_controls": True, "jwt_secret": SECRET}, FORWARDED, {"passcode": signed()}, "ok"),
        (UPGRADE_STEP, FORWARDED, {}, "ok"),
        ({}, FORWARDED, LOGIN, "not-allowed"),
        ({"trusted_proxy": ["127.0.0.1"]}, FORWARDED, {}, "not-allowed"),
        ({}, {"Forwarded": "for=127.0.0.1"}, {}, "not-allowed"),
        ({"jwt_secret": SECRET}, {}, {"passcode": signed()}, "not-allowed"),
        ({"jwt_secret": SECRET, "login": "a:b"}, {}, LOGIN | {"Authorization": signed()}, "not-allowed"),
    ],
    ids=[
        "local",
        "admin",
        "passcode",
        "test",
        "open",
        "remote",
        "proxy",
        "forwarded",
        "jwt",
        "jwt and login",
    ],
)
def test_who_may_use_what(turtleship_broker, handshake, credentials, expected):
    turtleship_broker.route("/app/route")(lambda message: None)

    def connect():
        return Wire(turtleship_broker.url, additional_headers=handshake).connect(credentials)

    for use in GUARDED:
        with connect() as wire:
            assert outcome(wire, *use) == expected, use
    with connect() as wire:
        assert [outcome(wire, *use) for use in OPEN] == ["ok"] * len(OPEN)
        wire.subscribe("/topic/session-created")
        (room,) = wire.ask("SEND", {"destination": "/app/create-session"}, '{"userId":"ann","name":"A"}')
        assert room.json["entryCode"]


def test_a_refusal_names_the_flag_and_the_claim(dial):
    player = Player(dial("remote"))
    player.wire.send("SUBSCRIBE", {"destination": "/topic/a", "id": 1})
    advice = player.wire.fault().body.decode()
    assert "--allow-subscribe '/topic/a'" in advice
    assert '"stomp": {"subscribe": ["/topic/a"]}' in advice


@pytest.mark.turtleship(jwt_secret=SECRET, allow_subscribe=["/topic/inbox.{user}"])
def test_the_flags_and_the_claim_add_up(dial):
    wire = dial().connect({"passcode": signed(stomp={"subscribe": ["/topic/room.*"]})})
    names = ["/topic/inbox.ann", "/topic/room.*", "/topic/inbox.bo"]
    assert [outcome(wire, "SUBSCRIBE", name) for name in names] == ["ok", "ok", "not-allowed"]


@pytest.mark.turtleship(allow_subscribe=["/topic/inbox.{user}"])
def test_a_remote_login_names_nobody(dial):
    ann, impostor = (dial(kind).connect({"login": "ann"}) for kind in ("websocket", "remote"))
    for wire in (ann, impostor):
        wire.subscribe("/user/queue/x")
    assert len(ann.ask("SEND", {"destination": "/user/ann/queue/x"})) == 1
    assert impostor.drain() == []
    assert "user-name" not in impostor.connected.headers
    assert outcome(impostor, "SUBSCRIBE", "/topic/inbox.ann") == "not-allowed"


@pytest.mark.turtleship(allow_send=["/topic/a"])
def test_a_transaction_with_a_refused_send_has_no_effect(dial):
    listener, sender = dial().connect(), dial("remote").connect()
    listener.subscribe("/topic/a")
    sender.send("BEGIN", {"transaction": "t"})
    assert outcome(sender, "SEND", "/topic/a", transaction="t") == "ok"
    assert outcome(sender, "SEND", "/queue/a", transaction="t") == "not-allowed"
    assert listener.drain() == []


@pytest.mark.turtleship(results="results", admin_token="t", **UPGRADE_STEP)
@pytest.mark.filterwarnings("ignore:turtleship. route-failed")
def test_the_results_stay_the_admins_under_any_grant_and_through_any_route(turtleship_broker, dial):
    turtleship_broker.route("/app/to/{name}", to="/queue/{name}")(lambda message: "forged")
    for command in ("SEND", "SUBSCRIBE"):
        assert outcome(dial("remote").connect(), command, "/queue/results") == "admin-only"
    dial("remote").connect().ask("SEND", {"destination": "/app/to/results"})
    admin = dial().connect({"admin-token": "t"})
    admin.ask("SEND", {"destination": "/queue/results"}, "real")
    admin.send("SUBSCRIBE", {"destination": "/queue/results", "id": 1})
    assert admin.frame().body == b"real"


@pytest.mark.turtleship(allow_subscribe=["/topic/room/1"])
def test_a_routes_answer_needs_a_grant_only_where_the_client_picks_its_place(turtleship_broker, dial):
    turtleship_broker.route("/app/room/{id}")(lambda message: "hello")
    turtleship_broker.route("/app/news")(lambda message: "hello")
    listener, sender = dial().connect(), dial("remote").connect()
    listener.subscribe("/topic/**")
    routes = ["/app/news", "/app/room/1", "/app/room/2"]
    assert [outcome(sender, "SEND", each) for each in routes] == ["ok", "ok", "not-allowed"]
    assert [each.headers["destination"] for each in listener.drain()] == ["/topic/news", "/topic/room/1"]


@pytest.mark.turtleship(jwt_secret=SECRET, admin_token="t", **UPGRADE_STEP)
@pytest.mark.parametrize(
    ("credentials", "headers", "expected"),
    [
        ({"passcode": signed()}, {"user-id": "ann"}, "ok"),
        ({"passcode": signed()}, {"user-id": "bo"}, "not-allowed"),
        ({"passcode": signed()}, {"user-id": "bo", "transaction": "t"}, "not-allowed"),
        ({"passcode": signed()}, {"user-id ": "bo"}, "not-allowed"),
        ({"passcode": signed()}, {"for-user-id": "bo"}, "ok"),
        ({"admin-token": "t"}, {"user-id": "ann"}, "not-allowed"),
    ],
)
def test_user_id_must_be_the_connections_user(dial, credentials, headers, expected):
    wire = dial().connect(credentials)
    wire.send("BEGIN", {"transaction": "t"})
    assert outcome(wire, "SEND", "/queue/a", **headers) == expected


@pytest.mark.turtleship(
    jwt_secret=SECRET, admin_token="t", allow_send=["/queue/jobs"], allow_subscribe=["/topic/news"]
)
@pytest.mark.parametrize("name", ["reply-to", " reply-to"])
def test_reply_to_cannot_make_a_worker_write_where_the_sender_may_not(dial, name):
    refused = ["/queue/pay", " /queue/pay", "/topic/news", "/user/bo/queue/x", "/app/leave", "/app/admin/end"]
    allowed = ["/queue/jobs", "/temp-queue/x", "/reply-queue/1", "/user/ann/queue/x", "ticket 7"]
    for place in refused + allowed:
        wire = dial().connect({"passcode": signed()})
        expected = "ok" if place in allowed else "admin-only" if "admin" in place else "not-allowed"
        assert outcome(wire, "SEND", "/queue/jobs", **{name: place}) == expected, place


@pytest.mark.turtleship(jwt_secret=SECRET)
@pytest.mark.parametrize("user", [" ann", "ann\u00a0", "ann\nx:y", "\ud800"], ids=ascii)
def test_a_subject_that_no_header_could_carry_unchanged_is_refused(dial, user):
    wire = dial()
    wire.send("CONNECT", {"passcode": signed(sub=user)})
    assert wire.fault().headers["message"] == "token-refused"


def test_a_pattern_with_a_slip_stops_the_start():
    with (
        pytest.raises(StartupError, match="--allow-send"),
        ThreadedBroker(Settings(port=0, allow_send=["a"])),
    ):
        pass
