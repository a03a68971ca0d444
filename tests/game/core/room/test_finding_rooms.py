"""`list-sessions`, `watch-session`, and `resume-session` by code."""

import jwt
import pytest

from tests.game.core.sessions.scenes import answer, come_back, drop, ids, listener, send
from tests.support.players import Player

LISTED = {"listed": True}
SECRET = "a secret that is long enough for HS256"


def rooms(url, **body):
    [frame] = send(listener(url, "/user/queue/sessions"), "list-sessions", body, request_id="rooms")
    assert frame.headers["request-id"] == "rooms"
    return frame.json["sessions"]


def codes(url, **body):
    return [room["entryCode"] for room in rooms(url, **body)]


def test_only_listed_rooms_are_shown_newest_first(broker, url, ann):
    Player(url, "bob").create()
    ann.create(roomOptions=LISTED)
    broker.advance(1)
    duel = Player(url, "cho").create(game="minesweeper", roomOptions=LISTED)["entryCode"]
    coins = {"game": "lee-soon-sin", "host": "Ann", "seats": 1, "maxSeats": 32, "gameState": "WAITING_ROOM"}
    assert rooms(url)[1] == {"entryCode": ann.code} | coins
    assert (codes(url), codes(url, game="Minesweeper"), codes(url, game=2048)) == (
        [duel, ann.code],
        [duel],
        [],
    )
    assert "lee-soon-sin" in answer(ann, "list-sessions", {"game": "chess"})["message"]


@pytest.mark.parametrize("late_join", [False, True])
def test_a_room_is_listed_for_as_long_as_it_can_be_joined(url, ann, late_join):
    ann.create(roomOptions=LISTED | {"lateJoin": late_join})
    for _ in range(31):
        ann.do("add-bot")
    assert codes(url) == []
    ann.do("kick", targetId="bot-1")
    assert codes(url) == [ann.code]
    ann.do("start-game")
    assert codes(url) == [ann.code] * late_join
    ann.do("delete")
    assert codes(url) == []


def test_the_list_is_bounded_and_deserted_rooms_give_way(broker, url, ann):
    for _ in range(50):
        answer(ann, "create-session", {"userId": "ann", "name": "Ann", "roomOptions": LISTED})
    broker.advance(1)
    bob = Player(url, "bob")
    bob.create(roomOptions=LISTED)
    assert (len(codes(url)), codes(url)[0]) == (50, bob.code)
    drop(bob, Player(url).watch(bob.session_id))
    assert bob.code not in codes(url)


def test_a_deserted_room_is_listed_again_when_someone_returns(url, ann):
    ann.create(roomOptions=LISTED)
    ann.do("add-bot")
    drop(ann, Player(url).watch(ann.session_id))
    assert codes(url) == []
    come_back(url, ann)
    assert codes(url) == [ann.code]


def test_a_code_lets_anyone_watch_with_no_seat(url, playing):
    ann = playing[0]
    [frame] = send(ann.wire, "watch-session", {"entryCode": f"{ann.code[:3]} {ann.code[3:]}"})
    assert frame.headers["destination"] == "/topic/session-joined"
    assert frame.json == ann.state() | {"isMyTurn": False, "isPresident": False}


@pytest.mark.turtleship(max_wrong_codes=2)
def test_wrong_codes_count_as_for_a_join(ann, waiting):
    tries = ["123456", "12", waiting[0].code]
    refusals = [answer(ann, "watch-session", {"entryCode": code})["errorType"] for code in tries]
    assert refusals == ["INVALID_ENTRY_CODE", "INVALID_ENTRY_CODE", "RATE_LIMIT_EXCEEDED"]


def test_without_a_jwt_a_code_never_gives_a_seat(url, waiting):
    bob = Player(url, "bob", {"login": "bob"})
    assert bob.enter("resume-session", entryCode=waiting[0].code)["errorType"] == "PLAYER_NOT_FOUND"
    assert "resumeToken" in bob.enter("resume-session")["message"]


@pytest.mark.turtleship(jwt_secret=SECRET)
def test_with_a_jwt_a_code_moves_ones_own_seat_to_another_device(url):
    def device(user_id):
        return Player(url, user_id, {"passcode": jwt.encode({"sub": user_id}, SECRET)})

    phone, laptop = device("ann"), device("ann")
    phone.create()
    assert device("bob").enter("resume-session", entryCode=phone.code)["errorType"] == "PLAYER_NOT_FOUND"
    state = laptop.enter("resume-session", entryCode=phone.code)
    assert (ids(state["members"]), state["isPresident"]) == (["ann"], True)
    assert phone.news()[0]["errorType"] == "CONNECTION_LOST"
    assert all(device("ann").resume(token)["isPresident"] for token in {phone.token, laptop.token})
