"""Frames that share a commit keep their order, their receipts and their errors."""

import pytest

from broker.destinations.topics.handler import TopicHandler
from broker.stomp.frames import Fault
from tests.support.pages import metrics
from tests.support.players import pack
from tests.support.waiting import until


@pytest.fixture
def deferred(monkeypatch):
    """Makes SENDs to topics wait for the test to settle them."""
    connections = []

    def send(_, connection, send):
        connection.defer(len(send.body))
        connections.append(connection)

    monkeypatch.setattr(TopicHandler, "send", send)
    monkeypatch.setattr(TopicHandler, "shares_commit", lambda *_: True)
    return connections


@pytest.fixture
def settle(turtleship_broker, deferred):
    def call(*faults):
        until(lambda: len(deferred) == len(faults))
        for fault in faults:
            turtleship_broker._loop.call_soon_threadsafe(deferred.pop(0).settle, fault)

    return call


def sends(*receipts, body=b""):
    return b"".join(pack("SEND", {"destination": "/topic/a", "receipt": each}, body) for each in receipts)


def ending(wire):
    return [(frame.command, frame.headers["receipt-id"]) for frame in iter(wire.frame, None)]


@pytest.mark.parametrize(("last", "answer"), [("DISCONNECT", "RECEIPT"), ("NONSENSE", "ERROR")])
def test_another_kind_of_frame_waits_for_them_all(dial, settle, last, answer):
    wire = dial().connect()
    wire.write(sends("a", "b") + pack(last, {"receipt": "c"}))
    settle(None, None)
    assert ending(wire) == [("RECEIPT", "a"), ("RECEIPT", "b"), (answer, "c")]


def test_a_fault_names_its_own_frame_and_no_receipt_follows(turtleship_broker, dial, settle):
    wire = dial().connect()
    wire.write(sends("a", "b", "c"))
    settle(None, Fault("full", "No room."), None)
    assert ending(wire) == [("RECEIPT", "a"), ("ERROR", "b")]
    until(lambda: metrics(turtleship_broker)["turtleship_connections", "websocket"] == 0)


def test_only_a_mebibyte_waits_at_once_and_a_half_closed_client_gets_every_receipt(dial, settle):
    wire = dial("tcp").connect()
    wire.write(sends("a", "b", body=b"x" * 600_000) + sends("c"))
    wire.socket.shutdown(1)
    settle(None, None)
    settle(None)
    assert ending(wire) == [("RECEIPT", each) for each in "abc"]
