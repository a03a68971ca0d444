"""Opens a client's connections, and keeps their JWT fresh if the program supplies new ones."""

import asyncio
import inspect
import json
import math
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from itertools import count

from client.connection.address import Endpoint, claims_of, seconds_left
from client.connection.stomp_connection import StompConnection
from client.errors import ConnectionFailed, LoginRefused, Refused

SHORTEST_PAUSE = 0.5
REFRESH = "/app/refresh-token"

TokenSupplier = Callable[[], str | Awaitable[str]]


class Dialer:
    """Opens the connections of one client, and closes them all at its end."""

    def __init__(self, endpoint: Endpoint, supplier: TokenSupplier | None) -> None:
        self.endpoint = endpoint
        self.is_closed = False
        self._supplier = supplier
        self._renew_at = 0.0
        self._asking = asyncio.Lock()
        # Numbered, so that a request that is late on an old connection cannot take a seat from a new one.
        self._sequences = map(f"{secrets.token_urlsafe(9)}.{{}}".format, count(1))
        self._spare: StompConnection | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def check(self) -> None:
        """Prove the address and the login, and keep that connection for the first `dial`."""
        self._spare = await self.dial()

    async def dial(self) -> StompConnection:
        spare, self._spare = self._spare, None
        if spare and spare.is_open:
            return spare
        if not self._supplier:
            return await StompConnection.open(self.endpoint, next(self._sequences))
        try:
            stomp = await StompConnection.open(await self._with_token(), next(self._sequences))
        except LoginRefused:  # the kept token may have expired by the broker's clock, or lost its key
            stomp = await StompConnection.open(await self._with_token(fresh=True), next(self._sequences))
        stomp.run_while_open(self._keep_renewing(stomp))
        return stomp

    def start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def aclose(self) -> None:
        self.is_closed = True
        for task in self._tasks:
            task.cancel()
        spare = [self._spare.aclose()] if self._spare else []
        await asyncio.gather(*spare, *self._tasks, return_exceptions=True)

    async def _with_token(self, *, fresh: bool = False) -> Endpoint:
        """The supplier's token is kept for half of its remaining life, for all the connections."""
        async with self._asking:
            if self._supplier and (fresh or time.time() >= self._renew_at):
                try:
                    supplied = self._supplier()
                    token = (await supplied if inspect.isawaitable(supplied) else supplied).strip()
                except Exception as error:  # the guard around the program's function: it is asked again
                    raise ConnectionFailed(f"the token function failed: {error!r}") from error
                self.endpoint, left = replace(self.endpoint, token=token), seconds_left(token)
                # With none left our clock is ahead, and the broker will say when the token has expired.
                self._renew_at = time.time() + left / 2 if left > 0 else math.inf
            return self.endpoint

    async def _keep_renewing(self, stomp: StompConnection) -> None:
        in_use = stomp.endpoint.token
        while True:
            await asyncio.sleep(min(max(self._renew_at - time.time(), SHORTEST_PAUSE), 60))
            with suppress(ConnectionFailed, Refused):
                if (token := (await self._with_token()).token) == in_use:
                    continue
                if stomp.has_granted_subscription and _readable(in_use) - _readable(token):
                    stomp.abort()  # a renewal would end it in silence; subscribing again raises Refused
                    return
                await stomp.confirm("SEND", {"destination": REFRESH}, json.dumps({"token": token}))
                in_use = token


def _readable(token: str | None) -> set[str]:
    return set((claims_of(token).get("stomp") or {}).get("subscribe") or ())
