import pytest

from game.plugins.catalog import installed_games
from tests.game.core.conftest import broker, clock, store, url  # noqa: F401
from tests.game.service.faulty_game import FaultyGame


@pytest.fixture
def faulty():
    return FaultyGame()


@pytest.fixture
def log():
    """The broker's records, which come a moment after the fact."""
    return []


@pytest.fixture
def _turtleship_parts(clock, faulty, store, log):  # noqa: F811
    return {
        "clock": clock,
        "on_log": log.extend,
        "store": store,
        "games": installed_games(print) | {"faulty": faulty},
    }
