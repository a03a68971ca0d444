"""The broker inside someone else's program, or someone else's test run."""

import asyncio
import logging
import subprocess
import sys

import pytest
import structlog

import client
from broker import Broker, Settings, StartupError
from broker.embedding.threaded import ThreadedBroker
from tests.support.players import Player, coin_table

THEIR_TESTS = """
import sys

import pytest

def test_the_plugin_costs_nothing_until_it_is_used():
    assert sorted(name for name in sys.modules if name.startswith(("broker", "game", "websockets"))) == []

@pytest.mark.turtleship(tcp_port=0)
def test_the_fixture_is_there(turtleship_broker):
    assert turtleship_broker.url.startswith("ws://127.0.0.1:")
    assert turtleship_broker.tcp_port
"""


async def test_a_broker_runs_in_an_asyncio_program_and_leaves_nothing_running():
    tasks, handlers = asyncio.all_tasks(), list(logging.root.handlers)
    async with Broker(Settings(port=0)) as broker:
        player = await asyncio.to_thread(Player, broker.url)
        with pytest.raises(StartupError, match="in use"):
            await Broker(Settings(port=broker.port, store="memory")).__aenter__()
        with pytest.raises(ValueError, match="only moves ahead"):
            await broker.advance(-1)
    assert (player.wire.frame(), player.wire.close_code) == (None, 1012)
    assert (asyncio.all_tasks(), logging.root.handlers) == (tasks, handlers)
    assert not structlog.is_configured()
    async with Broker(Settings(port=broker.port, store="memory")) as again:
        assert again.url == broker.url


async def test_the_fixture_serves_async_tests(turtleship_broker):
    async with client.connect(turtleship_broker.url) as connection:
        seat = await connection.create("Ann")
        assert seat.state.is_president


def test_the_fixtures_clock_ends_ten_minutes_at_once(turtleship_broker):
    ann, _ = coin_table(turtleship_broker.url, "ann", "bo")
    turtleship_broker.advance(600)
    assert [body.get("errorType") or body["gameState"] for body in ann.news()] == [
        "GAME_TIME_EXPIRED",
        "LEE_SOON_SIN",
    ]


def test_the_fixture_has_no_guard_against_guessing(turtleship_broker):
    player = Player(turtleship_broker.url)
    assert {player.join("123456")["errorType"] for _ in range(40)} == {"INVALID_ENTRY_CODE"}


def test_a_seed_makes_codes_repeat():
    def code(seed):
        with ThreadedBroker(Settings(port=0), seed) as broker:
            return Player(broker.url).create()["entryCode"]

    assert code(1) == code(1) != code(2)


def test_the_plugin_is_active_in_another_projects_test_run(tmp_path):
    (tmp_path / "test_theirs.py").write_text(THEIR_TESTS)
    command = [sys.executable, "-m", "pytest", "--strict-markers", "-p", "no:hypothesispytest"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in run.stdout, run.stdout
