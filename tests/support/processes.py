"""Real brokers and real engines, as child processes on loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading

from tests.support.needs import program
from tests.support.waiting import until


def free_port():
    """A port below the ephemeral range, so that no client takes it while its server restarts."""
    while True:
        port = 20_000 + int.from_bytes(os.urandom(2)) % 12_000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


class BrokerProcess:
    """`python -m broker FLAGS`, on a memory store unless told otherwise. A restart keeps the port."""

    def __init__(self, *flags, env=None, module="broker"):
        self.port = free_port()
        self.command = [sys.executable, "-m", module, "--port", str(self.port), "--store", "memory"]
        self.command += map(str, flags)
        self.env = os.environ | (env or {})
        self.logs = []

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=self.env, encoding="utf-8"
        )
        self._log_reader = threading.Thread(target=self.logs.extend, args=[self.process.stderr])
        self._log_reader.start()
        self.output = self.process.stdout.readline()
        found = re.search(r"wss?://\S+", self.output)
        if not found:
            self.kill()
            raise AssertionError(f"the broker did not start: {''.join(self.logs)}")
        self.url = found[0]
        self.http = "http" + self.url.removeprefix("ws").removesuffix("/ws")
        self.pid = self.process.pid
        return self

    def stop(self, signal_number=signal.SIGTERM):
        """Send a signal, wait for the end, and return the exit code."""
        self.process.send_signal(signal_number)
        self.process.wait(30)
        self._log_reader.join()
        if not self.process.stdout.closed:
            self.output += self.process.stdout.read()
        self.process.stdout.close()
        self.process.stderr.close()
        return self.process.returncode

    def kill(self):
        return self.stop(signal.SIGKILL)

    def logged(self, event):
        """The log records of one kind so far."""
        records = (json.loads(line) for line in list(self.logs) if line.startswith("{"))
        return [record for record in records if record["event"] == event]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class EngineProcess:
    """Valkey or Redis, keeping every write in `folder`. A restart keeps the port and the data."""

    def __init__(self, folder, *flags, env=None):
        self.env = os.environ | (env or {})
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.command = [program("valkey-server", "redis-server"), "--bind", "127.0.0.1"]
        self.command += ["--port", str(self.port), "--dir", str(folder), "--save", ""]
        self.command += ["--appendonly", "yes", "--appendfsync", "always", *map(str, flags)]

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, env=self.env)
        self.pid = self.process.pid
        until(self._answers)
        return self

    def _answers(self):
        assert self.process.poll() is None, "the engine did not start"
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=5) as probe:
                probe.sendall(b"PING\r\n")
                return probe.recv(100).startswith((b"+PONG", b"-NOAUTH"))
        except OSError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
