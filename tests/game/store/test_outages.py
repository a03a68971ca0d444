"""The store stops working under a running broker, and then works again."""

import resource
import signal
import time
from contextlib import contextmanager

import pytest

from tests.game.store.probes import ask, events, health, resumed, turn_of, versions
from tests.support.players import Player, coin_table, seat_table
from tests.support.processes import BrokerProcess
from tests.support.waiting import until

TOSS = {"request_id": "toss", "coinType": "first", "state": "tail"}
REFUSALS = "INTERNAL_SERVER_ERROR", "NETWORK_TIMEOUT"


@contextmanager
def disk_full(broker, room=0):
    """No file of the broker's can grow beyond `room` bytes."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("only Linux can limit another process's files")
    limits = resource.prlimit(broker.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(broker.pid, resource.RLIMIT_FSIZE, (room, limits[1]))
    yield
    resource.prlimit(broker.pid, resource.RLIMIT_FSIZE, limits)


@contextmanager
def engine_killed(engine):
    engine.kill()
    yield
    engine.start()


@contextmanager
def engine_full(engine):
    ask(engine, "CONFIG", "SET", "maxmemory", 1)
    yield
    ask(engine, "CONFIG", "SET", "maxmemory", 0)


@pytest.mark.parametrize(
    ("address", "fault"), [("sqlite", None), ("redis", engine_killed)], indirect=["address"]
)
def test_nothing_unstored_is_published_and_the_gap_is_handled_once(request, address, fault, running):
    broker = running(BrokerProcess("--store", address, "--game-seconds", 1))
    cy, di = seat_table(broker.url, "cy", "di", game="2048")
    before = cy.do("start-game")["version"]
    ann, bob = coin_table(broker.url, "ann", "bob")
    deadline = time.time() + 1.1
    ed = Player(broker.url, "ed")
    with fault(request.getfixturevalue("engine")) if fault else disk_full(broker):
        early = bob.news()  # on a slow machine, the deadline
        for direction in ("left", "right"):  # at least one of them moves a tile
            if (refusal := cy.refused("move", direction=direction)) != "INVALID_MOVE":
                break
        assert refusal in REFUSALS
        assert ed.create()["errorType"] in REFUSALS
        assert health(broker) == 503
        di.wire.cut()
        until(lambda: any(di.session_id in each["seats"] for each in broker.logged("disconnect")))
        until(lambda: time.time() > deadline)
        assert cy.news() == bob.news() == []
    until(lambda: health(broker) == 200)

    codes, state = cy.next_step()
    assert (codes, state["version"]) == (["PLAYER_DISCONNECTED"], before + 1)
    assert (events(early) or bob.next_step()[0]) == ["GAME_TIME_EXPIRED"]
    assert ed.create()["version"] == 1
    assert ann.state()["board"]["losses"] == {"ann": 1}
    assert cy.news() == bob.news() == []
    until(lambda: broker.logged("store-up"))
    assert broker.logged("store-down")[0]["cause"]


def test_a_disk_that_fills_in_the_middle_of_a_write_keeps_what_was_shown(path, broker_on):
    with BrokerProcess("--store", f"sqlite:{path}") as broker:
        ann, bob = seat_table(broker.url, "ann", "bob", game="minesweeper")
        with disk_full(broker, room=300_000):
            until(lambda: "errorType" in ann.command("flag", x=0, y=0)[-1])
            shown = versions(bob.news())
    with broker_on(f"sqlite:{path}") as broker:
        state = Player(broker.url).watch(ann.session_id).state()
    assert shown == list(range(3, state["version"] + 1))
    assert state["board"]["flagsLeft"] == 10 - len(shown) % 2


def test_an_engine_out_of_memory_refuses_steps_but_still_shows_games(engine, broker_on, running):
    broker = running(broker_on(engine.url))
    ann, bob = coin_table(broker.url, "ann", "bob")
    with engine_full(engine):
        assert ann.refused("coin", **TOSS) == "INTERNAL_SERVER_ERROR"
        assert (health(broker), bob.news(), bob.state()["firstCoinState"]) == (503, [], None)
    assert ann.do("coin", **TOSS)["firstCoinState"] == "tail"
    until(lambda: health(broker) == 200)


def test_a_plain_message_that_cannot_be_relayed_is_not_dropped_in_silence(engine, broker_on, running):
    wire = Player(running(broker_on(engine.url)).url).wire
    engine.kill()
    wire.send("SEND", {"destination": "/topic/chat"}, "hello")
    assert wire.fault().headers["message"] == "store-unavailable"


def test_a_step_that_the_engine_did_not_answer_applies_once(engine, broker_on, running, monkeypatch):
    broker = running(broker_on(engine.url))
    ann, bob = coin_table(broker.url, "ann", "bob")
    before = ann.state()["version"]
    with monkeypatch.context() as impatient:
        impatient.setattr("game.store.valkey.engine.PATIENCE_SECONDS", 0.2)
        engine.process.send_signal(signal.SIGSTOP)
        assert ann.refused("coin", **TOSS) == "NETWORK_TIMEOUT"
    engine.process.send_signal(signal.SIGCONT)
    assert ann.do("coin", **TOSS)["version"] == before + 1
    assert bob.next_step()[1]["version"] == before + 1
    assert (bob.news(), turn_of(bob.state())) == ([], "ann")


def test_a_duel_outlasts_an_outage_that_kept_its_player_from_resuming(engine, broker_on, running):
    broker = running(broker_on(engine.url))
    ann, bob = seat_table(broker.url, "ann", "bob", game="minesweeper")
    bob.wire.cut()
    ann.next_step()
    with engine_full(engine):
        assert Player(broker.url, "bob").resume(bob.token)["errorType"] in REFUSALS
        broker.advance(60)
    broker.advance(0)  # notices that the store is back
    broker.advance(1)
    assert resumed(broker, bob)[0].state()["result"] is None


def test_a_full_engine_still_ends_and_deletes_abandoned_games(engine, broker_on, running):
    broker = running(broker_on(engine.url))
    seat_table(broker.url, "ann")
    with engine_full(engine):
        until(lambda: broker.advance(25 * 3_600) or not ask(engine, "KEYS", "turtleship:session:*"))


def test_a_deleted_file_fails_the_health_check_and_is_logged(path, running):
    broker = running(BrokerProcess("--store", f"sqlite:{path}"))
    path.unlink()
    assert "has been deleted" in until(lambda: broker.logged("store-down"))[0]["cause"]
    assert (health(broker), Player(broker.url).create()["errorType"]) == (503, "INTERNAL_SERVER_ERROR")
