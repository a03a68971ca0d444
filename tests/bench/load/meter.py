"""What a server costs, read from Linux's /proc."""

import asyncio
import os
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from tests.bench.load.ledger import RunFailed, settle

USER_TICKS, SYSTEM_TICKS, RESIDENT_PAGES = 11, 12, 21  # fields of `stat`, counted after the name


def with_descendants(pids):
    for pid in pids:
        yield pid
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(FileNotFoundError, ProcessLookupError):
                yield from with_descendants(map(int, listing.read_text().split()))


def stat_total(pids, *fields):
    total = 0
    for pid in with_descendants(pids):
        with suppress(FileNotFoundError, ProcessLookupError):
            stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            total += sum(int(stat[field]) for field in fields)
    return total


def cpu_seconds(pids):
    return stat_total(pids, USER_TICKS, SYSTEM_TICKS) / os.sysconf("SC_CLK_TCK")


def resident_kib(pids):
    return stat_total(pids, RESIDENT_PAGES) * os.sysconf("SC_PAGE_SIZE") / 1024


def sync_milliseconds(folder):
    """The median time that this disk takes to sync one more page of a file."""
    times = []
    with (folder / "sync-probe").open("wb", buffering=0) as file:
        for _ in range(50):
            file.write(bytes(4096))
            began = time.perf_counter()
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - began)
    return median(times) * 1e3


async def cost(server, count_done, seconds):
    """CPU time for each thing done, under a load that is already running."""

    async def reading():
        return await count_done(), time.monotonic(), cpu_seconds(server.pids), cpu_seconds(server.engine_pids)

    await asyncio.sleep(server.warm_up_seconds)
    before = await reading()
    await asyncio.sleep(seconds)
    done, elapsed, cpu, engine_cpu = (new - old for old, new in zip(before, await reading(), strict=True))
    if not done:
        raise RunFailed("nothing was delivered")
    figures = {"cpu": cpu / done * 1e6, "rate": done / elapsed}
    if engine_cpu:
        figures |= {"engine_cpu": engine_cpu / done * 1e6, "brokers_per_engine": cpu / engine_cpu}
    return figures


async def closed_loop_cost(server, groups, seconds):
    """Run groups that each send again as soon as a message is delivered, and check that none is lost."""

    async def count_done():
        return sum(group.done for group in groups)

    for group in groups:
        group.start()
    figures = await cost(server, count_done, seconds)
    for group in groups:
        group.running = False
    await settle([group.ledger for group in groups])
    return figures
