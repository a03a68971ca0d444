"""How many sockets may be open: from one address, and in the whole process."""

import math
import sys
from collections import Counter

from broker.stomp.frames import Fault
from broker.transport.addresses import Address

MACOS_MOST_FILES = 10_240  # it states no hard limit, but refuses more


class AddressLimit:
    """Counts the sockets of each address, of which `per_connection` count as one connection."""

    def __init__(self, most: int, per_connection: int = 1) -> None:
        self._most = most
        self._most_sockets = most * per_connection
        self._counts: Counter[str] = Counter()

    def check(self, address: Address) -> Fault | None:
        if address.is_local or not self._counts[address.name] >= self._most_sockets > 0:
            return None
        detail = f"This address has {self._most} connections"
        return Fault("too-many-connections", detail, limit="max-address-connections")

    def add(self, address: Address) -> None:
        self._counts[address.name] += 1

    def remove(self, address: Address) -> None:
        self._counts[address.name] -= 1
        if not self._counts[address.name]:
            del self._counts[address.name]


def open_file_limit(*, raise_first: bool = False) -> float:
    if sys.platform == "win32":
        return math.inf
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if raise_first:
        soft = max(soft, MACOS_MOST_FILES if hard == resource.RLIM_INFINITY else hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return math.inf if soft == resource.RLIM_INFINITY else soft
