"""--test-controls, used as a test in another language would use them."""

import json

import pytest

from broker import Settings
from game import ErrorType
from tests.support.players import Player, Wire, coin_table
from tests.support.processes import BrokerProcess
from tests.support.waiting import until

pytestmark = pytest.mark.turtleship(test_controls=True)


def control(wire, name, **body):
    return wire.ask("SEND", {"destination": f"/app/test/{name}"}, json.dumps(body))


@pytest.fixture
def table(turtleship_broker):
    return coin_table(turtleship_broker.url, "ann", "bo", "cy")


def test_advance_has_published_its_steps_by_its_receipt(table):
    ann = table[0]
    assert control(ann.wire, "advance", seconds=500) == []
    assert control(ann.wire, "advance", seconds="100.5")[-1].json["gameState"] == "LEE_SOON_SIN"


def test_drop_cuts_that_player_who_can_come_back(turtleship_broker, table):
    ann, bo, _ = table
    *events, state = (each.json for each in control(ann.wire, "drop", sessionId=ann.session_id, userId="bo"))
    assert [(each["errorType"], each["userId"]) for each in events] == [("PLAYER_DISCONNECTED", "bo")]
    assert [member["connected"] for member in state["members"]] == [True, False, True]
    assert (bo.wire.frame(), bo.wire.close_code) == (None, 1006)
    assert "version" in Player(turtleship_broker.url).resume(bo.token)


def test_a_player_can_drop_itself(table):
    ann, bo, _ = table
    bo.wire.send(
        "SEND", {"destination": "/app/test/drop"}, json.dumps({"sessionId": bo.session_id, "userId": "bo"})
    )
    assert ann.next_step()[0] == ["PLAYER_DISCONNECTED"]


def test_fail_next_refuses_one_command_with_any_code(table):
    ann = table[0]
    version = ann.state()["version"]
    for code in ErrorType:
        control(ann.wire, "fail-next", errorType=code)
        assert ann.refused("skip-turn") == code
    assert ann.do("skip-turn")["version"] == version + 1


@pytest.mark.parametrize(
    ("name", "body", "says"),
    [
        ("advance", "", "seconds"),
        ("advance", '{"seconds": -1}', "seconds"),
        ("advance", '{"seconds": "nan"}', "seconds"),
        ("advance", b"\xff", "utf-8"),
        ("drop", '{"sessionId": "none", "userId": 1}', "No connected player"),
        ("fail-next", '{"errorType": "OOPS"}', "SESSION_FULL"),
        ("rewind", "", "advance, drop, fail-next, reset"),
    ],
)
def test_a_bad_control_is_an_error_that_says_why(dial, name, body, says):
    wire = dial().connect()
    wire.send("SEND", {"destination": f"/app/test/{name}"}, body)
    assert says in wire.fault().body.decode()


@pytest.mark.turtleship(test_controls=False)
def test_without_the_flag_they_do_not_exist(table):
    (refusal,) = control(table[0].wire, "advance", seconds=600)
    assert refusal.json["errorType"] == "INVALID_MESSAGE_TYPE"


@pytest.mark.parametrize("settings", [{"seed": 1}, {"test_controls": True, "store": "sqlite:games"}])
def test_a_seed_needs_the_controls_and_they_need_the_memory_store(settings):
    with pytest.raises(ValueError, match="--test-controls"):
        Settings(**settings)


def test_reset_forgets_everything_and_a_seed_then_repeats_codes_but_not_tokens():
    with BrokerProcess("--test-controls", "--seed", 7) as broker, Wire(broker.url) as wire:
        ann = Player(broker.url)
        first = ann.create()
        control(wire.connect(), "reset")
        assert ann.refused("get-state") == "SESSION_NOT_FOUND"
        second = ann.create()
        assert second["entryCode"] == first["entryCode"]
        assert second["resumeToken"] != first["resumeToken"]
        until(lambda: broker.logged("test-controls-on"))


@pytest.mark.turtleship(max_wrong_codes=1)
def test_reset_puts_the_clock_back_and_forgets_wrong_codes(turtleship_broker):
    ann, bob = Player(turtleship_broker.url), Player(turtleship_broker.url, "bob")
    today = ann.create()["createdAt"][:4]
    control(ann.wire, "advance", seconds=3 * 365 * 86_400)
    bob.join("000000")
    control(ann.wire, "reset")
    room = ann.create()
    assert int(room["createdAt"][:4]) <= int(today) + 1
    assert bob.join(room["entryCode"])["version"] == 2


def test_reset_forgets_the_queues(dial):
    wire = dial().connect()
    wire.ask("SEND", {"destination": "/queue/a"}, "before")
    control(wire, "reset")
    wire.ask("SEND", {"destination": "/queue/a"}, "after")
    wire.send("SUBSCRIBE", {"id": 1, "destination": "/queue/a"})
    assert wire.frame().body == b"after"
