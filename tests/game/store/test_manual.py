"""The commands in docs/durability.md do what the page says."""

import os
import subprocess
import sys
from pathlib import Path

from game.core.model import session as document
from game.store.contract import FORMAT
from tests.game.store.probes import ask, resumed
from tests.support.manual import page, snippets
from tests.support.needs import program
from tests.support.players import Player, coin_table
from tests.support.processes import BrokerProcess, EngineProcess

PAGE = page("durability.md")


def snippet(containing):
    (code,) = (code for _, code in snippets(PAGE) if containing in code)
    return code


def shell(code, folder):
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", code], cwd=folder, env=os.environ | {"PATH": search_path}, check=True)


def toss(player, coin):
    return player.do("coin", coinType=coin, state="tail")


def assert_plays_on_from_the_first_coin(broker, players):
    ann, _ = resumed(broker, *players)
    assert (ann.state()["firstCoinState"], ann.state()["secondCoinState"]) == ("tail", None)
    assert toss(ann, "second")["secondCoinState"] == "tail"


def test_a_file_is_backed_up_in_play_and_restored_after_a_kill(tmp_path, broker_on):
    address = f"sqlite:{tmp_path / 'games.sqlite'}"
    with BrokerProcess("--store", address) as broker:
        players = coin_table(broker.url, "ann", "bob")
        toss(players[0], "first")
        shell(snippet("VACUUM INTO"), tmp_path)
        toss(players[0], "second")
    shell(snippet("cp backup"), tmp_path)
    with broker_on(address) as broker:
        assert_plays_on_from_the_first_coin(broker, players)


def test_an_engine_is_backed_up_in_play_and_restored(engine, tmp_path, broker_on, running):
    (folder := tmp_path / "restored").mkdir()
    ask(engine, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
    backup = snippet("--rdb").replace("6379", str(engine.port))
    with broker_on(engine.url) as broker:
        players = coin_table(broker.url, "ann", "bob")
        toss(players[0], "first")
        shell(backup.replace("redis-cli", program("valkey-cli", "redis-cli")), folder)
        toss(players[0], "second")
    restored = running(EngineProcess(folder, "--appendonly", "no"))
    ask(restored, "CONFIG", "SET", "appendonly", "yes")
    assert_plays_on_from_the_first_coin(running(broker_on(restored.url)), players)


def test_brokers_share_games_with_the_engine_settings_and_the_variable_given(tmp_path, running):
    settings = [word for line in snippet("appendfsync").splitlines() for word in f"--{line}".split()]
    engine = running(EngineProcess(tmp_path, *settings))
    name, _, address = snippet("export").split()[1].replace("6379", str(engine.port)).partition("=")
    first, second = (BrokerProcess(env={name: address}) for _ in range(2))
    for broker in (first, second):
        del broker.command[-2:]  # its --store flag, which would outrank the variable
        running(broker)
    assert Player(second.url, "bob").join(Player(first.url).create()["entryCode"])["version"] == 2


def test_the_formats_listed_are_todays():
    rows = PAGE.partition("## How to upgrade")[2].split("\n\n")[2].splitlines()[2:5]
    assert [int(row.split("|")[-2]) for row in rows] == [FORMAT, FORMAT, document.FORMAT]
