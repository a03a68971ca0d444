"""The project as someone gets it who installs it elsewhere."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.pages import fetch
from tests.support.players import Player
from tests.support.processes import BrokerProcess

ROOT = Path(__file__).parents[1]


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def install_wheel(home):
    """Into a new environment, which borrows only the dependencies from this one."""
    output(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", home, ROOT)
    venv.create(home, symlinks=True)
    (wheel,) = home.glob("*.whl")
    output(sys.executable, "-m", "pip", "--python", home, "install", "--no-deps", "--no-index", wheel)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def test_a_wheel_has_both_commands_every_game_and_the_page(tmp_path, monkeypatch):
    packages, scripts = install_wheel(tmp_path), tmp_path / "bin"
    monkeypatch.chdir(tmp_path)
    assert output(scripts / "python", "-c", "import game; print(game.__file__)").startswith(str(packages))
    for command in ([scripts / "turtleship"], [scripts / "python", "-m", "client"]):
        assert "minesweeper" in output(*command, "--help")
    assert "--tcp-port" in output(scripts / "python", "-m", "broker", "--help")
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
