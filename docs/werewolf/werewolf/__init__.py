"""Werewolf: a few players are secretly wolves. They kill by night, and the village votes by day."""

from werewolf.hooks import Werewolf

__all__ = ["Werewolf"]
