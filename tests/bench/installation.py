"""Where the peers are, which versions they are, and how to get one that is missing."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOME = ROOT / ".bench"
SCRIPTS = Path(__file__).with_name("node")
NODE_HOME = HOME / "node"
OUR_ENVIRONMENT = "ours"
_VERSIONS = """
import platform, sqlite3
from importlib.metadata import version
libraries = ", ".join(f"{name} {version(name)}" for name in ("uvloop", "websockets", "msgspec"))
python = platform.python_version()
print(f"Turtleship {version('turtleship')} on Python {python}, {libraries}, SQLite {sqlite3.sqlite_version}")
"""
CONDA_PACKAGES = "rabbitmq-server=4.2.5 nodejs=22 valkey-server"
GET_PROGRAMS = f"micromamba create -y -p $PWD/.bench/env -c conda-forge {CONDA_PACKAGES}"
GET_PACKAGES = (
    "mkdir -p .bench/node && cp tests/bench/node/package.json .bench/node && "
    "PATH=$PWD/.bench/env/bin:$PATH npm install --prefix .bench/node --legacy-peer-deps --no-package-lock"
)


class Missing(Exception):
    def __init__(self, what, command):
        super().__init__(f"{what} is not installed. To get it: {command}")


def prefer_local_programs():
    os.environ["PATH"] = f"{HOME / 'env' / 'bin'}{os.pathsep}{os.environ['PATH']}"


def find_program(*names, advice=GET_PROGRAMS):
    for name in names:
        if path := shutil.which(name):
            return path
    raise Missing(names[0], advice)


def version_of(*command):
    output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    found = re.search(r"\d+\.\d+\.\d+", output)
    return found[0] if found else "of unknown version"


@cache
def node_version():
    version = version_of(find_program("node"), "--version")
    if int(version.partition(".")[0]) < 22:
        raise Missing("Node.js 22", GET_PROGRAMS)
    return version


def describe_package(name):
    node = node_version()
    manifest = NODE_HOME / "node_modules" / name / "package.json"
    if not manifest.exists():
        raise Missing(name, GET_PACKAGES)
    return f"{name} {json.loads(manifest.read_text())['version']} on Node.js {node}"


def python_of(name):
    return HOME / name / "bin" / "python"


def _install(name, requirement):
    venv.create(HOME / name, symlinks=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", HOME / name, "install", "-q", requirement], check=True
    )


def install_ours():
    """As a user would: the test tools in a developer's environment slow the search for games at launch."""
    _install(OUR_ENVIRONMENT, f"{ROOT}[redis]")
    return subprocess.check_output([python_of(OUR_ENVIRONMENT), "-P", "-c", _VERSIONS], text=True).strip()


def install_baseline(commit):
    """An earlier commit of this repository."""
    if not python_of(commit).with_name("turtleship-broker").exists():
        _install(commit, f"git+{ROOT.as_uri()}@{commit}")
    return f"baseline {commit}"


def describe_nats():
    path = find_program("nats-server", advice="apt-get install nats-server")
    return f"nats-server {version_of(path, '--version')}"


def describe_engine():
    path = find_program("valkey-server", "redis-server")
    return f"{Path(path).name} {version_of(path, '--version')}"


def node_command(script, *arguments):
    """Node finds packages beside a script, so the scripts run from a copy among them."""
    for source in SCRIPTS.glob("*.js"):
        shutil.copy(source, NODE_HOME)
    # Without Node's own WebSocket, Colyseus's client takes the faster `ws`.
    return [
        "node",
        "--no-experimental-websocket",
        "--no-warnings",
        str(NODE_HOME / script),
        *map(str, arguments),
    ]


def describe_rabbitmq():
    find_program("epmd")
    script = Path(find_program("rabbitmq-server")).resolve()
    plugin = next(script.parents[1].glob("**/plugins/rabbitmq_web_stomp-[0-9]*"), None)
    return f"RabbitMQ {plugin.name.rpartition('-')[2] if plugin else 'of unknown version'} with Web STOMP"
