import pytest

from tests.support.clocks import StillClock


@pytest.fixture
def _turtleship_parts():
    """Bots and graces wait for `advance`, however slow the machine is."""
    return {"clock": StillClock()}


@pytest.fixture
def turtleship_settings():
    return {"seed": 1}


@pytest.fixture
def url(turtleship_broker):
    return turtleship_broker.url


@pytest.fixture
def advance(turtleship_broker):
    return turtleship_broker.advance
