"""Statements and transactions on one connection, with every failure as a StoreError."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic
from types import TracebackType
from typing import Any

from game.store.errors import StoreError

LOCK_SECONDS = 2  # how long another process may hold the write lock before that counts as an outage
RETRY_SECONDS = 0.002


class Database:
    """`async with` it for a transaction, whose body must not await."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        name: str,
        before_write: Callable[[], Awaitable[None] | None] = lambda: None,
    ) -> None:
        self._before_write = before_write  # raises to refuse a write, or gives what the write must wait for
        self.writes_fail = False
        self.close = connection.close
        cursor = connection.cursor()
        self.execute = cursor.execute
        self.execute_many = cursor.executemany
        self._connection = connection
        self._name = name

    async def write(self, statement: str, parameters: tuple[object, ...] = ()) -> int:
        """Run a statement that takes the write lock, and count the rows that it changed."""
        give_up_at = None
        while True:
            if pause := self._before_write():
                await pause
                continue
            try:
                changed = self.execute(statement, parameters).rowcount
            except sqlite3.Error as error:
                give_up_at = give_up_at or monotonic() + LOCK_SECONDS
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or monotonic() > give_up_at:
                    raise self._failure(error) from error
                await asyncio.sleep(RETRY_SECONDS)
            else:
                return changed

    async def __aenter__(self) -> None:
        await self.write("BEGIN IMMEDIATE")

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None:
            try:
                self.execute("COMMIT")
                return
            except sqlite3.Error as failure:
                error = failure
        with suppress(sqlite3.Error):
            self._connection.rollback()
        if isinstance(error, sqlite3.Error):
            raise self._failure(error) from error

    def rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self.execute(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"cannot read {self._name}: {error}") from error

    def value(self, query: str, *parameters: object) -> Any:
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def _failure(self, error: sqlite3.Error) -> StoreError:
        self.writes_fail = True
        return StoreError(f"cannot write {self._name}: {error}")
