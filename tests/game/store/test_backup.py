"""`python -m broker backup` and `restore`, and the files that they make."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress
from random import Random
from zipfile import ZipFile

import pytest

from game.store import store_at
from game.store.backup import archive, valkey
from game.store.backup.copying import back_up, restore
from game.store.errors import StoreError
from game.store.sessions import Verdict, Write
from game.store.valkey.engine import Engine
from tests.broker.destinations.queues.clients import QueueClient
from tests.game.history.asking import steps_of
from tests.game.store.probes import ask, durable_subscriber, health, load, resumed, save
from tests.support.players import Player, coin_table
from tests.support.processes import BrokerProcess
from tests.support.waiting import until

WRITES = [Write(name, 0, 7, name.encode(), at, added=[("code", name)]) for at, name in enumerate("abc", 1)]


def command(*arguments, env=None):
    words = [sys.executable, "-m", "broker", *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | (env or {}))
    return done.returncode, done.stdout + done.stderr


def toss(player, coin):
    return player.do("coin", coinType=coin, state="tail")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "games.backup"


async def fill(address, writes=WRITES):
    store = store_at(address)
    await store.open(0)
    assert set(await store.commit(writes)) == {Verdict.STORED}
    await store.close(0)


async def contents(address):
    store = store_at(address)
    await store.open(0)
    due = await store.due(100)
    found = due, await store.load([name for _, name in due]), await store.sessions_in("code")
    await store.close(0)
    return found


def test_the_default_store_is_saved_in_play_and_restored_after_a_kill(tmp_path, file):
    home = {"XDG_STATE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    broker = BrokerProcess(env=home)
    del broker.command[-2:]  # its --store
    port = "--port", broker.port
    code, said = command("backup", file, *port, env=home)
    assert (code, "there is no store at" in said, list(file.parent.iterdir())) == (1, True, [])
    with broker:
        players = coin_table(broker.url, "ann", "bob")
        toss(players[0], "first")
        code, said = command(*port, "backup", file, env=home)
        assert (code, said[:16], file.stat().st_mode & 0o777) == (0, "Saved 1 session ", 0o600)
        toss(players[0], "second")
    assert command("restore", file, "--replace", *port, env=home)[0] == 0
    with broker:
        state = resumed(broker, *players)[0].state()
    assert (state["firstCoinState"], state["secondCoinState"]) == ("tail", None)


def test_a_server_moves_to_an_engine_and_back(path, engine, file, broker_on):
    addresses = f"sqlite:{path}", engine.url, f"sqlite:{path}-again"
    with broker_on(addresses[0]) as broker:
        ann, bob = coin_table(broker.url, "ann", "bob")
        before = toss(ann, "first")
        finished, _ = coin_table(broker.url, "cy", "di")
        finished.do("delete")
        history = steps_of(broker.url, finished.session_id)
        QueueClient(broker, "/queue/a").send("held", "waiting").subscribe(prefetch=1).take()
        QueueClient(broker, "/queue/a").send("delayed", AMQ_SCHEDULED_DELAY=300_000)
        durable_subscriber(broker).ask("DISCONNECT", {})
        QueueClient(broker, "/topic/news").send("missed")
        assert save(addresses[0], file) == {"sessions": 2, "messages": 4}
    load(addresses[1], file)
    with broker_on(addresses[1]) as broker:
        (ann,) = resumed(broker, ann)
        broker.advance(16)  # bob's seat is not held for ever by a broker that is gone
        assert [each["connected"] for each in ann.state()["members"]] == [True, False]
        save(addresses[1], file)
    load(addresses[2], file)
    with broker_on(addresses[2]) as broker:
        state = resumed(broker, ann, bob)[0].state()
        assert [state[name] for name in ("firstCoinState", "gameEndTime")] == ["tail", before["gameEndTime"]]
        worker = QueueClient(broker, "/queue/a").subscribe()
        assert worker.rest() == ["held!", "waiting"]
        QueueClient(broker, "/topic/news").send("also missed")
        assert durable_subscriber(broker).rest() == ["missed", "also missed"]
        broker.advance(601)
        assert Player(broker.url).watch(ann.session_id).state()["gameState"] == "LEE_SOON_SIN"
        assert worker.bodies(1) == ["delayed"]
        assert steps_of(broker.url, finished.session_id) == history


async def test_a_store_that_is_in_use_or_holds_anything_is_refused(address, file, tmp_path, opened):
    await fill(other := f"sqlite:{tmp_path / 'other'}")
    await back_up(store_at(other), file)
    await fill(address, [Write("kept", 0, 1, b"kept", 9)])
    with pytest.raises(StoreError, match=r"already holds .* --replace"):
        await restore(store_at(address), file, replace=False)
    assert await contents(address) == ([(9, "kept")], [b"kept"], [])
    await restore(store_at(address), file, replace=True)
    assert await contents(address) == await contents(other)
    await opened(address)
    with pytest.raises(StoreError, match="in use by a broker"):
        await restore(store_at(address), file, replace=False)


def test_the_brokers_of_an_engine_that_is_replaced_send_their_clients_to_it(
    engine, file, broker_on, running, monkeypatch
):
    broker = running(broker_on(engine.url))
    ann, bob = coin_table(broker.url, "ann", "bob")
    save(engine.url, file)
    toss(ann, "first")

    async def let_it_notice(_):
        await asyncio.to_thread(until, lambda: broker.advance(0) or health(broker) == 503)
        assert Player(broker.url).resume(ann.token)["errorType"] == "INTERNAL_SERVER_ERROR"

    monkeypatch.setattr(valkey, "sleep", let_it_notice)
    load(engine.url, file, replace=True)
    while bob.wire.frame():
        pass
    assert bob.wire.close_code == 1012
    until(lambda: broker.advance(0) or health(broker) == 200)
    assert resumed(broker, ann, bob)[0].state()["firstCoinState"] is None


async def test_no_broker_starts_on_a_restore_that_was_cut_short(engine, path, file, opened):
    await fill(f"sqlite:{path}")
    await back_up(store_at(f"sqlite:{path}"), file)
    with pytest.raises(KeyboardInterrupt):
        async with valkey.target(store_at(engine.url), replace=False):
            raise KeyboardInterrupt
    with pytest.raises(StoreError, match="run it again with --replace"):
        await opened(engine.url)
    await restore(store_at(engine.url), file, replace=True)
    assert await contents(engine.url) == await contents(f"sqlite:{path}")


@pytest.mark.parametrize("moment", ["ZSCAN", "HMGET"])
async def test_an_engines_backup_is_of_its_first_moment(engine, path, file, opened, monkeypatch, moment):
    await fill(engine.url)
    before, store, call = await contents(engine.url), await opened(engine.url), Engine.call
    changes = [
        Write("a", 7, 8, b"changed", 50, added=[("code", "new")], removed=[("code", "a")]),
        Write("b", 7, 0, None, removed=[("code", "b")]),
        Write("d", 0, 1, b"made", 60, added=[("code", "c")], takes_from="c"),
    ]

    async def change_first(self, *command):
        if command[0] == moment:
            await store.commit(changes)
        return await call(self, *command)

    monkeypatch.setattr(Engine, "call", change_first)
    await back_up(store_at(engine.url), file)
    await restore(store_at(f"sqlite:{path}"), file, replace=False)
    assert await contents(f"sqlite:{path}") == before != await contents(engine.url)
    assert not ask(engine, "EXISTS", valkey.BEFORE)


async def test_a_damaged_file_is_refused_before_anything_changes(address, file):
    await fill(address)
    await back_up(store_at(address), file)
    whole, before, random = file.read_bytes(), await contents(address), Random(1)
    with archive.reading(file) as (_, found):
        pages = list(found)
    for damaged in b"", b"my diary", whole[:-30], whole[:50] + b"\0\1" + whole[52:]:
        file.write_bytes(damaged)
        with pytest.raises(StoreError, match="is damaged, or is not a Turtleship backup"):
            await restore(store_at(address), file, replace=True)
    assert await contents(address) == before
    for at in range(len(whole)):
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << random.randrange(8)]) + whole[at + 1 :])
        with suppress(StoreError), archive.reading(file) as (_, found):
            assert list(found) == pages


async def test_a_newer_backup_is_refused(path, file):
    with ZipFile(file, "w") as newer:
        newer.writestr(archive.MANIFEST, '{"format": 99}')
    with pytest.raises(StoreError, match=r"format 99, newer .* upgrade"):
        await restore(store_at(f"sqlite:{path}"), file, replace=False)


async def test_a_backup_that_fails_leaves_the_last_one_and_never_overwrites_a_store(engine, path, file):
    await fill(f"sqlite:{path}")
    await back_up(store_at(f"sqlite:{path}"), file)
    last = file.read_bytes()
    with pytest.raises(StoreError, match="the engine holds no store"):
        await back_up(store_at(engine.url), file)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], last)
    ZipFile(photos := file.with_name("photos.zip"), "w").close()
    for other in path, photos:
        with pytest.raises(StoreError, match="exists and is not a backup"):
            await back_up(store_at(f"sqlite:{path}"), other)
