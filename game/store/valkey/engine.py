"""The connection to the engine, with its failures told apart."""

import asyncio
import re
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import (
    AskError,
    ClusterCrossSlotError,
    ClusterDownError,
    ReadOnlyError,
    RedisError,
    ResponseError,
)

from game.store.contract import StoreError, StoreSilent

PATIENCE_SECONDS = 2
PREFIX = "turtleship:"


class Engine:
    def __init__(self, url: str) -> None:
        self.pool = _pool_for(url)
        self._redis = Redis(connection_pool=self.pool)
        self._scripts = {
            file.name.removesuffix(".lua"): self._redis.register_script(file.read_bytes())
            for file in files(__package__).iterdir()
            if file.name.endswith(".lua")
        }
        # Keys belong to one database, but channels to the whole engine.
        self.channel_prefix = f"{PREFIX}{self.pool.connection_kwargs.get('db', 0)}:"

    async def call(self, *command: str | bytes | int) -> Any:
        return await self._answer(self._redis.execute_command(*command))  # type: ignore[no-untyped-call]

    async def call_each(self, commands: list[tuple[str, ...]]) -> Any:
        batch = self._redis.pipeline(transaction=False)
        for command in commands:
            batch.execute_command(*command)
        return await self._answer(batch.execute())

    async def run(self, script: str, keys: list[str], *arguments: str | bytes | int) -> Any:
        return await self._answer(self._scripts[script](keys, arguments))

    async def close(self) -> None:
        await self.pool.disconnect()

    async def _answer(self, call: Any) -> Any:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await call
        except (AskError, ClusterCrossSlotError, ClusterDownError) as error:
            raise StoreError("Redis Cluster is not supported: use a single primary") from error
        except ResponseError as error:
            if isinstance(error, ReadOnlyError):  # after a failover, its name leads to the new primary
                with suppress(RedisError, OSError):
                    await self.pool.disconnect(inuse_connections=False)
            raise StoreError(f"the engine refused: {error}") from error
        except (RedisError, OSError) as error:
            raise StoreSilent(f"cannot reach the engine: {str(error) or 'it did not answer'}") from error


def _pool_for(url: str) -> BlockingConnectionPool:
    try:
        # A bare / ? or # ends a password early, and its start would be dialled, and logged, as the host.
        parts = urlsplit(url)
        if parts.fragment or "@" in parts.query or not re.fullmatch(r"/?\d*", parts.path):
            raise ValueError
        # No retries: a write that timed out may have happened, and must not happen again.
        pool = BlockingConnectionPool.from_url(
            url, protocol=2, max_connections=16, socket_timeout=None, retry=Retry(NoBackoff(), 0)
        )
        pool.make_connection()  # type: ignore[no-untyped-call]  # checks the options, and dials nothing
    except (ValueError, TypeError, RedisError):  # their text may quote the password
        raise StoreError(
            "--store is not a valid redis:// address: write redis://USER:PASSWORD@HOST:PORT/DB, "
            "with the password percent-encoded"
        ) from None
    return pool
