"""Which files a broker opens, which it leaves alone, and how large its own gets."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from game.store import store_at
from game.store.errors import StoreError
from game.store.sessions import Verdict, Write
from tests.support.players import Player
from tests.support.processes import BrokerProcess

WRITES = [Write(f"s{number}", 0, 1, b"x" * 1_000, number) for number in range(50)]


async def filled(path):
    store = store_at(f"sqlite:{path}")
    await store.open(0)
    await store.commit(WRITES)
    return store


def alter(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement)


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def contents(path):
    """The store and its log. SQLite rebuilds the files beside them."""
    return {
        each: each.read_bytes()
        for each in (path, Path(f"{path}-wal"))
        if each.exists() and each.stat().st_size
    }


async def refused(path, cause):
    before = contents(path)
    with pytest.raises(StoreError, match=cause) as error:
        await store_at(f"sqlite:{path}").open(0)
    assert str(path) in str(error.value)
    assert contents(path) == before


DAMAGE = {
    "newer": (lambda path: alter(path, "PRAGMA user_version = 99"), "format 99, newer .* upgrade"),
    "overwritten": (lambda path: overwrite(path, 4_096, b"\xff" * 8_192), "is corrupt .* restore a backup"),
    "schema": (lambda path: overwrite(path, 100, b"\xff" * 3_996), "is corrupt"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "is corrupt"),
    "header": (lambda path: overwrite(path, 0, b"\0" * 100), "not a Turtleship store"),
    "no table": (lambda path: alter(path, "DROP TABLE deadlines"), "is corrupt .*deadlines"),
}


@pytest.mark.parametrize("kind", DAMAGE)
async def test_a_damaged_store_is_refused_and_left_untouched(path, kind):
    damage, cause = DAMAGE[kind]
    await (await filled(path)).close(0)
    damage(path)
    await refused(path, cause)


@pytest.mark.parametrize("kind", ["newer", "overwritten"])
async def test_so_is_one_whose_broker_was_killed(path, tmp_path, kind):
    """Closing a connection would fold the log into the file."""
    damage, cause = DAMAGE[kind]
    await (await filled(live := tmp_path / "live")).close(0)
    with closing(sqlite3.connect(live, isolation_level=None)) as database:
        database.execute("INSERT INTO probe VALUES (1)")
        damage(live)
        for suffix in ("", "-wal"):
            shutil.copy(f"{live}{suffix}", f"{path}{suffix}")
    assert len(contents(path)) == 2
    await refused(path, cause)


@pytest.mark.parametrize(
    "make", [lambda path: path.write_text("my diary"), lambda path: alter(path, "CREATE TABLE sessions (id)")]
)
async def test_a_foreign_file_is_refused_with_nothing_left_beside_it(path, make):
    make(path)
    await refused(path, "is not a Turtleship store")
    assert list(path.parent.iterdir()) == [path]


async def test_a_path_that_cannot_be_a_file_is_refused(path):
    path.touch()
    await refused(path / "below", "cannot open")
    with pytest.raises(StoreError, match="is not a file"):
        await store_at(f"sqlite:{path.parent}").open(0)


@pytest.mark.parametrize("name", [":memory:", "file:a?mode=memory", "new/folder/100% #1", "~nobody-here/a"])
async def test_every_path_names_a_file_that_lasts(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    await (await filled(name)).close(0)
    store = store_at(f"sqlite:{name}")
    await store.open(0)
    assert await store.commit(WRITES[:1]) == [Verdict.STALE]
    await store.close(0)


async def test_a_store_is_for_its_owner_and_one_broker(path, tmp_path):
    store = await filled(path)
    (link := tmp_path / "link").symlink_to(path)
    for name in (path, link):
        with pytest.raises(StoreError, match="is in use by another broker"):
            await store_at(f"sqlite:{name}").open(0)
    assert [each.stat().st_mode & 0o777 for each in (path, Path(f"{path}-wal"))] == [0o600, 0o600]
    await store.close(0)


def test_a_second_broker_says_why_in_one_line_and_the_first_carries_on(path, broker_on):
    with broker_on(f"sqlite:{path}") as first:
        command = BrokerProcess("--store", f"sqlite:{path}").command
        second = subprocess.run(command, capture_output=True, text=True)
        assert second.stderr == f"turtleship-broker: {path} is in use by another broker\n"
        assert second.returncode == 1
        assert Player(first.url).create()["version"] == 1


async def test_a_store_whose_creation_was_cut_short_opens(path, tmp_path):
    """A kill during that commit leaves the first page written, and a rollback journal."""
    program = (
        "import os, sqlite3, sys; from game.store.sqlite.migrations import SESSION_SCHEMA\n"
        "database = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
        "database.executescript('PRAGMA cache_size = 1; BEGIN;' + SESSION_SCHEMA)\n"
        "database.execute('INSERT INTO probe VALUES (zeroblob(1000000))'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program, path], check=True)  # noqa: ASYNC221
    await (await filled(whole := tmp_path / "whole")).close(0)
    alter(whole, "PRAGMA journal_mode = DELETE")
    overwrite(path, 0, whole.read_bytes()[:4_096])
    assert Path(f"{path}-journal").exists()  # noqa: ASYNC240
    store = await filled(path)
    assert await store.load(["s1"]) == [WRITES[1].document]
    await store.close(0)


def test_the_room_of_ended_games_is_used_again(path, broker_on):
    sizes = []
    for _ in range(4):
        with broker_on(f"sqlite:{path}", history_days=0) as broker:
            player = Player(broker.url)
            for _ in range(40):
                player.create(profileImageUrl="https://example.com/" + "x" * 1_000)
            broker.advance(25 * 3_600)
        sizes.append(path.stat().st_size)
    assert sizes[-1] < sizes[0] * 1.25
    with closing(sqlite3.connect(path)) as database:
        for table in ("sessions", "deadlines", "keys"):
            assert database.execute(f"SELECT * FROM {table}").fetchall() == []
