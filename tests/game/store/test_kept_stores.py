"""Stores that releases have written, which every later release must open and play on."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from redis import Redis

from game.store.contract import FORMAT
from tests.broker.destinations.queues.clients import QueueClient, marked_bodies
from tests.game.core.sessions.scenes import rematch
from tests.game.history.asking import steps_of
from tests.game.store.kept.stores import STORES, broker_at, play_on
from tests.game.store.probes import durable_subscriber, load, save
from tests.support.players import Player

FOLDERS = sorted(Path(__file__).with_name("kept").glob("v*"))
LOCAL_TIMES = "createdAt", "gameEndTime"
ALL_GAMES = "WAITING_ROOM", "GAME_PLAYING", "GAME_FINISHED"
PHASES = {(game, phase) for game in ("lee-soon-sin", "minesweeper", "2048") for phase in ALL_GAMES}
PHASES |= {("lee-soon-sin", "ORDER_REGISTER"), ("lee-soon-sin", "LEE_SOON_SIN")}


def record_of(folder, kind):
    return json.loads((folder / f"{kind.name}-sessions.json").read_bytes())


def samples(since="v1"):
    """Runs a test on each kept store."""
    pairs = [
        pytest.param(folder, kind, id=f"{kind.name}-{folder.name}")
        for folder in FOLDERS
        for kind in STORES
        if folder.name >= max(since, kind.since)
    ]
    return pytest.mark.parametrize(("folder", "kind"), pairs)


@pytest.fixture
def kept(folder, kind, tmp_path):
    """A broker on a copy of the store, and its sessions by game and phase."""
    record = record_of(folder, kind)
    sessions = {(each["state"]["game"], each["state"]["gameState"]): each for each in record["sessions"]}
    assert set(sessions) == PHASES
    with kind.opened(folder, tmp_path) as address, broker_at(address, record["writtenAt"]) as broker:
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


def test_todays_format_is_kept():
    assert [folder.name for folder in FOLDERS] == [f"v{each}" for each in range(1, FORMAT + 1)]


@samples()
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


@samples()
def test_an_old_room_can_be_paused_kept_and_played_again(kept):
    broker, sessions = kept
    session, ann = sessions["lee-soon-sin", "GAME_PLAYING"], Player(broker.url, "ann")
    ann.resume(session["tokens"]["ann"])
    assert ann.do("pause")["paused"]
    ann.do("set-options", roomOptions={"keepSeconds": 3_600})
    assert ann.do("delete")["standings"]
    assert rematch(ann, game="2048")["entryCode"] == session["state"]["entryCode"]


@samples()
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


@samples()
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


@samples(since="v3")
def test_a_kept_room_its_history_and_held_back_messages_are_as_they_were(kept, folder, kind):
    broker, room = kept[0], record_of(folder, kind)["room"]
    ann = Player(broker.url)
    state = ann.resume(room["token"])
    assert (state["paused"], state["standings"]) == (True, room["state"]["standings"])
    assert Player(broker.url, "pest").join(state["entryCode"])["reason"] == "kicked"
    ann.wire.subscribe(f"/topic/session/{ann.session_id}/events")
    assert [line["data"]["text"] for line in ann.command("get-chat")[-1]["data"]["lines"]] == ["안녕"]
    assert not ann.do("unpause").get("paused")
    assert_still_says(steps_of(broker.url, room["first"]), room["history"])

    assert durable_subscriber(broker).rest() == ["missed"]
    worker = QueueClient(broker, "/queue/later").subscribe()
    assert worker.rest() == []
    broker.advance(61)
    assert worker.bodies(1) == ["delayed"]


@pytest.mark.parametrize("folder", FOLDERS[:2], ids=lambda folder: folder.name)
@pytest.mark.parametrize("kind", STORES[:2], ids=lambda kind: kind.name)
def test_an_earlier_store_is_backed_up_as_it_stands(folder, kind, tmp_path):
    record, moved = record_of(folder, kind), f"sqlite:{tmp_path / 'moved'}"
    with kind.opened(folder, tmp_path) as address:
        contents = save(address, tmp_path / "backup")
    assert contents == {"sessions": len(PHASES), "messages": 0 if folder.name == "v1" else 4}
    load(moved, tmp_path / "backup")
    with broker_at(moved, record["writtenAt"]) as broker:
        for session in record["sessions"]:
            assert play_on(broker, session)["version"] == session["then"]["version"]


def test_an_earlier_store_is_marked_as_todays_format(tmp_path):
    file, keys, _ = STORES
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
