"""Finds a destination's handler, and checks that the connection may use the destination."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from broker.access.grants import FrameCommand
from broker.access.names import recipient_of
from broker.destinations.handler import Connection, Handler
from broker.destinations.queues.handler import QueueHandler
from broker.destinations.queues.headers import RULED, check_headers
from broker.stomp.actions import Send
from broker.stomp.frames import Fault

# Padded too, since some clients trim the names that they receive.
_TRUSTED_HEADER = re.compile(r"\W*+(user-id|reply-to)\W*+")


class DestinationTable:
    """Maps rows to handlers. A row that ends in / or . is a prefix, and the longest that matches wins."""

    def __init__(self, rows: Mapping[str, Handler], queues: QueueHandler, advice: str) -> None:
        self.queues = queues  # which takes every ACK and NACK, whoever delivered the message
        self._rows = {"": Handler()}  # which accepts nothing
        self._advice = advice
        self.add(rows)

    def add(self, rows: Mapping[str, Handler]) -> None:
        self._rows = self._rows | dict(rows)
        self.handlers = list(dict.fromkeys(self._rows.values()))
        self._admin_only = {name for handler in self.handlers for name in handler.admin_only}
        longest_first = sorted(self._rows, key=len, reverse=True)
        patterns = (re.escape(row) + ("" if row.endswith(("/", ".")) else r"\Z") for row in longest_first)
        self._prefix: Callable[[str], Any] = re.compile("|".join([*patterns, ""])).match  # it never fails

    def find(self, destination: str) -> Handler:
        return self._rows[self._prefix(destination)[0]]

    def for_send(self, connection: Connection, send: Send) -> Handler:
        destination = send.destination
        handler = self._rows[row := self._prefix(destination)[0]]
        if not handler.accepts_send(destination):
            raise Fault("bad-destination", f"Cannot SEND to {destination[:80]!r}. {self._advice}")
        if not connection.grants.everything or "user-id" in send.headers or destination in self._admin_only:
            self._authorize(connection, "SEND", destination, handler.needs_grant("SEND", destination))
            for header in filter(None, map(_TRUSTED_HEADER.fullmatch, send.headers)):
                check = _check_user_id if header[1] == "user-id" else self._check_reply_to
                check(connection, send.headers[header[0]])
        if not RULED["SEND"].isdisjoint(send.headers):
            check_headers("SEND", row, destination, send.headers)
        return handler

    def for_subscription(self, connection: Connection, destination: str, headers: dict[str, str]) -> Handler:
        handler = self._rows[row := self._prefix(destination)[0]]
        if not handler.accepts_subscription(destination):
            raise Fault("bad-destination", f"Cannot SUBSCRIBE to {destination[:80]!r}. {self._advice}")
        self._authorize(connection, "SUBSCRIBE", destination, handler.needs_grant("SUBSCRIBE", destination))
        if not RULED["SUBSCRIBE"].isdisjoint(headers):
            check_headers("SUBSCRIBE", row, destination, headers)
        return handler

    def may_subscribe(self, connection: Connection, destination: str) -> bool:
        is_open = not self.find(destination).needs_grant("SUBSCRIBE", destination)
        return is_open or connection.grants.allow("SUBSCRIBE", destination)

    def _authorize(self, connection: Connection, command: FrameCommand, name: str, needs_grant: bool) -> None:
        if name in self._admin_only and not connection.is_admin:
            raise Fault("admin-only", f"Only the admin may use {name}: put `admin-token` in CONNECT.")
        if needs_grant:
            connection.grants.require(command, name)

    def _check_reply_to(self, connection: Connection, value: str) -> None:
        """A worker replies with its own rights, so the sender may name only a place that it could send to."""
        for destination in (value, value.strip()):
            handler = self.find(destination)
            # A command would act as the worker, so it is not open to all here.
            is_guarded = destination.startswith("/app/") or (
                handler.accepts_send(destination) and handler.needs_grant("SEND", destination)
            )
            is_own_mail = recipient_of(destination) == (connection.user or connection.session)
            self._authorize(connection, "SEND", destination, is_guarded and not is_own_mail)


def _check_user_id(connection: Connection, value: str) -> None:
    if value != connection.user:
        own = f"is {connection.user[:80]!r}" if connection.user else "must be left out: it has none"
        raise Fault("not-allowed", f"`user-id` names the connection's own user, so it {own}.")
