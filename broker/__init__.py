"""The Turtleship broker, to embed in an asyncio program.

The names exported here are public. Every submodule is private and may change.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from broker.embedding import Broker
    from broker.settings import Settings, StartupError

__all__ = ["Broker", "Settings", "StartupError"]


def __getattr__(name: str) -> object:
    # Loaded on first use: pytest imports this package, for its plug-in, in every run.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from broker import embedding, settings

    return getattr(embedding if name == "Broker" else settings, name)
