"""How a command is addressed, checked, ordered and retried."""

import pytest

from game.store.errors import StoreError, StoreSilent
from tests.game.core.sessions.scenes import answer, come_back, current, drop, gist, send, watcher


@pytest.mark.parametrize("path", ["session/{}/skip-turn", "session/{}/skipTurn", "skip-turn", "skipTurn"])
def test_every_way_to_address_a_command_is_the_same_command(playing, path):
    ann = playing[0]
    body = {} if "{}" in path else {"sessionId": ann.session_id}
    assert current(answer(ann, path.format(ann.session_id), body)) == "bob"


def test_a_body_may_be_empty_or_mislabelled_or_hold_unknown_fields(playing):
    ann, bob, cho = playing
    path = f"session/{ann.session_id}/skip-turn"
    assert current(answer(ann, path, b"")) == "bob"
    assert current(send(bob.wire, path, {"userId": "bob"}, content_type="text/xml")[-1].json) == "cho"
    assert current(answer(cho, path, {"sessionId": "the path wins", "mood": [1, {}]})) == "ann"


def test_an_unknown_verb_is_told_the_known_ones(waiting):
    ann = waiting[0]
    in_session, plain = answer(ann, f"session/{ann.session_id}/open"), answer(ann, "dance", b"not JSON")
    assert in_session["errorType"] == plain["errorType"] == "INVALID_MESSAGE_TYPE"
    assert set(in_session["message"].removesuffix(".").partition(": ")[2].split(", ")) == {
        *(
            "get-state",
            "start-game",
            "add-bot",
            "pause",
            "unpause",
            "delete",
            "leave",
            "register-order",
            "start-playing",
        ),
        *("coin", "next-turn", "skip-turn", "continue-lee-soon-sin"),
        *("kick", "make-president", "say", "rematch", "set-options", "get-chat"),
    }
    assert all(verb in plain["message"] for verb in ("create-session", "coin", "chord", "move"))


def test_an_entrance_is_no_verb_of_a_session(waiting):
    assert waiting[0].refused("join-session") == "INVALID_MESSAGE_TYPE"


@pytest.mark.parametrize("body", [{}, {"sessionId": 5}, {"sessionId": " "}])
def test_a_plain_verb_needs_a_session_id(ann, body):
    refusal = answer(ann, "skip-turn", body)
    assert (refusal["errorType"], "`sessionId`" in refusal["message"]) == ("INVALID_REQUEST", True)


def test_of_several_mistakes_the_earliest_check_answers(url, waiting):
    ann, bob, _ = waiting
    stranger = watcher(url, ann)
    assert answer(stranger, "session/none/dance", b"{")["errorType"] == "SESSION_NOT_FOUND"
    assert answer(stranger, f"session/{ann.session_id}/dance", b"{")["errorType"] == "INVALID_MESSAGE_TYPE"
    assert stranger.refused("start-playing", force=[]) == "INVALID_REQUEST"
    assert stranger.refused("start-playing") == "PLAYER_NOT_FOUND"
    assert bob.refused("start-playing") == "NOT_PRESIDENT"
    assert bob.refused("coin", coinType="third") == "GAME_NOT_STARTED"
    ann.do("start-game")
    ann.do("start-playing", force=True)
    assert bob.refused("coin", coinType="third") == "NOT_CURRENT_TURN"
    assert ann.refused("coin", coinType="third") == "INVALID_COIN_TYPE"


@pytest.mark.parametrize("verb", ["start-game", "delete", "add-bot", "set-options"])
def test_some_commands_are_the_presidents(waiting, verb):
    ann, bob, _ = waiting
    assert bob.refused(verb) == "NOT_PRESIDENT"
    assert bob.refused(verb, userId="ann") == "PLAYER_NOT_FOUND"
    assert ann.do(verb)["version"] == 4


def test_get_state_with_anothers_user_id_gives_the_senders_own_view(playing):
    state = playing[1].do("get-state", userId="ann")
    assert (state["isMyTurn"], state["isPresident"]) == (False, False)


def test_everyone_sees_simultaneous_commands_in_one_order(waiting):
    waiting[0].do("start-game")
    for player in waiting:
        player.news()
    for player in waiting:
        player.wire.send("SEND", {"destination": f"/app/session/{player.session_id}/register-order"})
    seen = [[player.next_step()[1] for _ in waiting] for player in waiting]
    assert [[state["version"] for state in states] for states in seen] == [[5, 6, 7]] * 3
    assert seen[1] == seen[2]


def test_only_the_sender_gets_its_request_id_back(playing):
    ann, bob, _ = playing
    path = f"session/{ann.session_id}"
    for verb, request_id in [("skip-turn", "ok"), ("skip-turn", "No_2-"), ("get-state", "x" * 64)]:
        [frame] = send(ann.wire, f"{path}/{verb}", request_id=request_id)
        assert frame.headers["request-id"] == request_id
    assert ["request-id" in frame.headers for frame in bob.wire.drain()] == [False, False]
    [created] = send(ann.wire, "create-session", {"userId": 1, "name": "A"}, request_id="new")
    assert created.headers["request-id"] == "new"


@pytest.mark.parametrize("request_id", ["", "x" * 65, "two words", "번호"])
def test_a_malformed_request_id_is_refused(playing, request_id):
    ann = playing[0]
    [frame] = send(ann.wire, f"session/{ann.session_id}/skip-turn", request_id=request_id)
    assert (frame.json["errorType"], "request-id" in frame.json["message"]) == ("INVALID_REQUEST", True)


def test_a_repeat_gets_the_current_state_alone_even_on_a_new_connection(url, playing):
    ann, bob, _ = playing
    ann.do("skip-turn", request_id="once")
    drop(ann, bob)
    ann = come_back(url, ann)
    bob.news()
    assert ann.command("skip-turn", "once") == [ann.state()]
    assert bob.news() == []


def test_request_ids_belong_to_a_seat_and_only_accepted_ones_count(playing):
    ann, bob, _ = playing
    assert bob.refused("skip-turn", request_id="1") == "NOT_CURRENT_TURN"
    ann.do("skip-turn", request_id="1")
    assert bob.refused("skip-turn", request_id="1", userId="ann") == "PLAYER_NOT_FOUND"
    assert current(bob.do("skip-turn", request_id="1")) == "cho"


def test_a_seats_last_sixteen_request_ids_are_remembered(playing):
    ann = playing[0]
    for number in range(17):
        for player in playing:
            version = player.do("skip-turn", request_id=f"n{number}")["version"]
    assert ann.do("skip-turn", request_id="n1")["version"] == version
    assert ann.do("skip-turn", request_id="n0")["version"] == version + 1


@pytest.mark.parametrize(
    ("fault", "is_written", "code"),
    [
        (StoreError, False, "INTERNAL_SERVER_ERROR"),
        (StoreSilent, False, "NETWORK_TIMEOUT"),
        (StoreSilent, True, "NETWORK_TIMEOUT"),
    ],
)
def test_a_retry_after_a_store_fault_applies_once(playing, store, fault, is_written, code):
    ann, bob, _ = playing
    store.fault, store.writes_before_fault = fault, is_written
    assert ann.refused("skip-turn", request_id="try") == code
    store.fault = None
    assert current(ann.do("skip-turn", request_id="try")) == "bob"
    assert gist(bob.news()) == ["GAME_PLAYING"]
