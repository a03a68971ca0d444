"""The system's clock is set back or forward under running games."""

import pytest

from game.service.clock import HOLD_MS
from tests.broker.destinations.queues.clients import QueueClient
from tests.game.core.sessions.scenes import current, drop, ids
from tests.support.clocks import WrongClock
from tests.support.players import coin_table
from tests.support.waiting import until

HOUR_MS = 3_600_000


@pytest.fixture
def clock():
    return WrongClock()


def set_time(broker, clock, error, lasting=0):
    """The broker looks at the time when it is advanced."""
    clock.error = error
    broker.advance(0)
    clock.waited += lasting
    broker.advance(0)


@pytest.mark.parametrize("error", [HOUR_MS, -HOUR_MS])
def test_a_brief_jump_changes_nothing(broker, url, clock, log, error):
    ann, _ = coin_table(url, "ann", "bob")
    worker = QueueClient(broker, "/queue/a").send("job", expiration=600_000)
    for _ in range(2):  # together they last longer than one that is believed
        set_time(broker, clock, error, lasting=HOLD_MS * 2 // 3)
        set_time(broker, clock, 0)
    assert (ann.news(), worker.subscribe().rest(), log) == ([], ["job"], [])
    assert abs(clock.now() - clock.system_time()) < 60_000


def test_a_jump_that_lasts_is_followed_and_so_is_its_correction(broker, clock, log):
    for error in HOUR_MS, 0:
        set_time(broker, clock, error, lasting=HOLD_MS)
        assert abs(clock.now() - clock.system_time()) < 60_000
    until(lambda: len(log) == 2)
    assert [(each["event"], round(each["seconds"], -2)) for each in log] == [
        ("clock-jumped", 3600),
        ("clock-jumped", -3600),
    ]


@pytest.mark.parametrize("hours", [1, 48])
@pytest.mark.turtleship(game_seconds=10**6)
def test_set_forward_it_is_an_outage_so_turns_and_graces_start_again(broker, url, clock, hours):
    ann, _, cho = coin_table(url, "ann", "bob", "cho", turnSeconds=500)
    drop(cho, ann)
    set_time(broker, clock, hours * HOUR_MS, lasting=HOLD_MS)
    state = ann.do("coin", coinType="first", state="tail")
    assert (current(state), ids(state["members"])) == ("ann", ["ann", "bob", "cho"])
    broker.advance(400)
    assert ann.news() == []
    broker.advance(200)
    assert (current(state := ann.state()), ids(state["members"])) == ("bob", ["ann", "bob"])
