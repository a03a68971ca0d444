"""`roomOptions`: handover, late joining, a room's own grace, and the delay before a drop."""

import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from tests.game.core.sessions.scenes import come_back, current, drop, gist, ids, toss
from tests.support.clocks import StillClock
from tests.support.players import Player, caught_up, seat_table
from tests.support.waiting import until

DEFAULTS = {
    "handover": False,
    "lateJoin": False,
    "listed": False,
    "graceSeconds": None,
    "dropDelaySeconds": 0,
}


def room(url, *, play=True, **room_options):
    players = seat_table(url, "ann", "bob", "cho", roomOptions=room_options)
    if play:
        players[0].do("start-game")
        players[0].do("start-playing", force=True)
    return caught_up(players)


def lose_connection(player, store):
    """For when nothing is published: wait until the broker has stored the loss."""
    commits = len(store.commits)
    player.wire.cut()
    until(lambda: len(store.commits) > commits)


@pytest.mark.parametrize("verb", ["create-session", "quick-match"])
def test_they_are_shown_in_every_state(ann, verb):
    asked = {"handover": True, "graceSeconds": 60.0, "dropDelaySeconds": 2.5, "listed": None}
    expected = DEFAULTS | {"handover": True, "graceSeconds": 60, "dropDelaySeconds": 2.5}
    assert ann.enter(verb, game="minesweeper", roomOptions=asked)["roomOptions"] == expected
    assert ann.do("delete")["roomOptions"] == expected
    assert ann.enter(verb, game="minesweeper", roomOptions=None)["roomOptions"] == DEFAULTS


@pytest.mark.parametrize(
    ("asked", "named"),
    [
        ({"handOver": True}, "handOver"),
        ({"late_join": None}, "late_join"),
        ({"graceSeconds": 86_401}, "graceSeconds"),
        ({"graceSeconds": -0.5}, "graceSeconds"),
        ({"dropDelaySeconds": 61}, "dropDelaySeconds"),
        ({"listed": "yes"}, "listed"),
        ([], "roomOptions"),
    ],
)
def test_a_wrong_one_is_refused_by_name(ann, asked, named):
    refusal = ann.create(roomOptions=asked)
    assert (refusal["errorType"], named in refusal["message"]) == ("INVALID_REQUEST", True)


@pytest.mark.parametrize("play", [False, True])
def test_a_presidents_leave_and_its_handover_are_one_step(url, play):
    ann, bob, cho = room(url, play=play, handover=True)
    version = drop(bob, cho)[1]["version"]
    state = ann.do("leave")
    assert (state["presidentId"], state["version"], state["result"]) == ("cho", version + 1, None)
    assert cho.news()[-1]["isPresident"]


def test_a_president_who_is_away_for_fifteen_seconds_hands_over(broker, url):
    ann, bob, _ = room(url, handover=True)
    drop(ann, bob)
    broker.advance(14.999)
    assert bob.news() == []
    broker.advance(0.001)
    assert [(state["presidentId"], state["isPresident"]) for state in bob.news()] == [("bob", True)]
    assert come_back(url, ann).refused("delete") == "NOT_PRESIDENT"


def test_a_room_that_everyone_has_dropped_from_goes_to_the_first_one_back(broker, url):
    ann, bob, cho = room(url, handover=True)
    screen = Player(url).watch(ann.session_id)
    for player in (bob, cho):
        drop(player, screen)
    assert ann.do("leave")["result"] is None
    broker.advance(60)
    come_back(url, cho)
    broker.advance(0)
    assert screen.state()["presidentId"] == "cho"


def test_a_bot_never_presides(ann):
    ann.create(roomOptions={"handover": True})
    ann.do("add-bot")
    assert ann.do("leave")["result"]["reason"] == "president-left"


def test_a_latecomer_goes_last(url):
    ann, *_ = room(url, lateJoin=True)
    assert ids(Player(url, "dan").join(ann.code)["players"]) == ["ann", "bob", "cho", "dan"]
    assert ann.refused("add-bot") == "GAME_IN_PROGRESS"


@pytest.mark.parametrize(("game", "late_join"), [("lee-soon-sin", False), ("2048", True)])
def test_late_joining_takes_both_the_option_and_a_game_that_allows_it(url, game, late_join):
    ann, _ = seat_table(url, "ann", "bob", game=game, roomOptions={"lateJoin": late_join})
    ann.do("start-game")
    assert Player(url, "dan").join(ann.code)["errorType"] == "GAME_IN_PROGRESS"


def test_a_rooms_grace_overrides_a_duels_and_is_counted_down(broker, url):
    ann, bob = seat_table(url, "ann", "bob", game="minesweeper", roomOptions={"graceSeconds": 60})
    assert drop(bob, ann)[1]["graceRemainingMs"] == {"bob": 60_000}
    broker.advance(59)
    assert ann.state()["graceRemainingMs"] == {"bob": 1_000}
    broker.advance(1)
    state = ann.next_step()[1]
    assert (state["result"]["loserIds"], state["formerMembers"][0]["reason"]) == (["bob"], "timed-out")


@pytest.mark.parametrize(("opponent", "kept_ms"), [("bot", 86_400_000), ("person", 60_000)])
def test_a_player_who_keeps_nobody_waiting_can_have_a_longer_grace(url, ann, opponent, kept_ms):
    ann.create(game="minesweeper", roomOptions={"graceSeconds": 60, "aloneGraceSeconds": 86_400})
    ann.do("add-bot") if opponent == "bot" else Player(url, "bob").join(ann.code)
    assert drop(ann, Player(url).watch(ann.session_id))[1]["graceRemainingMs"] == {"ann": kept_ms}


def test_a_reload_within_the_drop_delay_skips_no_turn_and_ends_no_forfeit(broker, url, store):
    ann, bob, _ = room(url, dropDelaySeconds=10)
    toss(ann, "head", "head")
    bob.news()
    lose_connection(ann, store)
    broker.advance(9.999)
    assert bob.news() == []
    come_back(url, ann)
    broker.advance(60)
    assert [(state["gameState"], current(state)) for state in bob.news()] == [("LEE_SOON_SIN", "ann")]


def test_after_the_drop_delay_it_is_a_drop_like_any_other(broker, url, store):
    ann, bob, _ = room(url, dropDelaySeconds=10, graceSeconds=20)
    version = ann.state()["version"]
    lose_connection(ann, store)
    broker.advance(10)
    *events, state = bob.news()
    assert gist(events) == [("TURN_SKIPPED", "ann"), ("PLAYER_DISCONNECTED", "ann")]
    assert (state["version"], state["graceRemainingMs"]) == (version + 1, {"ann": 20_000})


def test_after_a_restart_seats_wait_for_the_drop_delay_if_that_is_longer(tmp_path):
    settings = Settings(port=0, store=f"sqlite:{tmp_path / 'games.sqlite'}", log_level="error")
    with ThreadedBroker(settings, clock=StillClock()) as first:
        _, bob, _ = room(first.url, dropDelaySeconds=60)
    with ThreadedBroker(settings, clock=StillClock()) as second:
        bob = come_back(second.url, bob)
        second.advance(59.999)
        assert bob.news() == []
        second.advance(0.001)
        assert ids(bob.state()["players"]) == ["bob"]
