"""Creating, joining, and holding several seats."""

import json
from random import Random
from uuid import UUID

import jwt
import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from tests.game.core.sessions.scenes import TOKEN, current, drop, gist, ids
from tests.support.players import Player, coin_table

SECRET = "s" * 32


def test_a_join_is_answered_with_a_token_and_shown_to_the_session_without_it(url, ann):
    bob = Player(url, "bob")
    joined = bob.join(ann.create()["entryCode"], profileImageUrl="https://example.com/bob.png")
    assert joined["players"][1] == {
        "userId": "bob",
        "name": "Bob",
        "profileImageUrl": "https://example.com/bob.png",
    }
    assert (joined["version"], joined["isPresident"]) == (2, False)
    assert joined.pop("resumeToken") != ann.token
    assert ann.news() == [joined | {"isPresident": True}]


def test_a_join_checks_the_code_then_the_phase_then_the_user_then_the_room(url, ann):
    code = ann.create()["entryCode"]
    guest = Player(url)
    for number in range(31):
        assert len(guest.join(code, userId=number)["players"]) == number + 2
    late = Player(url, "dee")
    assert late.join(code)["errorType"] == "SESSION_FULL"
    assert late.join(code, userId="ann")["errorType"] == "PLAYER_ALREADY_JOINED"
    ann.do("start-game")
    assert late.join(code, userId="ann")["errorType"] == "GAME_IN_PROGRESS"
    assert late.join("123456", userId="ann")["errorType"] == "INVALID_ENTRY_CODE"
    ann.do("delete")
    assert late.join(code)["errorType"] == "INVALID_ENTRY_CODE"


def test_a_dropped_players_seat_cannot_be_joined_into(url, waiting):
    ann, bob, _ = waiting
    drop(bob, ann)
    assert Player(url, "bob").join(ann.code)["errorType"] == "PLAYER_ALREADY_JOINED"


@pytest.mark.turtleship(seed=1)
def test_a_code_is_never_the_reserved_one_nor_one_in_use(ann, monkeypatch):
    draws = iter([123456, 42, 42, 7, 7])
    monkeypatch.setattr(Random, "randrange", lambda *_: next(draws))
    assert [ann.create()["entryCode"] for _ in range(2)] == ["000042", "000007"]
    ann.do("delete")
    assert ann.create()["entryCode"] == "000007"


def test_a_seed_repeats_codes_and_tosses_but_no_secret():
    def play(seed):
        with ThreadedBroker(Settings(port=0, log_level="warning"), seed) as broker:
            ann, bob = coin_table(broker.url, "ann", "bob")
            tosses = []
            for player in (ann, bob) * 6:
                tosses.append(player.do("coin", coinType="first")["firstCoinState"])
                player.do("skip-turn")
            return ann.code, tosses, UUID(ann.session_id), ann.token

    first, again, other = play(7), play(7), play(8)
    assert [a == b for a, b in zip(first, again, strict=True)] == [True, True, False, False]
    assert [a == b for a, b in zip(first, other, strict=True)] == [False] * 4
    assert set(first[1]) == {"head", "tail"}


def test_one_connection_can_play_a_whole_table(ann):
    ann.join(ann.create()["entryCode"], userId="bob")
    assert ann.refused("start-game") == "INVALID_REQUEST"
    assert ann.do("start-game", userId="ann")["isPresident"]
    assert not ann.do("register-order", userId="bob")["isPresident"]
    ann.do("register-order", userId="ann")
    ann.do("start-playing", userId="ann")
    assert [ann.do("get-state", userId=seat)["isMyTurn"] for seat in ("bob", "ann", None)] == [
        True,
        False,
        False,
    ]
    state = ann.do("skip-turn", userId="bob")
    assert (current(state), state["isMyTurn"]) == ("ann", False)


def test_several_seats_see_another_connections_step_as_the_first_of_them(url, ann):
    ann.join(ann.create()["entryCode"], userId="bob")
    ann.news()
    Player(url, "cho").join(ann.code)
    assert [state["isPresident"] for state in ann.news()] == [True]


def test_a_repeated_create_or_join_with_its_own_token_resumes_the_seat(url, ann):
    created = ann.create(resumeToken=TOKEN)
    assert created["resumeToken"] == TOKEN
    assert ann.create(resumeToken=TOKEN) == created

    bob = Player(url, "bob")
    bob.join(ann.code, resumeToken=TOKEN * 2)
    ann.do("start-game")
    drop(bob, ann)
    again = Player(url, "bob")
    assert again.join(ann.code, resumeToken=TOKEN * 2)["gameState"] == "ORDER_REGISTER"
    assert ids(again.do("register-order")["members"]) == ["ann", "bob"]


def test_a_token_that_holds_another_seat_is_not_a_repeat(url, ann):
    ann.create(resumeToken=TOKEN)
    other_code = Player(url, "dee").create()["entryCode"]
    twin = Player(url, "ann")
    for refusal in (
        twin.create(resumeToken=TOKEN, userId="bob"),
        twin.create(resumeToken=TOKEN, game="2048"),
        twin.join(other_code, resumeToken=TOKEN),
    ):
        assert refusal["errorType"] == "INVALID_REQUEST"
        assert "resumeToken" in refusal["message"]
    assert ann.news() == []


@pytest.mark.turtleship(jwt_secret=SECRET)
def test_a_jwt_holder_enters_only_as_its_subject(url):
    ann, bob = (Player(url, who, {"passcode": jwt.encode({"sub": who}, SECRET)}) for who in ("ann", "bob"))
    ann.create()
    refusals = bob.create(userId="ann"), bob.join(ann.code, userId="cho"), bob.resume(ann.token)
    assert [refusal["errorType"] for refusal in refusals] == ["PLAYER_NOT_FOUND"] * 3
    assert gist([bob.join(ann.code)]) == ["WAITING_ROOM"]


def test_a_retry_that_overlaps_its_first_try_gets_the_same_seat(url, store, waiting):
    body = json.dumps({"entryCode": waiting[0].code, "userId": "dan", "name": "Dan", "resumeToken": TOKEN})
    tries = [Player(url), Player(url)]
    store.may_commit.clear()
    for player in tries:
        player.wire.send("SEND", {"destination": "/app/join-session"}, body)
        Player(url)  # by the time that it has subscribed, the broker has read the command
    store.may_commit.set()
    assert tries[1].wire.frame().json["resumeToken"] == TOKEN
    assert len(waiting[0].state()["members"]) == 4


@pytest.mark.parametrize("verb", ["resume-session", "watch-session"])
def test_an_answer_is_not_overtaken_by_the_next_state(url, store, waiting, verb):
    ann, bob, cho = waiting
    body = json.dumps({"resumeToken": bob.token, "entryCode": bob.code})
    store.may_commit.clear()
    for player, path in [
        (cho, f"session/{ann.session_id}/leave"),
        (bob, verb),
        (ann, f"session/{ann.session_id}/delete"),
    ]:
        player.wire.send("SEND", {"destination": f"/app/{path}"}, body)
        Player(url)
    store.may_commit.set()
    assert [bob.next_step()[1]["version"] for _ in range(3)] == [4, 4, 5]
