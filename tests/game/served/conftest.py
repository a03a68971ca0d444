import pytest

from game.sessions.draft import Clock


@pytest.fixture(autouse=True)
def still_clock(monkeypatch):
    """Bots and graces wait for `advance`, however slow the machine is."""
    monkeypatch.setattr(Clock, "now", lambda clock: 1_700_000_000_000 + clock.ahead)


@pytest.fixture
def turtleship_settings():
    return {"seed": 1}


@pytest.fixture
def url(turtleship_broker):
    return turtleship_broker.url


@pytest.fixture
def advance(turtleship_broker):
    return turtleship_broker.advance
