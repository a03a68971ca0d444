"""Finds a destination's handler."""

import re
from collections.abc import Mapping

from broker.destinations.handler import Handler
from broker.stomp.frames import Fault

_NO_HANDLER = Handler()


class DestinationTable:
    """Maps rows to handlers. A row that ends in / or . is a prefix, and the longest that matches wins."""

    def __init__(self, rows: Mapping[str, Handler], advice: str) -> None:
        self._rows: dict[str, Handler] = {}
        self._advice = advice
        self.add(rows)

    def add(self, rows: Mapping[str, Handler]) -> None:
        self._rows = self._rows | dict(rows)
        self.handlers = list(dict.fromkeys(self._rows.values()))
        self.deferring = [handler for handler in self.handlers if handler.defers]
        longest_first = sorted(self._rows, key=len, reverse=True)
        patterns = (re.escape(row) + ("" if row.endswith(("/", ".")) else r"\Z") for row in longest_first)
        self._prefix = re.compile("|".join(patterns))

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
