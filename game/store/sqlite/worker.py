"""A thread for the calls that wait for the disk."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

PAUSE_EVERY_SECONDS, PAUSE_SECONDS = 0.002, 0.0001

Result = TypeVar("Result")


class Worker(ThreadPoolExecutor):
    """Runs its calls one at a time, in order."""

    def __init__(self) -> None:
        super().__init__(1, "turtleship-store")

    async def run(self, work: Callable[[], Result]) -> Result:
        """A caller that is cancelled still waits for the end, so that it keeps its lock until then."""
        loop = asyncio.get_running_loop()
        timer: asyncio.TimerHandle

        def pause() -> None:
            """A busy loop takes the GIL back before a thread can."""
            nonlocal timer
            time.sleep(PAUSE_SECONDS)
            timer = loop.call_later(PAUSE_EVERY_SECONDS, pause)

        timer = loop.call_later(PAUSE_EVERY_SECONDS, pause)
        done = loop.run_in_executor(self, work)
        try:
            return await asyncio.shield(done)
        finally:
            timer.cancel()
            while not done.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([done])
