"""The frames of Spring's broker relay: one system connection, and one more for each browser.

Debian's Spring is built without the relay itself. It turns /user/queue/x into /queue/x-userSESSION.
"""

from contextlib import ExitStack

import pytest

from tests.broker.destinations.queues.clients import ADMIN_TOKEN, listed
from tests.support.players import TcpWire, pack

CONNECT = {"accept-version": "1.1,1.2", "login": "relay", "passcode": "secret", "host": "/"}
SESSIONS = 30


@pytest.fixture
def relayed(broker_on, running):
    limits = {"max_queues": SESSIONS, "rate_limit": 200, "rate_burst": 10}
    return running(broker_on("memory", login="relay:secret", tcp_port=0, admin_token=ADMIN_TOKEN, **limits))


def browser(broker, session, **headers):
    wire = TcpWire(broker.tcp_port).connect(CONNECT | {"heart-beat": "0,0"})
    wire.subscribe(f"/queue/news-user{session}", id="sub-0", **headers)
    return wire


def to_user(session):
    return {
        "destination": f"/queue/news-user{session}",
        "content-type": "application/json",
        "content-length": 2,
    }


def test_abandoned_session_queues_and_a_burst_cut_nobody_off(relayed):
    with TcpWire(relayed.tcp_port).connect(CONNECT | {"heart-beat": "10000,10000"}) as system:
        for session in range(SESSIONS):
            system.ask("SEND", to_user(session), "{}")  # its browser has just left
        with browser(relayed, "live") as live:
            live.subscribe("/topic/all", id="sub-1")
            system.write(
                pack("SEND", {"destination": "/topic/all"}) * 40 + pack("SEND", to_user("live"), "{}")
            )
            assert [live.frame().headers["subscription"] for _ in range(41)] == ["sub-1"] * 40 + ["sub-0"]
        relayed.advance(60)
        system.ask("SEND", to_user("gone"), "{}")
    assert len(listed(relayed, "news-user")) == SESSIONS + 1


@pytest.mark.parametrize("lifetime", [{"auto-delete": "true"}, {"x-expires": 60_000}])
def test_session_queues_with_a_lifetime_leave_nothing(relayed, lifetime):
    with TcpWire(relayed.tcp_port).connect(CONNECT) as system, ExitStack() as browsers:
        for session in range(3):
            wire = browsers.enter_context(browser(relayed, session, ack="client", **lifetime))
            system.ask("SEND", to_user(session), "{}")
            assert wire.frame().body == b"{}"
            wire.ask("UNSUBSCRIBE", {"id": "sub-0"})
    relayed.advance(60)
    assert listed(relayed, "news-user") == []
