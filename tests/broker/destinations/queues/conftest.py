from contextlib import ExitStack
from itertools import count

import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from tests.broker.destinations.queues.clients import ADMIN_TOKEN, QueueClient
from tests.game.store.conftest import address, broker_on, clocks, engine, path, running  # noqa: F401
from tests.support.processes import EngineProcess

_numbers = count(1)


@pytest.fixture(scope="package", params=["memory", "sqlite", "redis"])
def broker(request, tmp_path_factory):
    """One broker on each store, for the tests that need no settings of their own."""
    folder = tmp_path_factory.mktemp("store")
    with ExitStack() as stack:
        store = f"sqlite:{folder / 'store.sqlite'}" if request.param == "sqlite" else request.param
        if store == "redis":
            store = stack.enter_context(EngineProcess(folder, "--appendfsync", "no")).url
        settings = Settings(
            port=0, store=store, log_level="critical", max_deliveries=3, fsync=False, admin_token=ADMIN_TOKEN
        )
        yield stack.enter_context(ThreadedBroker(settings))


@pytest.fixture
def queue():
    return f"/queue/q{next(_numbers)}"


@pytest.fixture
def client(broker, queue, running):  # noqa: F811
    def connect(queue=queue, **options):
        running((made := QueueClient(broker, queue, **options)).wire)
        return made

    return connect
