"""A client's JWT: asking the program for one, and renewing it on each connection before it expires."""

import asyncio
import base64
import inspect
import json
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from client.connection.stomp_connection import StompConnection
from client.errors import ConnectionFailed

SHORTEST_PAUSE = 0.5

TokenSupplier = Callable[[], str | Awaitable[str]]


class TokenCache:
    """Keeps the supplier's token for half of its remaining life, for all of a client's connections."""

    def __init__(self, supplier: TokenSupplier) -> None:
        self._token = ""
        self._renew_at = 0.0
        self._supplier = supplier
        self._asking = asyncio.Lock()

    async def get(self, *, fresh: bool = False) -> str:
        async with self._asking:
            if fresh or time.time() >= self._renew_at:
                try:
                    token = self._supplier()
                    self._token = (await token if inspect.isawaitable(token) else token).strip()
                except Exception as error:  # the guard around the program's function: it is asked again
                    raise ConnectionFailed(f"the token function failed: {error!r}") from error
                left = seconds_left(self._token)
                # With none left our clock is ahead, and the broker will say when the token has expired.
                self._renew_at = time.time() + left / 2 if left > 0 else math.inf
            return self._token

    async def keep_renewing(self, stomp: StompConnection) -> None:
        in_use = stomp.endpoint.token
        while True:
            await asyncio.sleep(min(max(self._renew_at - time.time(), SHORTEST_PAUSE), 60))
            with suppress(ConnectionFailed):
                if (token := await self.get()) == in_use:
                    continue
                if stomp.has_granted_subscription and _readable(in_use) - _readable(token):
                    stomp.abort()  # a renewal would end it in silence; subscribing again raises Refused
                    return
                await stomp.confirm(
                    "SEND", {"destination": "/app/refresh-token"}, json.dumps({"token": token})
                )
                in_use = token


def claims_of(token: str | None) -> dict[str, Any]:
    """Empty unless it is a JWT. The broker verifies it; we need not."""
    try:
        _, claims, _ = (token or "").split(".")
        return dict(json.loads(base64.urlsafe_b64decode(claims + "==")))
    except (ValueError, TypeError):
        return {}


def seconds_left(token: str | None) -> float:
    expiry = claims_of(token).get("exp")
    return expiry - time.time() if isinstance(expiry, int | float) else math.inf


def _readable(token: str | None) -> set[str]:
    return set((claims_of(token).get("stomp") or {}).get("subscribe") or ())
