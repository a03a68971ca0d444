"""The game's deadline, the turn timer and the grace period, to the millisecond."""

import time

import pytest

from game.service.clock import Clock
from game.store.errors import StoreError
from tests.game.core.sessions.scenes import coins, come_back, current, drop, gist, ids, toss, watcher
from tests.support.players import Player, caught_up, coin_table

EXPIRY = [("GAME_TIME_EXPIRED", "ann"), "LEE_SOON_SIN"]


def after_exactly(seconds, broker, player):
    """What a player hears at the mark, having heard nothing a millisecond before."""
    player.news()
    broker.advance(seconds - 0.001)
    assert player.news() == []
    broker.advance(0.001)
    return player.news()


def test_ten_minutes_after_play_begins_the_current_player_pays(broker, waiting):
    ann, bob, _ = waiting
    ann.do("start-game")
    broker.advance(77)
    ann.do("start-playing", force=True)
    broker.advance(100)
    ann.do("skip-turn")
    bob.do("coin", coinType="first", state="tail")
    event, state = after_exactly(500, broker, bob)
    assert (gist([event, state]), event["kind"]) == ([("GAME_TIME_EXPIRED", "bob"), "LEE_SOON_SIN"], "event")
    assert (current(state), coins(state), state["remainingMs"]) == ("bob", ("head", "head"), 0)
    assert (state["board"]["timeExpired"], state["board"]["losses"]) == (True, {"bob": 1})


@pytest.mark.turtleship(game_seconds=0.3)
@pytest.mark.parametrize("clock", [Clock()], ids=["real"])
def test_the_deadline_fires_by_itself_on_the_real_clock_and_not_early(turtleship_broker):
    ann = Player(turtleship_broker.url)
    ann.create()
    Player(turtleship_broker.url, "bob").join(ann.code)
    ann.do("start-game")
    earliest_mark = time.time_ns() // 1_000_000 + 300
    ann.wire.send("SEND", {"destination": f"/app/session/{ann.session_id}/start-playing"}, '{"force":true}')
    assert ann.next_step()[1]["remainingMs"] == 300
    events, state = ann.next_step()
    assert (events, state["gameState"], state["remainingMs"]) == (["GAME_TIME_EXPIRED"], "LEE_SOON_SIN", 0)
    assert time.time_ns() // 1_000_000 >= earliest_mark


def test_a_forfeit_within_the_time_keeps_the_deadline(broker, playing):
    ann = playing[0]
    toss(ann, "head", "head")
    broker.advance(599)
    assert ann.do("continue-lee-soon-sin")["remainingMs"] == 1000
    assert gist(after_exactly(1, broker, ann)) == [("GAME_TIME_EXPIRED", "bob"), "LEE_SOON_SIN"]


@pytest.mark.parametrize("two_heads", [True, False])
@pytest.mark.parametrize("way_out", ["continue-lee-soon-sin", "leave", "drop"])
@pytest.mark.turtleship(grace_seconds=5000)
def test_every_way_out_of_a_late_forfeit_starts_ten_fresh_minutes(broker, playing, two_heads, way_out):
    ann, bob, _ = playing
    ann.do("skip-turn")
    if two_heads:
        toss(bob, "head", "head")
    ann.news()
    broker.advance(900)
    assert len(ann.news()) == (0 if two_heads else 2)
    state = drop(bob, ann)[1] if way_out == "drop" else bob.do(way_out)
    assert (state["gameEndTime"], state["remainingMs"]) == ("2024-01-01T12:25:00", 600_000)
    assert (state["board"]["timeExpired"], state["board"]["losses"]) == (False, {"bob": 1})
    assert gist(after_exactly(600, broker, ann)) == [("GAME_TIME_EXPIRED", "cho"), "LEE_SOON_SIN"]


def test_a_move_does_not_overtake_a_deadline_that_has_passed(clock, playing):
    clock.ahead += 600_000  # as a stall would: no timer has rung
    assert gist(playing[0].command("skip-turn")) == [*EXPIRY, ("WRONG_GAME_STATE", "ann")]


