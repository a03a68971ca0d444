"""What happens to an open SQLite store when other programs touch its files, and as its log grows."""

import asyncio
import shutil
import sqlite3
import threading
from collections import defaultdict
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from game.store import store_at
from game.store.errors import StoreError
from game.store.queues import Exchange, Put
from game.store.sessions import Verdict, Write
from game.store.sqlite.file import LOG_BYTES
from game.store.sqlite.file_store import CHECKPOINT_COMMITS, LONG_LOG_BYTES

STEP_BYTES = 250_000


@pytest.fixture
async def store(path, opened):
    store = await opened(f"sqlite:{path}")
    await store.commit([Write("a", 0, 1, b"first")])
    return store


@pytest.fixture
def other(path, store):
    """Another program's connection."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        yield connection


def step(version, document=b"later", rescheduled=False):
    return [Write("a", version - 1, version, document, rescheduled=rescheduled)]


def log_size(path):
    return Path(f"{path}-wal").stat().st_size


async def write_much(store, versions, size):
    for _ in range(size // STEP_BYTES):
        version = next(versions)
        assert await store.commit(step(version, bytes([version % 256]) * STEP_BYTES)) == [Verdict.STORED]


@pytest.mark.parametrize("rescheduled", [False, True])
async def test_a_write_waits_for_another_programs_lock_and_the_loop_does_not(store, other, rescheduled):
    other.execute("BEGIN IMMEDIATE")
    asyncio.get_running_loop().call_later(0.02, other.rollback)
    assert await store.commit(step(2, rescheduled=rescheduled)) == [Verdict.STORED]


async def test_a_lock_that_is_kept_is_an_outage_until_it_is_released(store, other, monkeypatch):
    monkeypatch.setattr("game.store.sqlite.file_store.LOCK_SECONDS", 0.01)
    other.execute("BEGIN IMMEDIATE")
    for attempt in store.commit(step(2)), store.pulse(0):
        with pytest.raises(StoreError, match="database is locked"):
            await attempt
    other.rollback()
    await store.pulse(0)
    assert await store.commit(step(2)) == [Verdict.STORED]


@pytest.mark.parametrize("suffix", ["", "-wal"])
async def test_a_file_that_is_taken_away_is_an_outage_until_it_is_put_back(store, path, suffix):
    shutil.move(f"{path}{suffix}", aside := path.with_name("aside"))
    for attempt in store.pulse(0), store.commit(step(2)), store.queues.exchange(Exchange(0)):
        with pytest.raises(StoreError, match=f"{path}{suffix} has been deleted or replaced"):
            await attempt
    shutil.move(aside, f"{path}{suffix}")
    await store.pulse(0)
    assert await store.commit(step(2)) == [Verdict.STORED]


async def test_a_backup_moved_over_a_live_store_is_reported_and_then_opens_as_it_was(path, opened):
    store = store_at(f"sqlite:{path}")
    await store.open(0)
    await store.commit(step(1, b"in the backup", rescheduled=True))
    with closing(sqlite3.connect(path)) as other:
        other.execute("VACUUM INTO ?", [f"{path}.backup"])
    await store.commit(step(2))
    shutil.move(f"{path}.backup", path)
    with pytest.raises(StoreError, match="deleted or replaced"):
        await store.pulse(0)
    await store.close(0)
    assert await (await opened(f"sqlite:{path}")).load(["a"]) == [b"in the backup"]


async def test_a_backup_copied_into_a_live_store_is_reported(store, other, path):
    other.execute("VACUUM INTO ?", [f"{path}.backup"])
    shutil.copyfile(f"{path}.backup", path)
    with pytest.raises(StoreError, match="has been overwritten"):
        await store.pulse(0)


async def test_so_is_an_older_copy_of_the_file_itself(store, other, path):
    """Another program's checkpoint also writes to the file, and is no fault."""
    other.execute("PRAGMA wal_checkpoint")
    shutil.copyfile(path, f"{path}.copy")
    await store.commit(step(2, b"x" * STEP_BYTES))
    other.execute("PRAGMA wal_checkpoint")
    await store.pulse(0)
    shutil.copyfile(f"{path}.copy", path)
    for attempt in store.pulse(0), store.commit(step(3)):
        with pytest.raises(StoreError, match="has been overwritten"):
            await attempt


