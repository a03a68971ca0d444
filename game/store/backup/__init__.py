"""Backup and restore, through the contracts that every store has. They take a store that is not open."""

from collections.abc import AsyncIterator

from game.store.contract import Store
from game.store.sessions import Write

SESSIONS_PER_PAGE = 200
NOT_EMPTY = "already holds games, messages or history: give --replace to delete them"

# A store, and pages of the writes that would make its sessions, all as they were at one moment.
Source = tuple[Store, AsyncIterator[list[Write]]]
