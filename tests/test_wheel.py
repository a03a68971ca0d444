"""The project as someone gets it who installs it elsewhere."""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
from itertools import pairwise
from pathlib import Path

from tests.support.pages import fetch
from tests.support.players import Player
from tests.support.processes import BrokerProcess
from tests.support.wheel import ROOT, install_wheel, output


def test_a_wheel_has_both_commands_every_game_and_the_page(tmp_path, monkeypatch):
    packages, scripts = install_wheel(tmp_path), tmp_path / "bin"
    monkeypatch.chdir(tmp_path)
    assert output(scripts / "python", "-c", "import game; print(game.__file__)").startswith(str(packages))
    for command in ([scripts / "turtleship"], [scripts / "python", "-m", "client"]):
        assert "minesweeper" in output(*command, "--help")
    assert "--tcp-port" in output(scripts / "python", "-m", "broker", "--help-all")
    version = runpy.run_path(ROOT / ".ci" / "version.py")["version"]()
    assert output(scripts / "turtleship-broker", "--version").split()[-1] == version
    assert (packages / "_turtleship_pytest.py").exists()
    assert list(packages.glob("game/store/valkey/*.lua"))

    broker = BrokerProcess()
    broker.command[:3] = [scripts / "turtleship-broker"]
    with broker:
        for game in ("lee-soon-sin", "minesweeper", "2048"):
            assert Player(broker.url).create(game=game)["game"] == game
        web = ROOT / "broker" / "web"
        assert b"<title>Turtleship</title>" in fetch(broker, "/").body
        for file in set(web.rglob("*.*")) - {web / "index.html"}:
            assert fetch(broker, f"/static/{file.relative_to(web)}").body == file.read_bytes()


def test_pytest_still_works_in_a_project_with_its_own_broker_package(tmp_path):
    for package in ("broker", "client", "game"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("THEIRS = True")
    (tmp_path / "test_theirs.py").write_text(
        "import broker, client, game\ndef test(): assert broker.THEIRS and client.THEIRS and game.THEIRS"
    )
    for pytest in ([sys.executable, "-m", "pytest"], [Path(sysconfig.get_path("scripts")) / "pytest"]):
        run = subprocess.run(
            [*pytest, "-p", "no:hypothesispytest"], cwd=tmp_path, capture_output=True, text=True
        )
        assert "1 passed" in run.stdout and "turtleship-" in run.stdout, run.stdout + run.stderr


def test_the_version_rises_with_each_commit_in_any_kind_of_clone(tmp_path):
    def git(*arguments, at="2030-01-01T00:00:00Z"):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
        environment = os.environ | {"GIT_COMMITTER_DATE": at}
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, env=environment, check=True)

    def version_in(folder):
        (folder / ".ci").mkdir(parents=True, exist_ok=True)
        script = shutil.copy(ROOT / ".ci" / "version.py", folder / ".ci")
        return [int(part) for part in runpy.run_path(script)["version"]().split(".")]

    git("init")
    versions = [[0, 1, 0], version_in(tmp_path / "copy without git")]
    for _ in range(2):
        git("commit", "--allow-empty", "-m", "in the same second")
        versions.append(version_in(tmp_path))
    git("commit", "--allow-empty", "-m", "later", at="2030-01-01T01:00:01+01:00")
    git("clone", "--depth", "1", tmp_path.as_uri(), "shallow")
    versions.append(version_in(tmp_path / "shallow"))
    assert all(older < newer for older, newer in pairwise(versions))
    assert versions[-1] == [0, 2, 20300101000001, 1]
    assert version_in(tmp_path / "copy without git") == [0, 2, 0]
