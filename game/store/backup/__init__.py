"""Backup and restore, through the contracts that every store has. They take a store that is not open."""

from collections.abc import AsyncIterator

from game.store.contract import Store
from game.store.sessions import Key

SESSIONS_PER_PAGE = 200
NOT_EMPTY = "already holds games, messages or history: give --replace to delete them"

SessionPage = list[tuple[str, int, bytes, int, list[Key]]]  # each id, version, document, deadline and keys
Source = tuple[Store, AsyncIterator[SessionPage]]  # a store, and its sessions as they were at one moment
