"""Bans and the lock."""

import jwt
import pytest

from tests.game.core.sessions.scenes import (
    answer,
    chat_of,
    come_back,
    go_on,
    ids,
    listening,
    rematch,
    watcher,
    why,
)
from tests.support.players import Player

SECRET = "a secret that is long enough for HS256"
KICKED, LOCKED = ("PLAYER_NOT_FOUND", "kicked"), ("SESSION_FULL", "locked")


def test_a_kicked_player_hears_no_more_and_cannot_return_even_to_a_rematch(url, waiting):
    ann, bob, _ = listening(*waiting)
    ann.do("set-options", roomOptions={"publicChat": True})
    ann.do("kick", targetId="bob")
    assert ids(bob.news()[-1]["formerMembers"]) == ["bob"]
    bob.wire.ask("SUBSCRIBE", {"id": "again", "destination": f"/topic/session/{bob.session_id}"})
    assert why(bob.join(ann.code)) == why(bob.command("get-state")[-1]) == KICKED
    assert why(answer(bob, "watch-session", {"entryCode": ann.code})) == KICKED
    ann.command("say", text="Peace at last")
    ann.do("delete")
    code = go_on(ann)["entryCode"]
    assert (bob.news(), why(Player(url, "bob").join(code))) == ([], KICKED)


def test_without_a_ban_they_can_join_again_and_keep_their_forfeits(waiting):
    ann, bob, _ = waiting
    ann.do("set-options", roomOptions={"lateJoin": True})
    ann.do("start-game")
    ann.do("start-playing", force=True)
    ann.do("skip-turn")
    for coin in ("first", "second"):
        bob.do("coin", coinType=coin, state="head")
    ann.do("kick", targetId="bob", ban=False)
    assert bob.join(ann.code)["board"]["losses"] == {"bob": 1}
    ann.do("delete")
    assert bob.news()[-1]["result"]


@pytest.mark.turtleship(jwt_secret=SECRET)
def test_a_jwt_is_barred_on_any_connection_and_proves_an_awaited_id(url):
    def device(user_id):
        return Player(url, user_id, {"passcode": jwt.encode({"sub": user_id}, SECRET)})

    ann = device("ann")
    ann.create()
    for guest in ("bob", "cho"):
        device(guest).join(ann.code)
    ann.do("kick", targetId="bob")
    spy = device("bob").watch(ann.session_id)
    for verb in ("join-session", "resume-session", "watch-session"):
        assert why(device("bob").enter(verb, entryCode=ann.code)) == KICKED
    ann.do("set-options", roomOptions={"locked": True})
    ann.do("delete")
    code = go_on(ann)["entryCode"]
    assert (spy.news(), why(spy.command("get-state")[-1])) == ([], KICKED)
    assert ids(device("cho").join(code)["members"]) == ["ann", "cho"]


def test_a_locked_room_takes_nobody_new_between_games_either(url, waiting):
    ann, bob, _ = waiting
    screen, dan = watcher(url, ann), Player(url, "dan")
    ann.do("set-options", roomOptions={"locked": True, "keepSeconds": 3_600})
    for _ in ("before the end", "after it"):
        assert why(dan.join(ann.code)) == why(dan.enter("watch-session", entryCode=ann.code)) == LOCKED
        ann.command("delete")
    assert rematch(come_back(url, bob))["sessionId"] == screen.state()["rematch"]["sessionId"]
    go_on(ann)
    ann.do("set-options", roomOptions={"locked": None})
    assert "dan" in ids(dan.join(ann.code)["members"])


def test_a_locked_room_that_everyone_has_left_opens_again_without_its_chat(url, waiting):
    ann, *_ = listening(*waiting)
    ann.do("set-options", roomOptions={"locked": True, "keepSeconds": 3_600})
    ann.command("say", text="Between us")
    ann.do("delete")
    for player in waiting:
        assert why(Player(url, "dan").join(ann.code)) == LOCKED
        player.do("leave")
    dan = Player(url, "dan")
    assert why(dan.enter("watch-session", entryCode=ann.code)) == LOCKED
    state = dan.join(ann.code)
    assert (state["isPresident"], state["roomOptions"].get("locked")) == (True, None)
    assert chat_of(*listening(dan)) == []


def test_a_ban_also_silences_the_rooms_earlier_games(waiting):
    ann, bob, cho = listening(*waiting)
    ann.do("set-options", roomOptions={"keepSeconds": 3_600})
    ann.do("delete")
    go_on(ann)
    listening(ann)
    ann.do("kick", targetId="bob")
    cho.command("say", text="Is he gone?")
    assert ann.news()[-1]["data"] == {"text": "Is he gone?"}
    assert [each for each in bob.news() if "data" in each] == []
    assert why(bob.command("get-chat")[-1]) == KICKED


def test_a_ban_holds_the_chat_shut_after_the_rooms_last_game_has_gone(broker, waiting):
    ann, bob, _ = listening(*waiting)
    ann.do("set-options", roomOptions={"keepSeconds": 3_600})
    ann.do("delete")
    go_on(ann)
    ann.do("kick", targetId="bob")
    ann.command("say", text="Peace at last")
    ann.do("set-options", roomOptions={"keepSeconds": None})
    ann.do("delete")
    broker.advance(600)
    assert bob.refused("get-chat") == "SESSION_NOT_FOUND"
    first_id = bob.session_id
    go_on(bob)
    assert chat_of(*listening(bob)) == []
    assert answer(bob, f"session/{first_id}/get-chat")["errorType"] == "SESSION_NOT_FOUND"
