import math

import pytest

from broker import Settings
from broker.stomp.frames import Fault
from broker.stomp.liveness import Liveness


def timeline(heart_beat, *, idle_seconds=45, answers=False, at_work=False, until=50):
    """What the broker does and when, to a client that is silent or else answers at once."""
    liveness = Liveness(heart_beat, Settings(idle_seconds=idle_seconds), can_ping=True)
    heard_at, spoke_at, events = 0, 0, []
    while (now := liveness.next_check(heard_at, spoke_at)) <= until:
        try:
            beat, ping = liveness.check(now, heard_at, spoke_at, at_work)
        except Fault as fault:
            return [*events, (now, fault.code)]
        events += [(now, "beat")] * beat + [(now, "ping")] * ping
        heard_at, spoke_at = now if answers else heard_at, now
    return events


def test_the_broker_beats_at_half_the_interval():
    assert timeline((4000, 0), until=6) == [(2, "beat"), (4, "beat"), (6, "beat")]


def test_three_silent_intervals_end_the_connection_unless_a_ping_is_answered():
    assert timeline((0, 4000), answers=True, until=20) == [(6, "ping"), (12, "ping"), (18, "ping")]
    assert timeline((0, 2000)) == [(3, "ping"), (6, "heart-beat-timeout")]


def test_a_websocket_with_no_heart_beats_is_pinged_and_given_45_seconds():
    assert timeline((0, 0)) == [(15, "ping"), (30, "ping"), (45, "idle-timeout")]


def test_a_consumer_at_work_has_half_an_hour_unless_it_promised_heart_beats():
    assert timeline((0, 0), at_work=True, until=2_000)[-1] == (1_800, "idle-timeout")
    assert timeline((0, 2000), at_work=True)[-1] == (6, "heart-beat-timeout")


def test_pongs_keep_a_hidden_tab_alive_although_it_does_not_beat():
    assert timeline((0, 10_000), answers=True) == [(15, "ping"), (30, "ping"), (45, "ping")]


def test_idle_seconds_of_zero_waits_for_ever():
    assert {event for _, event in timeline((0, 0), idle_seconds=0, until=10_000)} == {"ping"}


def test_a_tcp_client_with_no_heart_beats_is_left_alone():
    assert Liveness((0, 0), Settings(), can_ping=False).next_check(0, 0) == math.inf


@pytest.mark.parametrize(
    ("heard_at", "spoke_at", "beat", "ping"),
    [(99, 99, False, False), (99, 95, True, False), (85, 99, False, True), (99, 85, True, True)],
)
def test_other_data_stands_in_for_beats_and_pings(heard_at, spoke_at, beat, ping):
    liveness = Liveness((10_000, 10_000), Settings(), can_ping=True)
    assert liveness.check(100, heard_at, spoke_at) == (beat, ping)
