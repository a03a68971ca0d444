"""Garbage collection in small doses, for a process that is only a broker.

Left alone, Python looks at every object now and then, which at 15,000 connections takes a quarter
of a second. The broker frees what it owns by reference counts, so old garbage builds up slowly.
"""

import asyncio
import gc
import sys

DOSE_SECONDS = 0.2
DOSES_PER_CHECK = 5


async def collect_garbage() -> None:
    """Collect the young often, and everything only once the heap has doubled."""
    gc.freeze()  # what has been loaded stays
    gc.disable()
    live_blocks = sys.getallocatedblocks()
    while True:
        for _ in range(DOSES_PER_CHECK):
            await asyncio.sleep(DOSE_SECONDS)
            gc.collect(1)
        live_blocks = min(live_blocks, blocks := sys.getallocatedblocks())
        if blocks >= 2 * live_blocks:
            gc.collect()
            live_blocks = sys.getallocatedblocks()
