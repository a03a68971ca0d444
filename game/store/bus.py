"""What the brokers of one store need to reach each other."""

from collections.abc import Callable
from typing import Protocol


class Bus(Protocol):
    """Carries messages between the brokers of one store. It can lose them, and says when it may have."""

    def listen_for_gaps(self, receive: Callable[[], None]) -> None: ...

    def listen(self, channel: str, receive: Callable[[bytes], None]) -> None: ...

    def unlisten(self, channel: str) -> None: ...

    def listen_prefix(self, prefix: str, receive: Callable[[str, bytes], None]) -> None:
        """Listen to every channel that starts so, even if also by name. A bus has only one prefix."""

    def unlisten_prefix(self, prefix: str) -> None: ...

    async def publish(self, channel: str, message: bytes) -> None: ...

    async def catch_up(self) -> None:
        """Return once every earlier `listen` holds and every earlier message has been received."""


def session_channel(session_id: str) -> str:
    return f"session:{session_id}"
