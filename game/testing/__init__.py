"""Plays a game on the broker's own core, with no broker, no network and a clock that the test moves."""

from game.testing.table import Table

__all__ = ["Table"]
