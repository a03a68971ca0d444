"""Stores that releases have written, which every later release must open and play on."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from redis import Redis

from game.store.contract import FORMAT
from tests.broker.destinations.queues.clients import QueueClient, marked_bodies
from tests.game.store.kept.stores import STORES, broker_at, play_on
from tests.support.players import Player

FOLDERS = sorted(Path(__file__).with_name("kept").glob("v*"))
LOCAL_TIMES = "createdAt", "gameEndTime"
ALL_GAMES = "WAITING_ROOM", "GAME_PLAYING", "GAME_FINISHED"
PHASES = {(game, phase) for game in ("lee-soon-sin", "minesweeper", "2048") for phase in ALL_GAMES}
PHASES |= {("lee-soon-sin", "ORDER_REGISTER"), ("lee-soon-sin", "LEE_SOON_SIN")}


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture(params=STORES, ids=lambda kind: kind.name)
def kept(request, folder, tmp_path):
    """A broker on a copy of the store, and its sessions by game and phase."""
    record = json.loads((folder / f"{request.param.name}-sessions.json").read_bytes())
    sessions = {(each["state"]["game"], each["state"]["gameState"]): each for each in record["sessions"]}
    assert set(sessions) == PHASES
    with request.param.opened(folder, tmp_path) as address, broker_at(address, record["writtenAt"]) as broker:
        yield broker, sessions


def assert_still_says(found, expected, at="state"):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        for name in expected.keys() - LOCAL_TIMES:
            assert_still_says(found[name], expected[name], f"{at}.{name}")
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_still_says(*pair, at)
    else:
        assert found == expected, at


def test_there_is_a_kept_store():
    assert FOLDERS


def test_every_session_is_as_it_was_and_plays_on(kept, folder):
    broker, sessions = kept
    for session in sessions.values():
        assert_still_says(Player(broker.url).watch(session["state"]["sessionId"]).state(), session["state"])
        then = play_on(broker, session)
        if session["state"]["gameState"] == "WAITING_ROOM":  # a start deals at random
            then["board"] = session["then"]["board"]
        if folder.name == "v1" and then["result"]:  # there, resuming a finished game did not take the seat
            then["isPresident"] = session["then"]["isPresident"]
        assert_still_says(then, session["then"])


def test_codes_the_queue_request_ids_and_deadlines_still_work(kept):
    broker, sessions = kept
    race, duel = (sessions[game, "WAITING_ROOM"] for game in ("2048", "minesweeper"))
    assert (
        Player(broker.url, "di").join(race["state"]["entryCode"])["sessionId"] == race["state"]["sessionId"]
    )
    Player(broker.url, "ann").resume(duel["tokens"]["ann"])
    matched = Player(broker.url, "di").enter("quick-match", game="minesweeper")
    assert matched["sessionId"] == duel["state"]["sessionId"]

    ann = Player(broker.url, "ann")
    version = ann.resume(sessions["lee-soon-sin", "GAME_PLAYING"]["tokens"]["ann"])["version"]
    assert ann.do("coin", request_id="kept", coinType="first", state="tail")["version"] == version
    broker.advance(601)
    finished = sessions["2048", "GAME_FINISHED"]["state"]["sessionId"]
    assert Player(broker.url).watch(finished).refused("get-state") == "SESSION_NOT_FOUND"


def test_queues_are_as_they_were_and_take_more(kept, folder):
    broker, _ = kept
    *old, new = QueueClient(broker, "/queue/kept").send("new").subscribe().due()
    dead = QueueClient(broker, "/queue/DLQ").subscribe().due()
    assert new.body == b"new"
    if folder.name == "v1":
        assert old + dead == []
        return
    assert marked_bodies(old + dead) == ["held!", "waiting", "만료", "dead"]
    assert (old[2].headers["colour"], dead[0].headers["original-destination"]) == ("red", "/queue/kept")


def test_an_earlier_store_is_marked_as_todays_format(tmp_path):
    file, keys = STORES
    with file.opened(FOLDERS[0], tmp_path) as address, broker_at(address, 0):
        pass
    with closing(sqlite3.connect(address.removeprefix("sqlite:"))) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (FORMAT,)
    with (
        keys.opened(FOLDERS[0], tmp_path) as address,
        broker_at(address, 0),
        Redis.from_url(address) as engine,
    ):
        assert engine.get("turtleship:format") == b"%d" % FORMAT
