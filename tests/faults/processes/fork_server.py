"""A broker that restarts in milliseconds: a parent imports the code once, and forks a child for each life.

`python -m tests.faults.processes.fork_server FLAGS…` is that parent. For each line of input it forks, prints
the child's id, waits for its end, and prints its exit code.
"""

import asyncio
import gc
import json
import os
import runpy
import signal
import sys
from contextlib import closing, suppress
from importlib import import_module
from pkgutil import walk_packages
from subprocess import PIPE

import broker
import game
from tests.support.processes import free_port


class ForkedBroker:
    """One broker's place in the run: a port and a log that outlive each process."""

    def __init__(self, folder, *flags, env=None):
        self._env = os.environ | (env or {})
        self.port = free_port()
        self._log = folder / f"broker-{self.port}.log"
        self._command = [sys.executable, "-m", __name__, "--port", *map(str, (self.port, *flags))]

    async def __aenter__(self):
        with self._log.open("wb") as log:
            self._parent = await asyncio.create_subprocess_exec(
                *self._command, stdin=PIPE, stdout=PIPE, stderr=log, env=self._env
            )
        self._ending = None
        return self

    async def __aexit__(self, *_):
        if self._ending and not self._ending.done():
            self.signal(signal.SIGKILL)
        self._parent.stdin.close()
        await self._parent.wait()

    async def start(self):
        self._parent.stdin.write(b"\n")
        self.pid = int(await self._parent.stdout.readline())
        self._ending = asyncio.create_task(self._parent.stdout.readline())
        while not await self._is_healthy():
            self.require_alive()
            await asyncio.sleep(0.005)

    async def kill(self):
        self.require_alive()
        self.signal(signal.SIGKILL)
        await asyncio.shield(self._ending)

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def require_alive(self):
        assert not self._ending.done(), f"a broker died by itself: {self._log.read_text()[-4000:]}"

    def bugs_logged(self):
        """Every line that tells of an internal error, or is no log record at all."""
        lines = self._log.read_text().splitlines()
        return [line for line in lines if not line.startswith("{") or _event_of(line) == "internal-error"]

    async def _is_healthy(self):
        with suppress(ConnectionError):
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            with closing(writer):
                writer.write(b"GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
                return b" 200 " in await reader.readline()


def _event_of(line):
    with suppress(ValueError):  # a kill can cut a line short
        return json.loads(line)["event"]


def serve():
    for package in broker, game:
        for each in walk_packages(package.__path__, f"{package.__name__}."):
            if "pytest" not in each.name:
                import_module(each.name)
    import_module("uvloop")
    del sys.modules["broker.__main__"]  # each child runs it afresh
    gc.freeze()  # so that a child's collector does not copy every page
    for _ in sys.stdin:
        if not (child := os.fork()):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            runpy.run_module("broker", run_name="__main__")
            return
        print(child, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
