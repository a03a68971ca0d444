"""The connection to the engine, with its failures told apart."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.commands.core import AsyncScript
from redis.exceptions import (
    AskError,
    ClusterCrossSlotError,
    ClusterDownError,
    OutOfMemoryError,
    ReadOnlyError,
    RedisError,
    ResponseError,
)

from game.store.errors import LeaseLost, StoreError, StoreFull, StoreSilent

PATIENCE_SECONDS = 2
PREFIX = "turtleship:"
FULL = "the engine has reached its maxmemory"
LEASE_LOST = "this broker was silent for so long that it has lost its lease"


class Engine:
    """A pool of connections, through which one broker runs commands and scripts."""

    def __init__(self, url: str, broker_id: str) -> None:
        self.pool = _pool_for(url)
        self._redis = Redis(connection_pool=self.pool)
        self._scripts: dict[str, AsyncScript] = {}
        # Keys belong to one database, but channels to the whole engine.
        self.channel_prefix = f"{PREFIX}{self.pool.connection_kwargs.get('db', 0)}:"
        self._first_arguments = PREFIX, self.channel_prefix, broker_id

    def register(self, script: str, *parts: str) -> None:
        """Make a script for `run` from these files, named without `.lua`."""
        self._scripts[script] = self._redis.register_script(b"".join(map(_source, parts)))

    async def call(self, *command: str | bytes | int) -> Any:
        return await self._answer(self._redis.execute_command(*command))  # type: ignore[no-untyped-call]

    async def call_each(self, commands: list[tuple[str, ...]]) -> Any:
        batch = self._redis.pipeline(transaction=False)
        for command in commands:
            batch.execute_command(*command)
        return await self._answer(batch.execute())

    async def run(self, script: str, *arguments: str | bytes | int) -> Any:
        return await self._answer(self._scripts[script]([], (*self._first_arguments, *arguments)))

    async def scan(self, command: str, *key: str | bytes, match: str = "*") -> AsyncIterator[Any]:
        """The pages of a SCAN, ZSCAN or HSCAN. An item may come twice."""
        cursor = None
        while cursor != 0:
            cursor, page = await self.call(command, *key, cursor or 0, "MATCH", match, "COUNT", 1_000)
            if page:
                yield page

    def keys(self, pattern: str) -> AsyncIterator[list[bytes]]:
        return self.scan("SCAN", match=PREFIX + pattern)

    async def dial_again(self, *, even_in_use: bool = False) -> None:
        """After a failover, the engine's name leads to the new primary."""
        with suppress(RedisError, OSError):
            await self.pool.disconnect(inuse_connections=even_in_use)

    async def close(self) -> None:
        await self.pool.disconnect()

    async def _answer(self, call: Any) -> Any:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await call
        except (AskError, ClusterCrossSlotError, ClusterDownError) as error:
            raise StoreError("Redis Cluster is not supported: use a single primary") from error
        except ResponseError as error:
            if str(error).startswith("LEASELOST"):
                raise LeaseLost(LEASE_LOST) from error
            if str(error).startswith("ENGINEFULL") or isinstance(error, OutOfMemoryError):
                raise StoreFull(FULL) from error
            if isinstance(error, ReadOnlyError):
                await self.dial_again()
            raise StoreError(f"the engine refused: {error}") from error
        except (RedisError, OSError) as error:
            raise StoreSilent(f"cannot reach the engine: {str(error) or 'it did not answer'}") from error


def _source(name: str) -> bytes:
    return (files(__package__) / f"{name}.lua").read_bytes()


def _pool_for(url: str) -> BlockingConnectionPool:
    try:
        # A bare / ? or # ends a password early, and its start would be used, and logged, as the host.
        parts = urlsplit(url)
        if parts.fragment or "@" in parts.query or not re.fullmatch(r"/?\d*", parts.path):
            raise ValueError
        # Ours outrank the options in an address that was copied from another program.
        # No retries: a write that timed out may have happened, and must not happen again.
        ours = {
            "protocol": 2,
            "decode_responses": False,
            "socket_timeout": None,
            "retry": Retry(NoBackoff(), 0),
        }
        options: dict[str, Any] = {
            "max_connections": 16,
            **parse_url(re.sub("^valkey", "redis", url)),
            **ours,
        }
        pool = BlockingConnectionPool(**options)
        pool.make_connection()  # type: ignore[no-untyped-call]  # checks the options without connecting
    except (ValueError, TypeError, RedisError):  # their text may quote the password
        raise StoreError(
            "--store is not a valid redis:// address: write redis://USER:PASSWORD@HOST:PORT/DB, "
            "with the password percent-encoded"
        ) from None
    return pool
