"""`keepSeconds`: one code, one host and one table of standings, from game to game."""

import asyncio

import pytest

from tests.game.core.sessions.scenes import answer, come_back, drop, go_on, ids, rematch, watcher, why
from tests.game.core.sessions.test_limits import BEHIND_PROXY, from_address
from tests.support.players import Player, caught_up, seat_table

DAY = 86_400
KEPT = {"keepSeconds": DAY}


def between_games(url, **room_options):
    players = seat_table(url, "ann", "bob", "cho", roomOptions=KEPT | room_options)
    players[0].do("start-game")
    players[0].do("delete")
    return caught_up(players)


def test_the_code_opens_the_next_game_and_a_watcher_can_follow(broker, url):
    ann, bob, _ = between_games(url)
    screen, dan = watcher(url, ann), Player(url, "dan")
    broker.advance(3_600)
    assert answer(screen, "watch-session", {"entryCode": ann.code})["sessionId"] == ann.session_id
    assert why(Player(url, "bob").join(ann.code)) == ("PLAYER_ALREADY_JOINED", "awaited")
    opened = dan.join(ann.code)
    assert (opened["entryCode"], opened["presidentId"]) == (ann.code, "ann")
    assert ids(opened["awaitedPlayers"]) == ["ann", "bob", "cho"]
    assert screen.news()[-1]["rematch"] == {"sessionId": dan.session_id, "entryCode": ann.code}
    assert bob.join(ann.code)["sessionId"] == dan.session_id  # this connection has bob's old seat
    assert go_on(ann)["isPresident"]


@pytest.mark.parametrize(("handover", "seconds"), [(True, 15), (False, 600)])
def test_a_guest_presides_only_until_a_late_host_comes(broker, url, handover, seconds):
    ann, bob, _ = between_games(url, handover=handover)
    go_on(bob)
    broker.advance(seconds - 0.001)
    assert bob.refused("add-bot") == "NOT_PRESIDENT"
    broker.advance(0.001)
    assert bob.state()["isPresident"]
    assert go_on(ann)["isPresident"]


def test_nobody_waits_for_someone_who_left_between_games(url):
    ann, bob, cho = between_games(url)
    assert ids(cho.do("leave")["formerMembers"]) == ["cho"]
    assert ids(go_on(bob)["awaitedPlayers"]) == ["ann"]
    ann.do("leave")
    assert "awaitedPlayers" not in bob.until(lambda state: state["isPresident"])


@pytest.mark.parametrize("is_open", [False, True])
def test_nor_for_someone_who_leaves_a_game_that_is_long_over(url, is_open):
    ann, bob, _ = between_games(url)
    go_on(ann)
    ann.do("delete")
    if is_open:
        go_on(ann)
    bob.do("leave")
    assert ids(Player(url, "bob").join(ann.code)["awaitedPlayers"]) == ["ann", "cho"][is_open:]


def test_a_guest_who_opens_the_next_game_and_leaves_takes_nothing_along(url):
    ann, bob, _ = between_games(url)
    go_on(bob)
    assert bob.do("leave")["result"]
    third = go_on(ann)
    assert (third["entryCode"], third["isPresident"], ids(third["awaitedPlayers"])) == (
        ann.code,
        True,
        ["cho"],
    )


def test_someone_games_behind_finds_the_room_as_it_is_now(broker, url):
    ann, bob, cho = between_games(url)
    go_on(ann, game="2048")
    ann.do("kick", targetId="cho")
    ann.do("start-game")
    ann.do("delete")
    broker.advance(3_600)
    assert why(rematch(cho)) == ("PLAYER_NOT_FOUND", "kicked")
    third = rematch(come_back(url, bob))
    assert (third["game"], third["entryCode"], third["presidentId"]) == ("2048", ann.code, "ann")


def test_standings_count_every_game_and_outlast_leaving(url):
    ann, bob = seat_table(url, "ann", "bob", game="2048", roomOptions=KEPT)
    ann.do("delete")  # it never started
    assert "standings" not in go_on(ann, game="minesweeper")
    go_on(bob)
    assert bob.do("leave")["standings"] == [
        {"userId": "ann", "name": "Ann", "games": 1, "wins": 1, "losses": 0},
        {"userId": "bob", "name": "Bob", "games": 1, "wins": 0, "losses": 1},
    ]
    ann, bob = come_back(url, ann), Player(url, "bob")
    go_on(ann, game="lee-soon-sin")
    bob.join(ann.code)
    ann.do("start-game")
    assert [(each["games"], each["losses"]) for each in ann.do("delete")["standings"]] == [(2, 0), (2, 1)]


