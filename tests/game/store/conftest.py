from contextlib import ExitStack

import pytest

from broker.settings import Settings
from broker.threaded import ThreadedBroker
from game.sessions.draft import Clock
from tests.support.processes import EngineProcess


@pytest.fixture
def running():
    """Enters a broker or an engine for the rest of the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def engine(tmp_path, running):
    return running(EngineProcess(tmp_path))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.sqlite"


@pytest.fixture(params=["sqlite", "redis"])
def address(request, path):
    """Each store that outlasts its broker."""
    return f"sqlite:{path}" if request.param == "sqlite" else request.getfixturevalue("engine").url


@pytest.fixture
def broker_on():
    """Makes a broker in this process, whose clock the test can move."""

    def make(address, seed=None, **settings):
        quiet = {"port": 0, "rate_limit": 0, "log_level": "critical"}
        return ThreadedBroker(Settings(store=address, **quiet | settings), seed)

    return make


@pytest.fixture
def move_clock(monkeypatch):
    """Shifts the time for the brokers in this process, as when one is started later."""

    def move(seconds):
        now = Clock.now
        monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + round(seconds * 1000))

    return move
