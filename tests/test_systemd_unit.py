"""The deployment page's unit is valid, and its commands work."""

import os
import re
import shlex
import subprocess
import sys

from tests.support.manual import page, snippets
from tests.support.needs import program
from tests.support.players import Player
from tests.support.processes import BrokerProcess
from tests.support.waiting import until


def unit():
    (text,) = (code for language, code in snippets(page("deployment.md")) if language == "ini")
    return text.replace("/opt/turtleship", sys.prefix)


def complaints(folder, text):
    (folder / "turtleship.service").write_text(text)
    command = [program("systemd-analyze"), "verify", folder / "turtleship.service"]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    return [line for line in lines if "turtleship.service" in line]


def test_systemd_accepts_it_and_not_a_misspelt_one(tmp_path):
    assert complaints(tmp_path, unit()) == []
    assert complaints(tmp_path, unit().replace("StateDirectory", "StateFolder"))


def test_its_commands_start_reload_and_stop_a_broker(tmp_path):
    lines = dict(re.findall(r"^(\w+)=(.*)", unit().replace("%S", str(tmp_path)), re.MULTILINE))
    broker = BrokerProcess(env=dict([lines["Environment"].split("=")]))
    broker.command = [*shlex.split(lines["ExecStart"]), "--port", str(broker.port)]
    with broker:
        subprocess.run(
            lines["ExecReload"], shell=True, env=os.environ | {"MAINPID": str(broker.pid)}, check=True
        )
        until(lambda: broker.logged("reloaded"))
        assert Player(broker.url).create()["gameState"] == "WAITING_ROOM"
        assert broker.stop() == 0
    assert (tmp_path / lines["StateDirectory"] / "games.sqlite").exists()
