"""`rematch`: one new session for the players of a finished one."""

import asyncio

import pytest

from tests.game.core.sessions.scenes import TOKEN, come_back, drop, go_on, ids, rematch, send, watcher, why
from tests.support.players import Player, caught_up, seat_table


@pytest.fixture
def finished(url):
    players = seat_table(
        url, "ann", "bob", "cho", options={"forfeit": "Sing"}, roomOptions={"handover": True}
    )
    players[0].do("add-bot")
    players[0].do("start-game")
    drop(players[2], players[0])
    players[0].do("delete")
    return caught_up(players[:2]) + players[2:]


def test_the_first_presides_over_the_same_game_options_and_bots(url, finished):
    ann, bob, _ = finished
    screen, old = watcher(url, ann), ann.state()
    answer = send(bob.wire, f"session/{bob.session_id}/rematch", request_id="again")[-1]
    new = answer.json
    assert (answer.headers["destination"], answer.headers["request-id"]) == ("/topic/session-joined", "again")
    assert (new["isPresident"], new["gameState"], ids(new["members"])) == (
        True,
        "WAITING_ROOM",
        ["bob", "bot-1"],
    )
    assert (new["board"]["forfeit"], new["roomOptions"]) == ("Sing", old["roomOptions"])
    assert (ids(new["awaitedPlayers"]), new["resumeToken"] != bob.token) == (["ann", "cho"], True)
    [told] = screen.news()
    assert told["rematch"] == {"sessionId": new["sessionId"], "entryCode": new["entryCode"]}
    assert (told["version"], told["result"]) == (old["version"] + 1, old["result"])
    joined = rematch(ann)
    assert (joined["sessionId"], ids(joined["awaitedPlayers"]), screen.news()) == (
        new["sessionId"],
        ["cho"],
        [],
    )


def test_someone_who_was_away_finds_it_and_joins(url, finished):
    ann, _, cho = finished
    new = rematch(ann)
    back = come_back(url, cho)
    assert back.state()["rematch"]["sessionId"] == new["sessionId"]
    assert ids(rematch(back)["players"]) == ["ann", "bot-1", "cho"]


def test_resuming_a_finished_seat_elsewhere_does_not_take_the_rematch_away(url, finished):
    ann = finished[0]
    come_back(url, ann).wire.close()
    assert rematch(ann)["isPresident"]


def test_two_at_once_make_one_game(url, store, finished):
    ann, bob, _ = finished
    store.may_commit.clear()
    for player in (ann, bob):
        player.wire.send("SEND", {"destination": f"/app/session/{ann.session_id}/rematch"})
    Player(url)  # by the time that it has subscribed, the broker has read both
    store.may_commit.set()
    answers = [player.until(lambda state: "resumeToken" in state) for player in (ann, bob)]
    assert answers[0]["sessionId"] == answers[1]["sessionId"]
    assert sorted(answer["isPresident"] for answer in answers) == [False, True]


@pytest.mark.parametrize("body", [{}, {"resumeToken": TOKEN}])
def test_asking_twice_gives_the_same_seat_and_both_tokens_hold_it(url, finished, body):
    first, again = rematch(finished[0], **body), rematch(come_back(url, finished[0]), **body)
    assert (again["sessionId"], ids(again["members"])) == (first["sessionId"], ["ann", "bot-1"])
    assert all(Player(url).resume(each["resumeToken"])["isPresident"] for each in (first, again))


def test_an_awaited_id_is_kept_for_its_old_seat_for_ten_minutes(broker, url, finished):
    ann, bob, _ = finished
    code = go_on(ann)["entryCode"]
    assert why(Player(url, "bob").join(code)) == ("PLAYER_ALREADY_JOINED", "awaited")
    assert ids(rematch(bob)["awaitedPlayers"]) == ["cho"]
    broker.advance(600)
    assert "awaitedPlayers" not in ann.state()
    assert "cho" in ids(Player(url, "cho").join(code)["members"])


def test_it_does_not_give_away_the_seat_of_a_stranger_with_the_same_user_id(url, finished):
    ann, bob, _ = finished
    code = go_on(ann)["entryCode"]
    ann.do("kick", targetId="bob", ban=False)
    Player(url, "bob").join(code)
    assert rematch(bob)["errorType"] == "PLAYER_ALREADY_JOINED"


def test_a_guest_who_asks_first_and_goes_hands_over_even_without_handover(broker, url):
    ann, bob = seat_table(url, "ann", "bob")
    ann.do("delete")
    go_on(bob)
    go_on(ann)
    drop(bob, ann)
    broker.advance(15)
    assert ann.state()["isPresident"]


def test_the_president_chooses_the_next_game_even_after_a_guest_has_asked(finished):
    ann, bob, _ = finished
    assert why(rematch(bob, game="2048")) == ("NOT_PRESIDENT", None)
    first = go_on(bob, game="lee-soon-sin")
    assert why(rematch(ann, game="minesweeper")) == ("SESSION_FULL", "too-many-players")
    assert "lee-soon-sin" in rematch(ann, game="chess")["message"]
    race = go_on(ann, game=2048)
    assert (race["sessionId"], race["game"], "options" in race) == (first["sessionId"], "2048", False)
    assert set(ann.do("start-game")["board"]["players"]) == {"ann", "bob", "bot-1"}


def test_options_that_are_left_out_stay(finished):
    assert rematch(finished[0], options={"turnSeconds": -1})["errorType"] == "INVALID_REQUEST"
    assert rematch(finished[0], options={"turnSeconds": 9})["options"] == {
        "forfeit": "Sing",
        "turnSeconds": 9,
    }


def test_bots_make_way_in_a_smaller_game(url):
    ann, bob = seat_table(url, "ann", "bob")
    ann.do("add-bot")
    ann.do("delete")
    assert ids(rematch(ann, game="minesweeper")["members"]) == ["ann"]
    assert rematch(bob)["gameState"] == "GAME_PLAYING"


def test_someone_two_games_behind_joins_the_latest(finished):
    ann, bob, _ = finished
    ann.watch(rematch(ann)["sessionId"]).do("delete")
    third = rematch(ann)
    assert rematch(bob)["sessionId"] == bob.state()["rematch"]["sessionId"] == third["sessionId"]


def test_it_is_refused_too_early_too_late_and_without_a_seat(url, finished):
    ann, bob, _ = finished
    assert rematch(watcher(url, ann))["errorType"] == "PLAYER_NOT_FOUND"
    assert rematch(ann, resumeToken=ann.token)["errorType"] == "INVALID_REQUEST"
    ann.watch(rematch(ann)["sessionId"])
    assert rematch(ann)["errorType"] == "WRONG_GAME_STATE"
    assert "awaitedPlayers" not in ann.do("start-game")
    refusal = rematch(bob)
    assert (refusal["errorType"], refusal["sessionId"]) == ("GAME_IN_PROGRESS", bob.session_id)


def test_a_duel_against_a_bot_starts_again_at_once(broker, ann):
    ann.create(game="minesweeper")
    ann.do("add-bot")
    broker.advance(300)
    assert ann.state()["result"]
    assert rematch(ann)["gameState"] == "GAME_PLAYING"


@pytest.mark.turtleship(max_sessions=2)
def test_a_finished_session_that_has_taken_a_step_is_still_evicted_and_deleted(broker, url, store, finished):
    ann = finished[0]
    broker.advance(300)
    rematch(ann)
    assert Player(url).create()["version"] == 1
    assert ann.refused("get-state") == "SESSION_NOT_FOUND"
    broker.advance(3 * 86_400)
    assert {asyncio.run(store.count(index)) for index in store.indexes} == {0}
