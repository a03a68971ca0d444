"""The Turtleship broker, to embed in an asyncio program.

The names exported here are public. Every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from broker.settings import Settings, StartupError

if TYPE_CHECKING:
    from broker.destinations.routes import Message
    from broker.embedding.broker import Broker

__all__ = ["Broker", "Message", "Settings", "StartupError"]

# Imported on first use, since `python -m broker` needs neither.
_HOMES = {"Broker": "broker.embedding.broker", "Message": "broker.destinations.routes"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'broker' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
