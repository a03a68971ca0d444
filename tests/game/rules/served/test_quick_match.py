import json
from collections import Counter

import pytest

from tests.game.rules.served.tables import user_ids
from tests.support.players import Player


def seek(url, user_id, **body):
    player = Player(url, user_id)
    player.answer = player.enter("quick-match", **{"game": "minesweeper"} | body)
    return player


def drop(url, player):
    watcher = Player(url).watch(player.session_id)
    player.wire.cut()
    watcher.next_step()


def test_the_first_waits_the_second_starts_the_duel_and_the_third_waits_anew(url):
    ann, bob, cy = (seek(url, user_id) for user_id in ("ann", "bob", "cy"))
    assert [player.answer["gameState"] for player in (ann, bob, cy)] == [
        "WAITING_ROOM",
        "GAME_PLAYING",
        "WAITING_ROOM",
    ]
    assert ann.session_id == bob.session_id != cy.session_id
    assert user_ids(ann.next_step()[1]["players"]) == ["ann", "bob"]


def test_even_the_first_is_answered_as_a_join(url):
    body = json.dumps({"game": "Minesweeper", "userId": "ann", "name": "Ann"})
    [answer] = Player(url).wire.ask("SEND", {"destination": "/app/quick-match"}, body)
    assert answer.headers["destination"] == "/topic/session-joined"
    assert answer.json["resumeToken"]


def test_nobody_meets_their_own_user_id_and_the_oldest_is_served_first(url, advance):
    waiting = []
    for _ in range(4):
        waiting.append(seek(url, "ann").session_id)
        advance(1)
    assert len(set(waiting)) == 4
    assert [seek(url, "bob").session_id for _ in waiting] == waiting


def test_a_player_who_was_offline_for_a_moment_is_paired_with_whoever_came_meanwhile(url):
    ann = seek(url, "ann")
    drop(url, ann)
    assert seek(url, "bob").answer["gameState"] == "WAITING_ROOM"
    state = Player(url).resume(ann.token)
    assert (state["gameState"], user_ids(state["players"])) == ("GAME_PLAYING", ["ann", "bob"])


def test_two_who_are_here_do_not_wait_for_one_who_is_not(url):
    ann = seek(url, "ann")
    drop(url, ann)
    seek(url, "bob")
    assert user_ids(seek(url, "cy").answer["players"]) == ["bob", "cy"]
    assert Player(url).resume(ann.token)["errorType"] == "PLAYER_NOT_FOUND"


@pytest.mark.parametrize("verb", ["leave", "delete", "add-bot"])
def test_a_player_who_has_stopped_waiting_is_not_matched(url, verb):
    ann = seek(url, "ann")
    ann.do(verb)
    assert user_ids(seek(url, "bob").answer["members"]) == ["bob"]


def test_a_duel_made_for_a_friend_is_not_offered_to_strangers(url):
    ann = Player(url)
    ann.create(game="minesweeper")
    assert seek(url, "bob").session_id != ann.session_id


def test_a_friend_can_take_the_waiting_seat_by_its_code(url):
    ann = seek(url, "ann")
    assert Player(url, "bob").join(ann.code)["gameState"] == "GAME_PLAYING"
    assert seek(url, "cy").session_id != ann.session_id


def test_a_repeat_with_its_own_token_resumes_the_seat(url):
    first, again = (seek(url, "ann", resumeToken="a-token-of-my-own-making") for _ in range(2))
    assert (again.session_id, user_ids(again.answer["members"])) == (first.session_id, ["ann"])


@pytest.mark.parametrize("game", ["2048", "lee-soon-sin", "chess"])
def test_only_a_game_that_starts_by_itself_is_matched(url, game):
    refusal = seek(url, "ann", game=game).answer
    assert refusal["errorType"] == "INVALID_REQUEST"
    assert "minesweeper" in refusal["message"]


def test_a_crowd_that_comes_at_once_is_paired_off(url):
    crowd = [Player(url, f"p{number}") for number in range(30)]
    for player in crowd:
        body = json.dumps({"game": "minesweeper", "userId": player.user_id, "name": "P"})
        player.wire.send("SEND", {"destination": "/app/quick-match"}, body)
    sessions = Counter(player.next_step()[1]["sessionId"] for player in crowd)
    assert list(sessions.values()) == [2] * 15
