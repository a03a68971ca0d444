"""A disk whose sync is slow, and one that is full."""

import json
import os
import resource
from contextlib import suppress
from types import SimpleNamespace

import pytest

from game.store import store_at
from game.store.errors import StoreFull
from game.store.queues import Exchange, Held, Put
from game.store.sessions import Verdict, Write
from tests.faults.processes.disk import Disk
from tests.game.store.probes import health
from tests.support.players import Player, Wire, seat_table
from tests.support.processes import BrokerProcess
from tests.support.waiting import until

FULL_AT = 6 * 1024 * 1024


def test_a_sync_holds_up_only_what_waits_to_be_confirmed(tmp_path, running):
    disk = Disk(tmp_path)
    broker = running(BrokerProcess("--store", f"sqlite:{disk.folder / 'store'}", env=disk.env))
    ann, bob = seat_table(broker.url, "ann", "bob", game="minesweeper")
    version, late = ann.state()["version"], Player(broker.url)
    producer, chatter = (running(Wire(broker.url)).connect() for _ in range(2))
    chatter.ask("SEND", {"destination": "/topic/chat"}, "first")
    chatter.subscribe("/topic/chat")
    late.watch(ann.session_id)
    with disk.stalled() as sync_has_begun:
        ann.wire.send("SEND", {"destination": f"/app/session/{ann.session_id}/flag"}, '{"x": 0, "y": 0}')
        until(sync_has_begun)
        producer.send("SEND", {"destination": "/queue/a", "receipt": "stored"}, "job")
        late.wire.send("SEND", {"destination": f"/app/session/{ann.session_id}/get-state"})
        assert chatter.ask("SEND", {"destination": "/topic/chat"}, "hello")[0].body == b"hello"
        assert (health(broker), bob.news()) == (200, [])
        for wire in producer, late.wire:
            with pytest.raises(TimeoutError):
                wire.socket.recv(0.05)
    assert bob.next_step()[1]["version"] == json.loads(late.wire.frame().body)["version"] == version + 1
    assert producer.frame().command == "RECEIPT"


@pytest.fixture
def small_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (FULL_AT, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.skipif(not hasattr(os, "posix_fallocate"), reason="room cannot be reserved here")
async def test_a_full_disk_takes_what_frees_room_and_then_works_again(path, opened, small_disk):
    store, sent = await opened(f"sqlite:{path}"), 0
    await store.commit([Write("a", 0, 1, b"{}")])
    for size in 100_000, 4_000:  # to the last page, whatever the log had room for
        for _ in range(3):
            with suppress(StoreFull):
                await store.pulse(0)
                while not (
                    await store.queues.exchange(Exchange(0, sends=[[Put("q", b"x" * size)]]))
                ).refusals:
                    sent += 1
    for attempt in store.pulse(0), store.commit([Write("a", 1, 2, b"{}")]):
        with pytest.raises(StoreFull):
            await attempt

    ending = Write("a", 1, 2, b"x" * 20_000, final=True, messages=[Put("results", b"{}")])
    assert await store.commit([ending]) == [Verdict.STORED]
    taken = (await store.queues.exchange(Exchange(0, wants={"q": 3}))).taken["q"]
    await store.queues.exchange(Exchange(0, removals=[Held("q", each[0], len(each[2]), 0) for each in taken]))
    assert sum([count async for count in store.queues.purge("q")]) == sent - 3
    await store.pulse(0)
    assert await store.commit([Write("b", 0, 1, b"x" * 1_000_000)]) == [Verdict.STORED]


@pytest.mark.parametrize("is_nearly_full", [False, True])
async def test_a_stop_gives_up_the_logs_room_only_if_the_disk_has_plenty(path, monkeypatch, is_nearly_full):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0 if is_nearly_full else 10**12))
    store = store_at(f"sqlite:{path}")
    await store.open(0)
    await store.pulse(0)
    await store.close(0)
    assert path.with_name(f"{path.name}-wal").exists() == is_nearly_full