def test_a_solo_game_waits_as_long_as_it_is_kept_and_no_longer(broker, url, store, ann):
    ann.create(game="minesweeper-solo", roomOptions={"keepSeconds": 30 * DAY})
    drop(ann, watcher(url, ann))
    broker.advance(30 * DAY - 1)
    back = come_back(url, ann)
    assert back.state()["gameState"] == "GAME_PLAYING"
    broker.advance(30 * DAY)
    assert back.state()["result"]["reason"] == "idle"
    assert Player(url).join(ann.code)["errorType"] == "INVALID_ENTRY_CODE"
    broker.advance(600)
    assert {asyncio.run(store.count(index)) for index in store.indexes} == {0}


def test_a_host_who_waited_alone_has_a_whole_grace_period_once_a_guest_comes(broker, url, ann):
    ann.create(roomOptions=KEPT | {"graceSeconds": 60})
    drop(ann, watcher(url, ann))
    broker.advance(3_600)
    assert Player(url, "bob").join(ann.code)["graceRemainingMs"] == {"ann": 60_000}


def test_every_game_and_the_code_go_when_the_time_is_up(broker, url, store):
    ann, *_ = between_games(url)
    go_on(ann)
    ann.do("delete")
    broker.advance(DAY - 1)
    assert answer(ann, "watch-session", {"entryCode": ann.code})["sessionId"] == ann.session_id
    broker.advance(1)
    assert {asyncio.run(store.count(index)) for index in store.indexes} == {0}


@pytest.mark.turtleship(max_sessions=2)
def test_a_full_store_gives_up_an_unkept_game_first(broker, url, ann):
    kept, *_ = between_games(url)
    broker.advance(1)
    ann.create()
    ann.do("delete")
    Player(url).create()
    assert (kept.state()["gameState"], ann.refused("get-state")) == ("GAME_FINISHED", "SESSION_NOT_FOUND")


@pytest.mark.turtleship(max_kept_sessions=2, **BEHIND_PROXY)
def test_one_address_keeps_only_so_many_sessions(url):
    first, second, third = (from_address(url, "203.0.113.7") for _ in range(3))
    first.create(roomOptions=KEPT)
    second.create()
    second.do("set-options", roomOptions=KEPT)
    too_many = "SESSION_CREATION_FAILED", "too-many-kept"
    assert why(third.create(roomOptions=KEPT)) == too_many
    third.create()
    assert why(third.command("set-options", roomOptions=KEPT)[-1]) == too_many
    assert "version" in from_address(url, "203.0.113.8").create(roomOptions=KEPT)
    first.do("delete")
    assert go_on(first)["entryCode"] == first.code  # its last game made room


@pytest.mark.turtleship(max_kept_sessions=2, **BEHIND_PROXY)
def test_an_old_solo_game_makes_room_before_a_party_that_is_between_games(broker, url):
    solo, party, third = (from_address(url, "203.0.113.7") for _ in range(3))
    for player, days in (solo, 30), (party, 1):
        player.create(roomOptions={"keepSeconds": days * DAY})
        player.do("delete")
        broker.advance(60)
    third.create(roomOptions=KEPT)
    assert (solo.refused("get-state"), party.state()["entryCode"]) == ("SESSION_NOT_FOUND", party.code)


def test_an_old_invitation_takes_no_seat_from_someone_who_is_awaited(url):
    ann, bob = seat_table(url, "ann", "bob", game="2048", roomOptions=KEPT)
    dan, taken = Player(url, "dan"), ("SESSION_FULL", None)
    ann.do("delete")
    go_on(ann, game="minesweeper")
    assert why(dan.join(ann.code)) == taken
    bob.do("leave")
    assert dan.join(ann.code)["gameState"] == "GAME_PLAYING"


def test_nor_does_it_take_over_a_solo_room(url, ann):
    ann.create(game="minesweeper-solo", roomOptions=KEPT)
    ann.do("delete")
    assert why(Player(url, "dan").join(ann.code)) == ("SESSION_FULL", None)
    assert go_on(ann)["gameState"] == "GAME_PLAYING"
