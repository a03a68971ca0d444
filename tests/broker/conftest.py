import asyncio
from contextlib import ExitStack

import pytest

from broker.server import run_loop
from tests.support.players import SockJsWire, TcpWire, Wire

TRANSPORTS = {
    "websocket": lambda broker: Wire(broker.url),
    "sockjs": lambda broker: SockJsWire(broker.url),
    "tcp": lambda broker: TcpWire(broker.tcp_port),
}
DIALS = TRANSPORTS | {
    "remote": lambda broker: Wire(broker.url, additional_headers={"X-Forwarded-For": "203.0.113.7"})
}


@pytest.fixture
def turtleship_settings():
    return {"tcp_port": 0}


@pytest.fixture
def _turtleship_parts(request):
    parts = {}
    if "event_loop_runner" in request.fixturenames:
        parts["run"] = request.getfixturevalue("event_loop_runner")
    if "log_records" in request.fixturenames:
        parts["on_log"] = request.getfixturevalue("log_records").extend
    return parts


@pytest.fixture
def log_records():
    """What the broker has logged so far."""
    return []


@pytest.fixture(params=[run_loop, asyncio.run], ids=["uvloop", "asyncio"])
def event_loop_runner(request):
    """A test that uses this runs once on each event loop."""
    return request.param


@pytest.fixture
def dial(turtleship_broker):
    """Opens connections, which have yet to send CONNECT, and closes them after the test."""
    with ExitStack() as wires:
        yield lambda transport="websocket": wires.enter_context(DIALS[transport](turtleship_broker))


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param
