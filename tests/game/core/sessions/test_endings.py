"""How a session ends, what it answers afterwards, and that nothing is left of it."""

import asyncio
import gc

import pytest

from game.core.model.session import Session
from tests.game.core.sessions.scenes import come_back, drop, gist, ids, watcher
from tests.support.players import Player, coin_table, seat_table
from tests.support.waiting import until

DAY = 24 * 3600


def assert_ended(messages, reason, *events):
    assert gist(messages) == [*events, "GAME_FINISHED"]
    state = messages[-1]
    assert state["result"] == {"reason": reason, "winnerIds": [], "loserIds": []}
    assert (state["players"], state["currentPlayer"], state["isMyTurn"]) == ([], None, False)
    assert (state["gameEndTime"], state["remainingMs"]) == (None, None)


@pytest.mark.parametrize("table", ["waiting", "playing"])
def test_the_president_leaving_ends_it(request, table):
    ann, bob, _ = request.getfixturevalue(table)
    ann.do("leave")
    assert_ended(bob.news(), "president-left", ("PRESIDENT_LEFT", "ann"))


def test_the_presidents_grace_running_out_ends_it(broker, waiting):
    ann, bob, _ = waiting
    drop(ann, bob)
    broker.advance(600)
    assert_ended(bob.news(), "president-left", ("PRESIDENT_LEFT", "ann"))


def test_too_few_seats_end_a_started_game_but_too_few_present_do_not(broker, waiting):
    ann, bob, cho = waiting
    ann.do("start-game")
    drop(cho, ann)
    assert bob.do("leave")["result"] is None
    ann.news()
    broker.advance(600)
    assert_ended(ann.news(), "insufficient-players", ("INSUFFICIENT_PLAYERS", "cho"))


def test_an_ending_is_the_only_event_of_a_leave_in_turn(url):
    ann, bob = coin_table(url, "ann", "bob")
    ann.do("skip-turn")
    bob.do("leave")
    assert_ended(ann.news(), "insufficient-players", ("INSUFFICIENT_PLAYERS", "bob"))


def test_a_president_may_wait_alone(url):
    _, bob = seat_table(url, "ann", "bob")
    assert bob.do("leave")["gameState"] == "WAITING_ROOM"


def test_delete_ends_it_with_no_event(playing):
    ann, bob, _ = playing
    assert ids(ann.do("delete")["members"]) == ["ann", "bob", "cho"]
    assert_ended(bob.news(), "deleted")


def test_a_day_with_no_step_ends_it(broker, waiting):
    ann, bob, _ = waiting
    broker.advance(DAY - 1)
    ann.do("start-game")
    broker.advance(DAY - 0.001)
    assert bob.refused("delete") == "NOT_PRESIDENT"
    assert ann.state()["result"] is None
    broker.advance(0.001)
    assert_ended(ann.news(), "idle")


def test_an_abandoned_duel_stops_its_clock_and_shows_its_mines(broker, url):
    ann, _ = seat_table(url, "ann", "bob", game="minesweeper")
    broker.advance(DAY + 60)
    assert_ended(ann.news(), "idle")
    board = ann.state()["board"]
    assert (board["elapsedMs"], "".join(board["rows"]).count("*")) == (DAY * 1000, 10)


def test_an_abandoned_coin_game_times_no_turn(url):
    ann, _ = coin_table(url, "ann", "bob", turnSeconds=30)
    assert ann.do("delete")["board"]["turnRemainingMs"] is None


def test_a_finished_session_answers_for_ten_minutes(broker, url, playing):
    ann, bob, _ = playing
    final = ann.do("delete")
    bob.wire.close()
    broker.advance(599.999)
    assert ann.state() == final
    assert Player(url).resume(ann.token) == final | {"resumeToken": ann.token}
    for player in (ann, watcher(url, ann), come_back(url, bob)):
        for verb in ("start-game", "skip-turn", "continue-lee-soon-sin", "leave", "delete"):
            assert player.refused(verb) == "WRONG_GAME_STATE"
    broker.advance(0.001)
    assert ann.refused("get-state") == "SESSION_NOT_FOUND"
    assert ann.resume(ann.token)["errorType"] == "PLAYER_NOT_FOUND"


def test_the_command_that_ended_a_session_can_be_repeated_but_not_by_another_seat(url, playing):
    ann, bob, _ = playing
    final = ann.do("delete", request_id="1")
    assert ann.do("delete", request_id="1") == final
    assert come_back(url, ann).do("delete", request_id="1")["result"] == final["result"]
    assert bob.refused("skip-turn", request_id="1") == "WRONG_GAME_STATE"


def test_finished_sessions_leave_nothing_behind(broker, url, store):
    deleted, deserted, idle = (coin_table(url, "ann", "bob") for _ in range(3))
    session_ids = {table[0].session_id for table in (deleted, deserted, idle)}
    deleted[1].refused("skip-turn")
    Player(url, "cho").join(deleted[0].code)
    deleted[0].do("delete", request_id="last")
    stayers = [*deleted, *idle, come_back(url, deleted[1])]
    screen = watcher(url, deserted[0])
    for player in deserted:
        drop(player, screen)
    broker.advance(2 * DAY)

    assert asyncio.run(store.load(list(session_ids))) == [None] * 3
    assert asyncio.run(store.due(2**62)) == []
    assert {asyncio.run(store.count(index)) for index in store.indexes} == {0}
    assert held_in_memory(Session, lambda session: session.id in session_ids) == []
    for player in (*stayers, screen):
        player.wire.close()
    until(lambda: not held_in_memory(dict, lambda mapping: any(each in mapping for each in session_ids)))


def held_in_memory(kind, condition):
    gc.collect()
    return [each for each in gc.get_objects() if type(each) is kind and condition(each)]
