"""Garbage collection that players do not feel, for a process that is only a broker.

A full collection looks at every object, which at 15,000 connections takes a quarter of a second. The broker
frees what it owns by reference counting, so old garbage builds up slowly and can wait for a quiet moment.
"""

import asyncio
import gc
import sys
from collections.abc import Callable
from time import monotonic, process_time

YOUNG_SECONDS = 0.2
YOUNG_PER_CHECK = 25
QUIET_CPU_SHARE = 0.01
BLOCKS_PER_CONNECTION = 1_000  # several times what a player and a share of a session need
LEAST_ALLOWANCE = 3_000_000  # blocks, for a few connections with many subscriptions or seats


async def collect_garbage(count_connections: Callable[[], int]) -> None:
    """Collect young objects often, and all objects only once the heap has doubled.

    A busy broker waits longer, until its connections cannot explain the growth. That bounds a leak.
    """
    gc.freeze()  # what has been loaded stays
    gc.disable()
    live_blocks = sys.getallocatedblocks()
    while True:
        started_at, cpu_before = monotonic(), process_time()
        for _ in range(YOUNG_PER_CHECK):
            await asyncio.sleep(YOUNG_SECONDS)
            gc.collect(1)
        is_quiet = process_time() - cpu_before < QUIET_CPU_SHARE * (monotonic() - started_at)
        live_blocks = min(live_blocks, blocks := sys.getallocatedblocks())
        allowance = 0 if is_quiet else max(LEAST_ALLOWANCE, BLOCKS_PER_CONNECTION * count_connections())
        if blocks >= 2 * live_blocks + allowance:
            gc.collect()
            live_blocks = sys.getallocatedblocks()
