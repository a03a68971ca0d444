import pytest

from tests.support.clocks import StillClock
from tests.support.players import Player, coin_table, seat_table
from tests.support.stores import ScriptedStore


@pytest.fixture
def store():
    return ScriptedStore()


@pytest.fixture
def clock():
    return StillClock()


@pytest.fixture
def _turtleship_parts(clock, store):
    return {"clock": clock, "store": store}


@pytest.fixture
def broker(turtleship_broker):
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
