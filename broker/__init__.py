"""The Turtleship broker, to embed in an asyncio program.

The names exported here are public. Every submodule is private and may change.
"""

from broker.destinations.routes import Message
from broker.embedding.broker import Broker
from broker.settings import Settings, StartupError

__all__ = ["Broker", "Message", "Settings", "StartupError"]
