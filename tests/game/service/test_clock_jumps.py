"""The system's clock is set back or forward under running games."""

import pytest

from game.service.clock import Clock
from tests.game.core.sessions.scenes import current, drop, ids
from tests.support.players import coin_table, seat_table
from tests.support.waiting import until

HOUR_MS = 3_600_000


class SettableClock(Clock):
    error = 0

    def system_time(self):
        return super().system_time() + self.error


@pytest.fixture
def clock():
    return SettableClock()


def test_set_back_it_freezes_no_bot_and_no_grace(broker, url, clock, log):
    ann, bob = seat_table(url, "ann", "bob", game="2048", roomOptions={"graceSeconds": 100})
    ann.do("add-bot")
    ann.do("start-game")
    drop(bob, ann)
    clock.error = -HOUR_MS
    board = ann.state()["board"]
    ann.until(lambda state: state["board"] != board)
    ann.do("leave")
    broker.advance(100)
    assert "bob" not in ids(ann.state()["members"])
    until(lambda: log)
    assert [(record["event"], record["seconds"]) for record in log] == [("clock-jumped", -3600)]


@pytest.mark.parametrize("hours", [1, 48])
@pytest.mark.turtleship(game_seconds=10**6)
def test_set_forward_it_is_an_outage_so_turns_and_graces_start_again(broker, url, clock, hours):
    ann, _, cho = coin_table(url, "ann", "bob", "cho", turnSeconds=500)
    drop(cho, ann)
    clock.error = hours * HOUR_MS
    state = ann.do("coin", coinType="first", state="tail")
    assert (current(state), ids(state["members"])) == ("ann", ["ann", "bob", "cho"])
    broker.advance(400)
    assert ann.news() == []
    broker.advance(200)
    assert (current(state := ann.state()), ids(state["members"])) == ("bob", ["ann", "bob"])


def test_set_back_and_then_right_again_it_has_not_jumped(clock):
    before = clock.now()
    for error in (-HOUR_MS, 0):
        clock.error = error
        assert abs(clock.now() - before) < HOUR_MS / 2
    assert not clock.jumped_at
