import socket

import pytest
import trustme

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from client import connect
from tests.client.cable import Cable
from tests.support.processes import free_port


@pytest.fixture
async def client(turtleship_broker):
    async with connect(turtleship_broker.url) as client:
        yield client


@pytest.fixture
async def cable(turtleship_broker):
    async with Cable(turtleship_broker.port) as cable:
        yield cable


@pytest.fixture
async def remote(cable):
    """A client whose network the test can break."""
    async with connect(cable.url) as client:
        yield client


@pytest.fixture
def broker_on_one_port():
    """Makes brokers that take each other's place. They start much sooner than a process does."""
    port = free_port()
    return lambda store="memory", **settings: ThreadedBroker(Settings(port=port, store=store, **settings))


@pytest.fixture
def dead_address():
    """A port that is ours, so that nothing can listen on it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture
def tls_files(tmp_path):
    """The paths of a certificate for 127.0.0.1, with its key, and of the authority that signed it."""
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "broker.pem")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "broker.pem"), str(tmp_path / "ca.pem")
