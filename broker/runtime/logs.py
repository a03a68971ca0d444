"""The broker's log. It never blocks, and it leaves the host program's logging alone."""

import asyncio
import json
import os
import re
import sys
import traceback
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from time import monotonic
from typing import Any

import msgspec

from broker.runtime.background_writer import BackgroundWriter
from broker.runtime.metrics import Metrics

Record = dict[str, Any]
LogListener = Callable[[list[Record]], None]

LEVELS = ("debug", "info", "warning", "error", "critical")
BATCH_SECONDS = 0.1
BATCH_RECORDS = 512

# A failure costs a client nothing to cause, so its lines are limited: this many a second for each event.
MOST_REFUSALS = 100
MOST_TRACEBACKS = 20
LONGEST_REFUSED_FIELD = 80
REPORT_SECONDS = 1.0

_encode_lines = msgspec.json.Encoder(enc_hook=repr).encode_lines
_NOT_PLAIN = re.compile(r"[^\n -~]+")  # a terminal might obey it


class Log:
    """A `Logger` that renders its records in batches, and counts those that it has to drop."""

    def __init__(
        self, level: str, style: str | None, metrics: Metrics, listener: LogListener | None = None
    ) -> None:
        on_terminal = os.isatty(2)
        for_people = style == "console" or (style is None and on_terminal)
        self._render = _console_renderer(on_terminal) if for_people else _render_json
        self._levels = frozenset(LEVELS[LEVELS.index(level) :])
        self.metrics = metrics
        self.debug, self.info, self.warning, self.error, self.critical = (
            partial(self._add, each) for each in LEVELS
        )
        self._listener = listener
        self._writer = BackgroundWriter(sys.__stderr__)
        self._loop = asyncio.get_running_loop()
        self._records: list[Record] = []
        self._flush_timer: asyncio.TimerHandle | None = None
        self._report_timer: asyncio.TimerHandle | None = None
        self._second = 0
        self._failures: Counter[str] = Counter()  # by event, in that second
        self._unreported_drops = 0

    def close(self) -> None:
        self._flush()
        self._report_drops()
        self._levels = frozenset()
        self._writer.close()

    def _add(self, level: str, event: str, /, **record: Any) -> None:
        if level not in self._levels:
            return
        outcome = record.get("outcome")
        is_routine = outcome == "ok" if outcome else level == "info" and event != "refused"
        if not (is_routine or self._admit_failure(level, event, record)):
            return
        record["event"], record["level"], record["timestamp"] = event, level, datetime.now(UTC)
        self._records.append(record)
        if level != "info" or len(self._records) >= BATCH_RECORDS:  # a warning may be the last thing said
            self._flush()
        elif not self._flush_timer:
            self._flush_timer = self._loop.call_later(BATCH_SECONDS, self._flush)

    def _admit_failure(self, level: str, event: str, record: Record) -> bool:
        if self._second != (second := int(monotonic())):
            self._second = second
            self._failures.clear()
        self._failures[event] += 1
        error = record.pop("exc_info", None)
        if self._failures[event] > (MOST_TRACEBACKS if error else MOST_REFUSALS):
            self._drop(1)
            return False
        if error:
            record["exception"] = "".join(traceback.format_exception(error)).rstrip("\n")
        for name, value in record.items():
            if isinstance(value, str):
                if level == "info" and len(value) > LONGEST_REFUSED_FIELD:
                    value = value[:LONGEST_REFUSED_FIELD] + "..."
                record[name] = value.encode(errors="backslashreplace").decode()  # an error can say anything
        return True

    def _flush(self) -> None:
        if self._flush_timer:
            self._flush_timer.cancel()
        records, self._records, self._flush_timer = self._records, [], None
        if records and self._listener:
            self._listener(records)
        if records and self._writer.has_room:
            self._writer.write(self._render(records))
        elif records:
            self._drop(len(records))

    def _drop(self, lines: int) -> None:
        self.metrics.dropped_log_lines += lines
        self._unreported_drops += lines
        self._report_timer = self._report_timer or self._loop.call_later(REPORT_SECONDS, self._report_drops)

    def _report_drops(self) -> None:
        self._report_timer = None
        if self._levels and not self._writer.has_room:
            self._drop(0)  # try again later
        elif lines := self._unreported_drops:
            self._unreported_drops = 0
            self.warning("log-lines-dropped", lines=lines)


def _render_json(records: list[Record]) -> str:
    lines = _encode_lines(records).decode()
    if lines.isascii() and "\x7f" not in lines:  # the search below would cost each move 3%
        return lines
    return _NOT_PLAIN.sub(lambda text: json.dumps(text[0])[1:-1], lines)


def _console_renderer(on_terminal: bool) -> Callable[[list[Record]], str]:
    import structlog  # only here, since it takes a quarter of the launch time

    renderer = structlog.dev.ConsoleRenderer(
        colors=on_terminal and not os.environ.get("NO_COLOR"),
        repr_native_str=True,  # so that nobody's text is an escape sequence
        exception_formatter=structlog.dev.plain_traceback,
        sort_keys=False,
        pad_event_to=12,
    )

    def render(record: Record) -> str:
        record = record | {"timestamp": f"{record['timestamp'].astimezone():%H:%M:%S}"}
        if "exception" in record:
            lines = record["exception"].split("\n")
            record["exception"] = "\n".join(line if line.isprintable() else ascii(line) for line in lines)
        return renderer(None, "", record) + "\n"

    return lambda records: "".join(map(render, records))
