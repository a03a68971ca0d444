"""Starts each server on loopback with its files in a scratch folder, and leaves nothing running."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import uvloop

from tests.bench.installation import OUR_ENVIRONMENT, node_command, python_of
from tests.bench.load.ledger import RunFailed
from tests.bench.load.meter import with_descendants
from tests.bench.load.nats import NatsWire
from tests.bench.load.wire import Wire
from tests.support.processes import EngineProcess, free_port
from tests.support.waiting import until

JIT_SECONDS = 3  # of warm-up, for a just-in-time compiler
LONG_GRACE = ("--grace-seconds", 36_000)  # or the stocked games would end during the benchmark


@dataclass
class Server:
    ports: list[int]
    pids: list[int]
    launched_at: float = 0
    engine_pids: list[int] = field(default_factory=list)
    sends_receipts: bool = True
    wire: type[Wire] = Wire
    warm_up_seconds: float = 1
    folder: Path | None = None  # where its files are


@contextmanager
def serving(command, port, folder, env=None):
    """Run a command, with its output in a file, from the time that it listens."""
    log_path = folder / f"{port}.log"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TURTLESHIP_")}
    launched_at = time.monotonic()
    with log_path.open("w") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=inherited | (env or {}),
        )

    def listens():
        if process.poll() is not None:
            raise RunFailed(f"the server did not start: {log_path.read_text()[-2000:]}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        until(listens, timeout=90, pause=0.001)  # a coarser wait would show in the launch time
        yield Server([port], [process.pid], launched_at, folder=folder)
    finally:
        if process.returncode is None:
            for pid in list(with_descendants([process.pid])):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.wait()


def turtleship(folder, *flags, store=None, environment=OUR_ENVIRONMENT):
    """Our broker as shipped, but for the rate limit."""
    port = free_port()
    store = store or f"sqlite:{folder / 'sessions.db'}"
    python = python_of(environment), "-P"  # or it would import this tree
    command = [*python, "-m", "broker", "--port", port, "--store", store, "--rate-limit", 0, *flags]
    return serving(command, port, folder)


def baseline(commit, folder, *flags):
    return turtleship(folder, *flags, environment=commit)


def stocked_turtleship(folder, fill, count):
    """Our broker on a copy of a full store, which `fill` makes once for the whole benchmark."""
    original = folder.parent / f"{fill.__name__}-{count}"
    if not original.exists():
        with turtleship(folder, *LONG_GRACE) as server:
            uvloop.run(fill(server, count))
        shutil.copytree(folder, original, ignore=shutil.ignore_patterns("*.log"))
    shutil.copytree(original, folder, dirs_exist_ok=True)
    os.sync()  # or the broker would wait for the copy to reach the disk
    return turtleship(folder, *LONG_GRACE)


@contextmanager
def turtleships_on_engine(folder, brokers):
    with ExitStack() as stack:
        engine = stack.enter_context(EngineProcess(folder))
        each = [stack.enter_context(turtleship(folder, store=engine.url)) for _ in range(brokers)]
        yield Server([one.ports[0] for one in each], [one.pids[0] for one in each], engine_pids=[engine.pid])


@contextmanager
def node_peer(folder, peer):
    port = free_port()
    env = {"NODE_ENV": "production", "STORE": str(folder / "sessions.db")}
    with serving(node_command("serve.js", peer, port), port, folder, env) as server:
        server.sends_receipts, server.warm_up_seconds = False, JIT_SECONDS
        yield server


@contextmanager
def nats(folder):
    port = free_port()
    (folder / "nats.conf").write_text(
        f'listen: "127.0.0.1:{free_port()}"\nwebsocket {{ listen: "127.0.0.1:{port}", no_tls: true }}\n'
    )
    with serving(["nats-server", "--config", folder / "nats.conf"], port, folder) as server:
        server.wire = NatsWire
        yield server


@contextmanager
def rabbitmq(folder):
    port, mapper_port = free_port(), free_port()
    (folder / "plugins").write_text("[rabbitmq_web_stomp].")
    (folder / "rabbitmq.conf").write_text(
        "listeners.tcp = none\n"
        "stomp.listeners.tcp = none\n"
        "stomp.default_user = guest\n"
        "stomp.default_pass = guest\n"
        "distribution.listener.interface = 127.0.0.1\n"
        "web_stomp.tcp.ip = 127.0.0.1\n"
        f"web_stomp.tcp.port = {port}\n"
    )
    env = {
        "HOME": folder,
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "ERL_EPMD_PORT": mapper_port,
        "RABBITMQ_NODENAME": "bench@localhost",
        "RABBITMQ_DIST_PORT": free_port(),
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1}",
        "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
        "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
        "RABBITMQ_MNESIA_BASE": folder / "data",
        "RABBITMQ_LOG_BASE": folder / "logs",
    }
    env = {name: str(value) for name, value in env.items()}
    # Left to itself, Erlang starts its port mapper as a daemon that outlives it.
    with (
        serving(["epmd"], mapper_port, folder, env),
        serving(["rabbitmq-server"], port, folder, env) as server,
    ):
        until(lambda: "completed with" in (folder / f"{port}.log").read_text(), timeout=60)
        yield server
