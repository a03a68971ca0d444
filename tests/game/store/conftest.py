from contextlib import AsyncExitStack, ExitStack
from copy import copy

import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from game.service.clock import Clock
from game.store import store_at
from tests.support.processes import EngineProcess


@pytest.fixture
def running():
    """Enters a broker or an engine for the rest of the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def warned():
    """The warnings of the stores that `opened` opens."""
    return []


@pytest.fixture
async def opened(warned, running):
    """Opens a store for the rest of the test. It closes before its engine does."""

    async def open_store(address, fsync=True):
        store = store_at(address, fsync=fsync, warn=lambda event, cause: warned.append(f"{event}: {cause}"))
        await store.open(0)
        stores.push_async_callback(store.close, 0)
        return store

    async with AsyncExitStack() as stores:
        yield open_store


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
def clocks():
    """One for each broker of the test, after the one that the next starts from."""
    return [Clock()]


@pytest.fixture
def broker_on(clocks):
    """Makes a broker in this process, whose clock the test can move."""

    def make(address, seed=None, **settings):
        quiet = {"port": 0, "rate_limit": 0, "log_level": "critical"}
        clocks.append(copy(clocks[0]))
        return ThreadedBroker(Settings(store=address, **quiet | settings), seed, clock=clocks[-1])

    return make


@pytest.fixture
def move_clock(clocks):
    """Shifts the time for the brokers in this process, as when one is started later."""

    def move(seconds):
        for clock in clocks:
            clock.ahead += round(seconds * 1000)

    return move
