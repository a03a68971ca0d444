"""A broker on a thread of its own, so that sync and async tests can use it alike."""

import asyncio
import threading
from concurrent.futures import Future
from typing import Self

from broker.server import Broker, run_loop
from broker.settings import Settings


class ThreadedBroker:
    def __init__(self, settings: Settings, seed: int | None = None) -> None:
        self._broker = Broker(settings, seed=seed)
        self._thread = threading.Thread(target=self._run, name="turtleship", daemon=True)
        self._started: Future[None] = Future()

    def advance(self, seconds: float) -> None:
        """Move the games' clock ahead. On return, all that fell due has been stored and published."""
        asyncio.run_coroutine_threadsafe(self._broker.advance(seconds), self._loop).result()

    def __enter__(self) -> Self:
        self._thread.start()
        self._started.result()
        self.url, self.http_url = self._broker.url, self._broker.http_url
        self.port, self.tcp_port = self._broker.port, self._broker.tcp_port
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._leave.set)
        self._thread.join()

    def _run(self) -> None:
        try:
            run_loop(self._serve())
        except Exception as error:
            if self._started.done():
                raise
            self._started.set_exception(error)

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._leave = asyncio.Event()
        async with self._broker:
            self._started.set_result(None)
            await self._leave.wait()
