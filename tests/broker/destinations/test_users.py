"""User destinations, and what CONNECTED says of a connection."""

import jwt
import pytest

SECRET = "s" * 32


def user(dial, login, destination="/user/queue/x"):
    wire = dial("tcp").connect({"login": login})
    wire.subscribe(destination)
    return wire


def test_connected_names_a_unique_session_and_the_user_if_there_is_one(dial):
    ann, nobody = (dial().connect({"login": login}).connected.headers for login in ("안 Ann", ""))
    assert ann["user-name"] == "안 Ann"
    assert "user-name" not in nobody
    assert ann["session"] != nobody["session"]


def test_a_message_reaches_each_of_that_users_connections_and_nobody_else(dial):
    phone, by_name = user(dial, "ann"), user(dial, "ann", "/user/ann/queue/x")
    others = [user(dial, "bo"), user(dial, "Ann"), user(dial, ""), user(dial, "ann", "/user/queue/y")]
    others[0].ask("SEND", {"destination": "/user/ann/queue/x", "mood": "fine"}, "hi")
    (message,) = phone.drain()
    assert (message.headers["destination"], message.headers["mood"], message.body) == (
        "/user/queue/x",
        "fine",
        b"hi",
    )
    assert [each.headers["destination"] for each in by_name.drain()] == ["/user/ann/queue/x"]
    assert [each.drain() for each in others] == [[]] * 4


def test_a_connection_with_no_user_goes_by_its_session(dial):
    wire = user(dial, "")
    session = wire.connected.headers["session"]
    impostor = user(dial, session)
    assert wire.ask("SEND", {"destination": f"/user/{session}/queue/x"})
    assert impostor.drain() == []
    assert len(session.rpartition("~")[2]) == 24


def test_any_name_may_follow_user(dial):
    for subscribed, sent in [("inbox", "inbox"), ("ann/inbox", "inbox"), ("a/b", "a/b")]:
        assert (
            len(user(dial, "ann", f"/user/{subscribed}").ask("SEND", {"destination": f"/user/ann/{sent}"}))
            == 1
        )
    assert user(dial, "bo", "/user/ann/inbox").ask("SEND", {"destination": "/user/ann/inbox"}) == []


def test_no_two_names_share_a_spelling(dial):
    wires = [user(dial, name) for name in ("sales/ann", "sales%2Fann", "100%")]
    for spelling in ("sales%2Fann", "sales%252Fann", "100%"):
        dial("tcp").connect().ask("SEND", {"destination": f"/user/{spelling}/queue/x"}, spelling)
    assert [[each.body for each in wire.drain()] for wire in wires] == [
        [b"sales%2Fann"],
        [b"sales%252Fann"],
        [b"100%"],
    ]


def test_a_slash_in_a_name_is_encoded_and_gives_no_way_into_anothers_messages(dial):
    ann, sly = user(dial, "ann", "/user/queue/a/queue/x"), user(dial, "ann/queue/a")
    assert sly.ask("SEND", {"destination": "/user/ann/queue/a/queue/x"}) == []
    assert len(sly.ask("SEND", {"destination": "/user/ann%2Fqueue%2Fa/queue/x"})) == len(ann.drain()) == 1


@pytest.mark.turtleship(jwt_secret=SECRET, allow_send=["/user/**"])
def test_with_a_jwt_the_login_counts_for_nothing(dial):
    wire = dial().connect({"login": "ann", "passcode": jwt.encode({"sub": "bo"}, SECRET)})
    wire.subscribe("/user/queue/x")
    assert wire.connected.headers["user-name"] == "bo"
    assert [len(wire.ask("SEND", {"destination": f"/user/{name}/queue/x"})) for name in ("ann", "bo")] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("command", "destination"),
    [
        ("SEND", "/user/ann/queue/errors"),
        ("SEND", "/user/ann/queue/sessions"),
        ("SEND", "/user/queue/sessions"),
        ("SEND", "/user/queue/x"),
        ("SEND", "/user/ann"),
        ("SUBSCRIBE", "/user/bo/queue/x"),
    ],
)
def test_what_is_not_a_clients_to_use_is_refused(dial, command, destination):
    wire = user(dial, "ann")
    wire.send(command, {"destination": destination, "id": 2})
    assert wire.fault().headers["message"] == "bad-destination"


@pytest.mark.turtleship(no_relay=True)
@pytest.mark.parametrize(
    ("command", "destination"), [("SEND", "/user/a/queue/x"), ("SUBSCRIBE", "/user/queue/x")]
)
def test_no_relay_turns_them_off(dial, command, destination):
    wire = dial().connect()
    wire.send(command, {"destination": destination, "id": 1})
    assert b"user messages" in wire.fault().body
