import pytest

from game.catalog import installed_games
from tests.game.service.faulty_game import FaultyGame
from tests.support.clocks import StillClock
from tests.support.stores import ScriptedStore


@pytest.fixture
def faulty():
    return FaultyGame()


@pytest.fixture
def store():
    return ScriptedStore()


@pytest.fixture
def clock():
    return StillClock()


@pytest.fixture
def log():
    """The broker's records, which come a moment after the fact."""
    return []


@pytest.fixture
def _turtleship_parts(clock, faulty, store, log):
    return {
        "clock": clock,
        "on_log": log.extend,
        "store": store,
        "games": installed_games(print) | {"faulty": faulty},
    }


@pytest.fixture
def broker(turtleship_broker):
    return turtleship_broker


@pytest.fixture
def url(broker):
    return broker.url
