"""Finds a destination's handler."""

import re
from collections.abc import Mapping

from broker.destinations.handler import Handler
from broker.stomp.frames import Fault

_NO_HANDLER = Handler()


class DestinationTable:
    """Maps prefixes to handlers. The longest prefix that matches wins."""

    def __init__(self, rows: Mapping[str, Handler], advice: str) -> None:
        self.handlers = list(dict.fromkeys(rows.values()))
        self._rows = rows
        self._prefix = re.compile("|".join(map(re.escape, sorted(self._rows, key=len, reverse=True))))
        self._advice = advice

    def find(self, destination: str) -> Handler:
        return self._rows[prefix[0]] if (prefix := self._prefix.match(destination)) else _NO_HANDLER

    def for_send(self, destination: str) -> Handler:
        if (handler := self.find(destination)).accepts_send(destination):
            return handler
        raise Fault("bad-destination", f"Cannot SEND to {destination[:80]!r}. {self._advice}")

    def for_subscription(self, destination: str) -> Handler:
        if (handler := self.find(destination)).accepts_subscription(destination):
            return handler
        raise Fault("bad-destination", f"Cannot SUBSCRIBE to {destination[:80]!r}. {self._advice}")
