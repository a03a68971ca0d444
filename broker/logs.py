"""The broker's own structlog logger. It leaves the host program's logging alone."""

import asyncio
import json
import os
import sys
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

import msgspec
import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor

_encode = msgspec.json.Encoder(enc_hook=repr).encode


class LogSink:
    """Gathers the lines of one turn of the loop into one write to standard error."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._loop = asyncio.get_running_loop()

    def msg(self, line: str) -> None:
        if not self._lines:
            self._loop.call_soon(self.flush)
        self._lines.append(line)

    debug = info = warning = error = critical = msg

    def flush(self) -> None:
        lines, self._lines = self._lines, []
        if lines:
            with suppress(OSError, ValueError):  # a full disk or a closed pipe must not stop the games
                sys.stderr.write("\n".join(lines) + "\n")
                sys.stderr.flush()


def open_log(sink: LogSink, level: str, style: str | None) -> FilteringBoundLogger:
    on_terminal = sys.stderr.isatty()
    processors: list[Processor] = [_render_json]
    if style == "console" or (style is None and on_terminal):
        processors = [
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            # Values are shown by repr, so that nobody's text is an escape; tracebacks show no locals.
            structlog.dev.ConsoleRenderer(
                colors=on_terminal and not os.environ.get("NO_COLOR"),
                repr_native_str=True,
                exception_formatter=structlog.dev.plain_traceback,
                sort_keys=False,
                pad_event_to=12,
            ),
        ]
    wrapper = structlog.make_filtering_bound_logger(level)
    return cast(FilteringBoundLogger, structlog.wrap_logger(sink, processors, wrapper, dict).bind())


def _render_json(logger: Any, level: str, record: EventDict) -> str:
    if "exc_info" in record:
        record = structlog.processors.format_exc_info(logger, level, record)
    record["level"] = level
    record["timestamp"] = _timestamp(time.time_ns() // 1_000_000)
    line = _encode(record).decode()
    # JSON lets some controls through that a terminal obeys. The standard encoder escapes them all.
    return line if line.isprintable() else json.dumps(record, default=repr)


@lru_cache(maxsize=1)
def _timestamp(milliseconds: int) -> str:
    seconds, rest = divmod(milliseconds, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{rest:03}Z"
