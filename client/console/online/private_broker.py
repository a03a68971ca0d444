"""A broker as a child process, for playing against bots with no second terminal."""

import asyncio
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from client.console.app import App
from client.console.messages import UserError, common

# `python -m broker`, tied to a pipe that only we hold: however the console ends, the pipe closes.
# Its store is in memory, so there is nothing to stop gently for.
CHILD_PROGRAM = """
import os, runpy, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
runpy.run_module("broker", run_name="__main__", alter_sys=True)
"""
FLAGS = ("--port", "0", "--store", "memory", "--log-level", "error")


@asynccontextmanager
async def private_broker(app: App) -> AsyncIterator[App]:
    """The same console, aimed at that broker for as long as it runs."""
    app.screen.say(common.PRIVATE_BROKER(url=app.broker_url), "dim")
    with tempfile.TemporaryFile() as log:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", CHILD_PROGRAM, *FLAGS),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            # Settings meant for a shared broker, such as a login or a host, are not for this one.
            env={name: value for name, value in os.environ.items() if not name.startswith("TURTLESHIP_")},
            start_new_session=True,  # Ctrl-C is for the console
        )
        assert child.stdin and child.stdout
        try:
            if not (address := re.search(rb"ws://\S+/ws", await child.stdout.readline())):
                log.seek(0)
                last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise UserError(common.PRIVATE_BROKER_FAILED(cause=last_line))
            yield replace(
                app, url=address[0].decode(), login=None, passcode=None, token=None, is_private=True
            )
        finally:
            child.stdin.close()
            await child.wait()
