"""Who hears what, and where."""

import pytest

from tests.game.core.sessions.scenes import gist, listener, send, watcher
from tests.support.players import Player

CREATED, JOINED, USER_ERRORS = "/topic/session-created", "/topic/session-joined", "/user/queue/errors"
ZED = {"userId": "zed", "name": "Zed"}


def places(frames):
    return [frame.headers["destination"] for frame in frames]


def test_only_the_connection_that_asked_hears_an_entrance(url):
    asker, bystander = listener(url, CREATED, JOINED), listener(url, CREATED, JOINED)
    [created] = send(asker, "create-session", {"userId": "ann", "name": "Ann"})
    [joined] = send(asker, "join-session", ZED | {"entryCode": created.json["entryCode"]})
    [resumed] = send(asker, "resume-session", {"resumeToken": joined.json["resumeToken"]})
    assert places([created, joined, resumed]) == [CREATED, JOINED, JOINED]
    assert created.headers["content-type"] == "application/json"
    assert bystander.drain() == []


def test_a_step_reaches_every_subscriber_once_and_no_other_session(url, waiting):
    ann, bob, cho = waiting
    screen, neighbour = watcher(url, ann), Player(url, "dee")
    neighbour.create()
    assert gist(ann.command("start-game")) == ["ORDER_REGISTER"]
    for subscriber in (bob, cho, screen):
        assert places(subscriber.wire.drain()) == [f"/topic/session/{ann.session_id}"]
    assert neighbour.news() == []


def test_subscribing_sends_nothing_and_get_state_answers_only_its_sender(url, waiting):
    ann = waiting[0]
    topic = f"/topic/session/{ann.session_id}"
    screen = listener(url)
    assert screen.subscribe(topic) == []
    [frame] = send(screen, f"session/{ann.session_id}/get-state")
    assert (frame.headers["destination"], frame.json["entryCode"]) == (topic, ann.code)
    assert ann.news() == []


def test_an_unknown_session_may_be_subscribed_to(url):
    [frame] = send(listener(url, "/topic/session/none", "/topic/session/none/errors"), "session/none/leave")
    assert frame.headers["destination"] == "/topic/session/none/errors"
    assert (frame.json["errorType"], frame.json["sessionId"]) == ("SESSION_NOT_FOUND", "none")


def test_a_seated_players_refusal_goes_once_to_each_errors_subscriber(url, playing):
    ann, bob, _ = playing
    screen = watcher(url, ann)
    heard = [send(bob.wire, f"session/{bob.session_id}/skip-turn"), ann.wire.drain(), screen.wire.drain()]
    for frames in heard:
        assert places(frames) == [f"/topic/session/{ann.session_id}/errors"]
        assert frames[0].json == {
            "errorType": "NOT_CURRENT_TURN",
            "kind": "refusal",
            "message": "It is Ann's turn.",
            "sessionId": ann.session_id,
            "userId": "bob",
        }


def test_a_refusal_up_to_the_seat_check_goes_to_nobody_else(url, playing):
    ann, bob, _ = playing
    assert bob.refused("dance") == "INVALID_MESSAGE_TYPE"
    assert bob.refused("coin") == "INVALID_REQUEST"
    assert bob.refused("skip-turn", userId="ann") == "PLAYER_NOT_FOUND"
    assert watcher(url, ann).refused("skip-turn") == "PLAYER_NOT_FOUND"
    assert Player(url, "dee").join(ann.code)["errorType"] == "GAME_IN_PROGRESS"
    assert ann.news() == []


def test_a_refusal_prefers_the_sessions_errors_topic_to_the_users_queue(url):
    wire = listener(url, USER_ERRORS)
    assert places(send(wire, "session/none/leave")) == [USER_ERRORS]
    wire.subscribe("/topic/session/none/errors")
    assert places(send(wire, "session/none/leave")) == ["/topic/session/none/errors"]


@pytest.mark.parametrize(
    ("verb", "topic"),
    [
        ("create-session", CREATED),
        ("join-session", JOINED),
        ("quick-match", JOINED),
        ("resume-session", JOINED),
    ],
)
def test_a_refused_entrance_falls_back_on_the_topic_that_would_have_answered(url, verb, topic):
    wire = listener(url, CREATED, JOINED)
    assert places(send(wire, verb)) == [topic]
    wire.subscribe(USER_ERRORS)
    assert places(send(wire, verb)) == [USER_ERRORS]


def test_a_refusal_with_nowhere_to_go_is_a_stomp_error_for_a_connection_with_no_seat(url):
    wire = listener(url)
    wire.send("SEND", {"destination": "/app/session/none/leave"})
    error = wire.fault()
    assert error.headers["message"] == "session-not-found"
    assert b"SESSION_NOT_FOUND" in error.body
    assert USER_ERRORS.encode() in error.body


def test_a_refusal_with_nowhere_to_go_never_costs_a_seat(url, waiting):
    ann = waiting[0]
    deaf = listener(url)
    assert send(deaf, "join-session", ZED | {"entryCode": ann.code}) == []
    assert send(deaf, f"session/{ann.session_id}/delete") == []
    assert gist(ann.news()) == ["WAITING_ROOM", ("NOT_PRESIDENT", "zed")]


def test_a_refused_entrance_does_not_give_the_sessions_id_away(url, playing):
    refusal = Player(url, "dee").join(playing[0].code)
    assert (refusal["sessionId"], refusal["userId"]) == (None, "dee")


@pytest.mark.parametrize("topic", ["/topic/session/{}", "/topic/session/{}/errors", CREATED, USER_ERRORS])
def test_no_client_can_publish_as_the_broker(url, ann, topic):
    forger = listener(url)
    forger.send("SEND", {"destination": topic.format(ann.create()["sessionId"])}, "{}")
    assert forger.fault().headers["message"] == "bad-destination"
    assert ann.news() == []


def test_a_plain_topic_reaches_its_sender_too_and_keeps_nothing(url):
    sender, other = listener(url, "/topic/chat"), listener(url, "/topic/chat")
    assert [frame.body for frame in sender.ask("SEND", {"destination": "/topic/chat"}, "hi")] == [b"hi"]
    assert [frame.body for frame in other.drain()] == [b"hi"]
    assert listener(url).subscribe("/topic/chat") == []


@pytest.mark.turtleship(error_prefix=True)
def test_the_error_prefix_goes_on_refusals_and_events(playing):
    ann, bob, _ = playing
    bob.refused("delete")
    bob.do("leave")
    assert gist(ann.news())[:2] == [("ERROR_NOT_PRESIDENT", "bob"), ("ERROR_PLAYER_DISCONNECTED", "bob")]