async def test_the_log_stays_short_however_fast_a_game_writes(store, path, warned):
    versions = count(2)
    for _ in range(3):
        await write_much(store, versions, LOG_BYTES)
        assert log_size(path) < LOG_BYTES + 2 * STEP_BYTES
    assert (await store.load(["a"]), warned) == ([bytes([(next(versions) - 1) % 256]) * STEP_BYTES], [])


async def test_small_commits_are_copied_from_the_log_a_few_at_a_time(store, path):
    for version in range(2, 3 * CHECKPOINT_COMMITS):
        await store.commit(step(version))
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as without_the_log:
        (copied,) = without_the_log.execute("SELECT version FROM sessions").fetchone()
    assert version - CHECKPOINT_COMMITS <= copied < version


async def test_the_connection_that_writes_is_the_one_that_checkpoints(path, opened, monkeypatch):
    """SQLite's WAL-reset bug needs two. Only a connection that can write can checkpoint."""
    connect, statements = sqlite3.connect, defaultdict(set)

    def traced(name, **options):
        connection, number = connect(name, **options), next(numbers)
        if f"{path}?mode=rw" in name:
            connection.set_trace_callback(lambda text: statements[number].add(text.partition("(")[0][:21]))
        return connection

    numbers = count()
    monkeypatch.setattr(sqlite3, "connect", traced)
    store = await opened(f"sqlite:{path}")
    await write_much(store, count(1), LOG_BYTES + 2 * STEP_BYTES)
    (only,) = statements.values()
    assert {"COMMIT", "PRAGMA wal_checkpoint"} <= only


async def test_a_read_during_a_commit_sees_none_of_it_and_cancelling_does_not_undo_it(store, monkeypatch):
    may_commit, commit = threading.Event(), store.database._commit
    monkeypatch.setattr(store.database, "_commit", lambda: may_commit.wait() and commit())
    committing = asyncio.create_task(store.commit(step(2)))
    await asyncio.sleep(0)
    committing.cancel()
    following = asyncio.create_task(store.commit(step(3)))
    await asyncio.sleep(0)
    seen = await store.load(["a"])
    may_commit.set()
    assert (seen, await following, committing.cancelled()) == ([b"first"], [Verdict.STORED], True)


async def test_a_long_read_that_grows_the_log_is_reported_once(store, other, path, warned):
    other.execute("BEGIN")
    other.execute("SELECT * FROM sessions")
    await write_much(store, versions := count(2), LONG_LOG_BYTES + STEP_BYTES)
    for _ in range(2):
        await store.pulse(0)
    other.rollback()
    await write_much(store, versions, STEP_BYTES)
    assert log_size(path) <= LOG_BYTES
    assert [each.partition(":")[0] for each in warned] == ["store-log-growing"]


async def test_a_start_does_not_read_the_backlog(path, opened):
    """Damage there would stop a start that read it. It is reported by the exchange that meets it."""
    store = store_at(f"sqlite:{path}")
    await store.open(0)
    await store.queues.exchange(Exchange(0, sends=[[Put("a", b"%04d" % each * 250) for each in range(400)]]))
    await store.close(0)
    with path.open("r+b") as file:
        file.seek(file.read().index(b"0200" * 250) // 4_096 * 4_096)
        file.write(b"\xff" * 4_096)
    store = await opened(f"sqlite:{path}")
    assert len((await store.queues.exchange(Exchange(0, wants={"a": 100}))).taken["a"]) == 100
    with pytest.raises(StoreError, match="malformed"):
        await store.queues.exchange(Exchange(0, wants={"a": 300}))
