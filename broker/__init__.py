"""The Turtleship broker, to embed in an asyncio program.

The names exported here are public. Every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from broker.destinations.routes import Message
    from broker.embedding import Broker
    from broker.settings import Settings, StartupError

__all__ = ["Broker", "Message", "Settings", "StartupError"]

_MODULES = {
    "Broker": "broker.embedding",
    "Message": "broker.destinations.routes",
    "Settings": "broker.settings",
    "StartupError": "broker.settings",
}


def __getattr__(name: str) -> object:
    # Loaded on first use: pytest imports this package, for its plug-in, in every run.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
