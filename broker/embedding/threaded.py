"""A broker on a thread of its own, so that sync and async tests can use it alike."""

import asyncio
import threading
from concurrent.futures import Future
from typing import Any, Self

from broker.embedding.broker import Broker
from broker.server import run_loop
from broker.settings import Settings


class ThreadedBroker:
    """Serves inside `with`. Of the parts, `run` runs the event loop and the others go to the Broker."""

    def __init__(self, settings: Settings, seed: int | None = None, **parts: Any) -> None:
        self._run_loop = parts.pop("run", run_loop)
        self._server = Broker(settings, seed=seed, **parts)
        self.route, self.publish = self._server.route, self._server.publish
        self._thread = threading.Thread(target=self._run, name="turtleship", daemon=True)
        self._started: Future[None] = Future()

    def advance(self, seconds: float) -> None:
        """Move the games' clock ahead. On return, the resulting steps are stored and published."""
        asyncio.run_coroutine_threadsafe(self._server.advance(seconds), self._loop).result()

    def __enter__(self) -> Self:
        self._thread.start()
        self._started.result()
        self.url, self.http_url = self._server.url, self._server.http_url
        self.port, self.tcp_port = self._server.port, self._server.tcp_port
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._leave.set)
        self._thread.join()

    def _run(self) -> None:
        try:
            self._run_loop(self._serve())
        except BaseException as error:  # for the thread that waits for the start
            if self._started.done():
                raise
            self._started.set_exception(error)

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._leave = asyncio.Event()
        async with self._server:
            self._started.set_result(None)
            await self._leave.wait()
