"""Statements and transactions on one connection, with every failure as a StoreError."""

import sqlite3
from contextlib import suppress
from typing import Any

from game.store.errors import StoreError


class Database:
    """`async with` it for a transaction, whose body must not await. Outside one, use `rows` and `value`."""

    is_full = False  # while it is, only what frees room should be written

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        cursor = connection.cursor()
        self.execute = self._read = cursor.execute
        self.execute_many = cursor.executemany
        self._connection = connection
        self._name = name

    async def __aenter__(self) -> None:
        self.execute("BEGIN")

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._end(error)

    async def close(self) -> None:
        self._connection.close()

    async def check(self) -> None:
        """Raise unless writes work, and the next broker would find them."""

    def rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self._read(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"cannot read {self._name}: {error}") from error

    def value(self, query: str, *parameters: object) -> Any:
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def _end(self, error: BaseException | None) -> None:
        """Commit, unless the transaction's body has raised this error."""
        if error is None:
            try:
                self._commit()
                return
            except (OSError, sqlite3.Error) as failure:
                error = failure
        with suppress(sqlite3.Error):
            self._connection.rollback()
        if isinstance(error, OSError | sqlite3.Error):
            raise self._failure(error) from error

    def _commit(self) -> None:
        self._connection.commit()

    def _failure(self, error: OSError | sqlite3.Error) -> StoreError:
        return StoreError(f"cannot write {self._name}: {error}")
