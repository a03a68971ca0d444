"""Holds a connection's SENDs, ACKs and NACKs back until COMMIT."""

from broker.stomp.actions import Ack, Send
from broker.stomp.frames import Fault

OVERHEAD_BYTES = 200  # about what it takes to hold even an empty transaction or header


class Transactions:
    """One connection's open transactions."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._open: dict[str, list[Send | Ack]] = {}
        self._sizes: dict[str, int] = {}
        self.held_bytes = 0

    def begin(self, name: str) -> None:
        if name in self._open:
            raise Fault("duplicate-transaction", f"The transaction {name[:80]!r} is already open.")
        self._open[name], self._sizes[name] = [], 0
        self._charge(name, len(name) + OVERHEAD_BYTES)

    def hold(self, name: str, action: Send | Ack) -> None:
        self._require(name)
        self._charge(name, size_of(action))
        self._open[name].append(action)

    def end(self, name: str) -> list[Send | Ack]:
        self._require(name)
        self.held_bytes -= self._sizes.pop(name)
        return self._open.pop(name)

    def _require(self, name: str) -> None:
        if name not in self._open:
            raise Fault("unknown-transaction", f"The transaction {name[:80]!r} is not open.")

    def _charge(self, name: str, size: int) -> None:
        self._sizes[name] += size
        self.held_bytes += size
        if self.held_bytes > self._max_bytes > 0:
            detail = f"Transactions may hold {self._max_bytes} bytes at most"
            raise Fault("transaction-too-large", detail, limit="max-transaction-bytes")


def size_of(action: Send | Ack) -> int:
    headers = sum(len(key) + len(value) + OVERHEAD_BYTES for key, value in action.headers.items())
    return headers + (len(action.body) if isinstance(action, Send) else 0)