@pytest.mark.turtleship(grace_seconds=100)
def test_a_move_waits_for_every_timer_that_has_passed(clock, playing):
    ann, _, cho = playing
    drop(cho, ann)
    clock.ahead += 600_000
    assert gist(ann.command("skip-turn")) == ["GAME_PLAYING", *EXPIRY, ("WRONG_GAME_STATE", "ann")]


def test_a_drop_does_not_hand_a_deadline_that_has_passed_to_the_next_player(clock, playing):
    ann, bob, _ = playing
    clock.ahead += 600_000
    ann.wire.close()
    assert bob.until(lambda state: state["board"]["losses"])["board"]["losses"] == {"ann": 1}


@pytest.mark.turtleship(grace_seconds=5000)
def test_the_games_timers_wait_while_nobody_is_present(broker, url):
    table = coin_table(url, "ann", "bob", turnSeconds=550)
    screen = watcher(url, table[0])
    broker.advance(100)
    for player in table:
        drop(player, screen)
    broker.advance(2000)
    assert [state["remainingMs"] for state in screen.command("get-state")] == [500_000]
    ann = come_back(url, table[0])
    assert gist(after_exactly(500, broker, ann)) == EXPIRY


def test_a_slow_turn_is_skipped_and_each_turn_has_its_own_time(broker, url):
    ann, bob = coin_table(url, "ann", "bob", turnSeconds=30)
    broker.advance(20)
    assert ann.do("coin", coinType="first", state="head")["board"]["turnRemainingMs"] == 10_000
    *events, state = after_exactly(10, broker, bob)
    assert gist(events) == [("TURN_SKIPPED", "ann"), ("PLAYER_TIMEOUT", "ann")]
    assert (current(state), coins(state), ids(state["players"])) == ("bob", (None, None), ["ann", "bob"])
    broker.advance(29)
    bob.do("skip-turn")
    assert current(after_exactly(30, broker, bob)[-1]) == "bob"


def test_a_forfeit_is_never_too_slow(broker, url):
    ann, _ = coin_table(url, "ann", "bob", turnSeconds=30)
    assert toss(ann, "head", "head")["board"]["turnRemainingMs"] is None
    broker.advance(100)
    assert ann.news() == []


@pytest.mark.parametrize("turn_seconds", [None, 0, 600])
def test_with_no_earlier_turn_timer_the_game_deadline_comes_alone(broker, url, turn_seconds):
    ann, _ = coin_table(url, "ann", "bob", turnSeconds=turn_seconds)
    assert gist(after_exactly(600, broker, ann)) == EXPIRY


def test_a_seat_is_given_up_in_silence_ten_minutes_after_its_latest_drop(broker, url, waiting):
    ann, bob, _ = waiting
    drop(bob, ann)
    broker.advance(599.999)
    drop(come_back(url, bob), ann)
    [state] = after_exactly(600, broker, ann)
    assert ids(state["members"]) == ["ann", "cho"]
    assert Player(url).resume(bob.token)["errorType"] == "PLAYER_NOT_FOUND"


@pytest.mark.turtleship(grace_seconds=0)
def test_with_no_grace_a_drop_gives_the_seat_up_by_itself(waiting):
    ann, bob, _ = waiting
    assert drop(bob, ann)[0] == ["PLAYER_DISCONNECTED"]
    events, state = ann.next_step()
    assert (events, ids(state["members"])) == ([], ["ann", "cho"])


def test_a_finished_game_has_no_deadline(broker, playing):
    playing[0].do("delete")
    caught_up(playing)
    broker.advance(1000)
    assert playing[1].news() == []


def test_a_grace_starts_afresh_after_the_store_has_been_down(broker, url, waiting, store):
    ann, bob, _ = waiting
    drop(bob, ann)
    broker.advance(599)
    store.fault = StoreError
    assert Player(url).resume(bob.token)["errorType"] == "INTERNAL_SERVER_ERROR"
    store.fault = None
    broker.advance(0)
    [state] = after_exactly(600, broker, ann)
    assert ids(state["members"]) == ["ann", "cho"]
