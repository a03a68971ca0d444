import pytest

from game.sessions.draft import Clock
from tests.game.sessions.scenes import NOON_MS
from tests.support.players import Player, coin_table, seat_table


@pytest.fixture
def still_clock(monkeypatch):
    """Only `advance` moves the games' clock, so that a timer can be tested to the millisecond."""
    monkeypatch.setattr(Clock, "now", lambda clock: NOON_MS + clock.ahead)


@pytest.fixture
def broker(still_clock, turtleship_broker):
    return turtleship_broker


@pytest.fixture
def url(broker):
    return broker.url


@pytest.fixture
def ann(url):
    """A player with no seat yet."""
    return Player(url, "ann")


@pytest.fixture
def waiting(url):
    return seat_table(url, "ann", "bob", "cho")


@pytest.fixture
def playing(url):
    return coin_table(url, "ann", "bob", "cho")
