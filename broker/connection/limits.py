"""How many connections may be open, in all and from one address."""

import math
import sys
from collections import Counter

from broker.settings import Settings
from broker.stomp.frames import Fault
from broker.transport.addresses import Address

SPARE_FILES = 32  # for the store, /health, and telling people that the broker is full
SOCKETS_PER_PAGE = 6  # a browser opens this many to load one
MACOS_MOST_FILES = 10_240  # it states no hard limit, but refuses more


class ConnectionLimits:
    """Counts connections, and sockets that have yet to say what they want."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file_room = open_file_limit() - SPARE_FILES
        self._total = 0
        self._connected: Counter[str] = Counter()
        self._arriving: Counter[str] = Counter()

    def check(self, address: Address) -> Fault | None:
        """Why one more connection cannot come in, if it cannot."""
        if self._total >= (most := self._settings.max_connections) > 0:
            return Fault(
                "too-many-connections", f"The broker has {most} connections", limit="max-connections"
            )
        if self._total >= self._file_room:
            return Fault("too-many-connections", "The broker can open no more files", limit="open-files")
        return self._check_address(address, self._connected[address.name])

    def add(self, name: str) -> None:
        self._total += 1
        self._connected[name] += 1

    def exempt(self, name: str) -> None:
        """One of this address's connections no longer counts against it."""
        _count_down(self._connected, name)

    def remove(self, name: str, *, is_exempt: bool) -> None:
        self._total -= 1
        if not is_exempt:
            _count_down(self._connected, name)

    def arrive(self, address: Address) -> Fault | None:
        self._arriving[address.name] += 1
        return self._check_address(address, (self._arriving[address.name] - 1) // SOCKETS_PER_PAGE)

    def arrived(self, address: Address) -> None:
        _count_down(self._arriving, address.name)

    def _check_address(self, address: Address, has: int) -> Fault | None:
        if not address.is_local and has >= (most := self._settings.max_address_connections) > 0:
            detail = f"This address has {most} connections"
            return Fault("too-many-connections", detail, limit="max-address-connections")
        return None


def open_file_limit() -> float:
    if sys.platform == "win32":
        return math.inf
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return math.inf if soft == resource.RLIM_INFINITY else soft


def raise_open_file_limit() -> None:
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MACOS_MOST_FILES if hard == resource.RLIM_INFINITY else hard
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _count_down(counts: Counter[str], name: str) -> None:
    counts[name] -= 1
    if not counts[name]:
        del counts[name]
