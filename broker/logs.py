"""The broker's own structlog logger. It leaves the host program's logging alone."""

import asyncio
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, cast

import msgspec
import structlog
from structlog.typing import EventDict, FilteringBoundLogger

Renderer = Callable[[list[EventDict]], str]

_encode_lines = msgspec.json.Encoder(enc_hook=repr).encode_lines


class Log:
    """Gathers the records of one turn of the loop, and writes them to standard error at once."""

    def __init__(self, level: str, style: str | None) -> None:
        on_terminal = sys.stderr.isatty()
        for_people = style == "console" or (style is None and on_terminal)
        self._render = _console_renderer(on_terminal) if for_people else _render_json
        self._records: list[EventDict] = []
        self._loop = asyncio.get_running_loop()
        self.logger = _logger_for(self, level)

    def gather(self, record: EventDict) -> None:
        if not self._records:
            self._loop.call_soon(self.flush)
        self._records.append(record)

    def flush(self) -> None:
        records, self._records = self._records, []
        if records:
            with suppress(OSError, ValueError):  # a full disk or a closed pipe must not stop the games
                sys.stderr.write(self._render(records))
                sys.stderr.flush()


def _logger_for(log: Log, least_level: str) -> FilteringBoundLogger:
    class Logger(structlog.make_filtering_bound_logger(least_level)):  # type: ignore[misc]
        def _proxy_to_logger(self, level: str, event: str, /, **record: Any) -> None:
            """structlog's hook for wrappers. In place of a chain of processors, the flush works in bulk."""
            record["event"], record["level"] = event, level
            if "exc_info" in record:
                record = dict(structlog.processors.format_exc_info(log, level, record))
            log.gather(self._context | record if self._context else record)

    return cast(FilteringBoundLogger, Logger(log, [], {}))


def _render_json(records: list[EventDict]) -> str:
    timestamp = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    for record in records:
        record["timestamp"] = timestamp
    with suppress(UnicodeError):
        text = _encode_lines(records).decode()
        if text.isascii() and "\x7f" not in text:
            return text
    # This slower encoder escapes all that a terminal might obey, and even half a surrogate pair.
    return "".join(json.dumps(record, default=repr, separators=(",", ":")) + "\n" for record in records)


def _console_renderer(on_terminal: bool) -> Renderer:
    stamp = structlog.processors.TimeStamper("%H:%M:%S", utc=False)
    render = structlog.dev.ConsoleRenderer(
        colors=on_terminal and not os.environ.get("NO_COLOR"),
        repr_native_str=True,  # so that nobody's text is an escape
        exception_formatter=structlog.dev.plain_traceback,
        sort_keys=False,
        pad_event_to=12,
    )
    return lambda records: "".join(f"{render(None, '', stamp(None, '', record))}\n" for record in records)
