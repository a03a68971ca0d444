"""A bystander's slowest move, within the default limits, while other clients do their worst.

The other clients run in a process of their own, so that their work is not taken for the broker's.
"""

import asyncio
import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

import uvloop

from tests.bench import servers
from tests.bench.load.crowd import Crowd
from tests.bench.load.ledger import RunFailed
from tests.bench.load.meter import resident_kib
from tests.bench.load.table import seat_four
from tests.bench.workloads import nuisances
from tests.support.processes import EngineProcess, free_port

PAUSE_SECONDS = 0.005  # between the bystanders' moves
PATIENCE_SECONDS = 30
DEFAULT_LIMITS = ("--rate-limit", 1_000)


def as_shipped(folder):
    return servers.turtleship(folder, *DEFAULT_LIMITS)


def with_an_admin(folder):
    return servers.turtleship(folder, *DEFAULT_LIMITS, "--admin-token", nuisances.ADMIN_TOKEN)


@contextmanager
def on_an_engine(folder):
    with (
        EngineProcess(folder) as engine,
        servers.turtleship(folder, *DEFAULT_LIMITS, store=engine.url) as server,
    ):
        yield server


@contextmanager
def with_log_unread(folder):
    port = free_port()
    command = [sys.executable, "-m", "broker", "--port", str(port), "--store", f"sqlite:{folder / 'games'}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield servers.Server([port], [process.pid])
        finally:
            process.kill()


STALLED = "499 stalled readers of nine 1 MiB messages"
REFUSED = "refused commands with long names"
CASES = {  # what the others do: how the broker is started, and their script
    "300 QR codes at once": (as_shipped, nuisances.qr_codes),
    "300 AsyncAPI documents at once": (as_shipped, nuisances.asyncapi_documents),
    STALLED: (as_shipped, nuisances.stalled_readers),
    "99,900 subscriptions to one topic": (as_shipped, nuisances.many_subscriptions),
    "99,900 wildcard subscriptions": (as_shipped, nuisances.many_wildcards),
    "floods of messages to 2,000 subscribers": (as_shipped, nuisances.busy_topic),
    "200 races of seven bots": (as_shipped, partial(nuisances.races_of_bots, races=200)),
    "700 races of seven bots": (as_shipped, partial(nuisances.races_of_bots, races=700)),
    "20,000 seats dropped at once": (as_shipped, nuisances.dropped_seats),
    "floods of pings": (as_shipped, partial(nuisances.flood, nuisances.PINGS)),
    "floods of empty fragments": (as_shipped, partial(nuisances.flood, nuisances.EMPTY_FRAGMENTS)),
    "floods of one-byte fragments": (as_shipped, partial(nuisances.flood, nuisances.TINY_FRAGMENTS)),
    "500 quick matches with one userId": (as_shipped, nuisances.one_user_waiting),
    "50 messages of 1 MB on an engine": (on_an_engine, nuisances.large_messages),
    "commits of 9,000 messages": (as_shipped, nuisances.large_transactions),
    "commits of 9,000 messages on an engine": (on_an_engine, nuisances.large_transactions),
    "60,000 messages given back": (as_shipped, nuisances.dropped_consumer),
    "60,000 messages given back on an engine": (on_an_engine, nuisances.dropped_consumer),
    "300 replays at once": (as_shipped, nuisances.replays),
    "500 rooms chatting at the limit": (as_shipped, nuisances.chatter),
    "60,000 delayed messages due at once": (as_shipped, nuisances.delayed_messages),
    "messages to 2,000 durable subscriptions": (as_shipped, nuisances.durable_subscriptions),
    "browsing 60,000 messages": (as_shipped, nuisances.browsers),
    "300 messages of 100 kB over HTTP": (with_an_admin, nuisances.http_publishers),
    REFUSED: (as_shipped, nuisances.long_refusals),
    "a log that nobody reads": (with_log_unread, nuisances.long_refusals),
    "900 flags a second against a slow line": (as_shipped, nuisances.flags_against_a_slow_line),
}


def _run_script(name, server, seconds, scale):
    return uvloop.run(nuisances.run(CASES[name][1], server, seconds, scale))


def _log_bytes(server):
    return os.stat(f"/proc/{server.pids[0]}/fd/2").st_size  # noqa: PTH116


async def neighbours(name, server, seconds, scale=1):
    """A script may return the time that a stranger of its own waited, which then counts as a move."""
    loop, delays, memory, arrived = asyncio.get_running_loop(), [], [], asyncio.Event()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        async with Crowd(server) as crowd:
            table = await seat_four(crowd, lambda _: arrived.set())
            began, logged = time.monotonic(), _log_bytes(server)
            others = loop.run_in_executor(pool, _run_script, name, server, seconds, scale)
            move = table.start_playing
            while not others.done():
                arrived.clear()
                sent_at = time.monotonic()
                move()
                try:
                    await asyncio.wait_for(arrived.wait(), PATIENCE_SECONDS)
                except TimeoutError:
                    raise RunFailed("a bystander's move was never delivered") from None
                delays.append(time.monotonic() - sent_at)
                memory.append(resident_kib(server.pids))
                move = table.play
                await asyncio.sleep(PAUSE_SECONDS)
            figures = {name: max(*delays, await others or 0) * 1e3}
            if name == STALLED:
                figures["peak_memory"] = max(memory) / 1024
            if name == REFUSED:
                figures["log_rate"] = (_log_bytes(server) - logged) / (time.monotonic() - began) / 1024
            return figures
