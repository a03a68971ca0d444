"""What /metrics reports. Counting is plain arithmetic; prometheus_client loads at the first scrape."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import accumulate
from types import SimpleNamespace
from typing import Any, cast

from game import Phase

LATENCY_BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)


class Metrics:
    """The counters. Every label value is one of the broker's own words."""

    def __init__(self) -> None:
        self.connections = Counter(websocket=0, sockjs=0, tcp=0)
        self.refusals: Counter[str] = Counter()
        self.limits: Counter[str] = Counter()
        self.wrong_logins: Counter[str] = Counter()
        self.dropped_log_lines = 0
        self._latencies = [0] * (len(LATENCY_BOUNDS) + 1)
        self._latency_sum = 0.0

    def count_limit(self, limit: str | None) -> None:
        if limit:
            self.limits[limit] += 1

    def count_success(self, seconds: float) -> None:
        self._latencies[bisect_left(LATENCY_BOUNDS, seconds)] += 1
        self._latency_sum += seconds

    def render(self, census: Mapping[tuple[str, Phase], int], *, store_is_up: bool) -> bytes:
        from prometheus_client import ProcessCollector, generate_latest
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

        def labelled(kind: Any, name: str, text: str, labels: list[str], counts: Mapping[Any, int]) -> Any:
            family = kind(f"turtleship_{name}", text, labels=labels)
            for key, count in counts.items():
                family.add_metric([key] if isinstance(key, str) else key, count)
            return family

        counter, gauge = partial(labelled, CounterMetricFamily), partial(labelled, GaugeMetricFamily)
        outcomes = {"ok": sum(self._latencies), **self.refusals}
        sessions = {(game, phase.value): count for (game, phase), count in census.items()}
        latency = HistogramMetricFamily(
            "turtleship_step_seconds",
            "Time from reading an accepted command to having stored and published it.",
            buckets=list(zip([*map(str, LATENCY_BOUNDS), "+Inf"], accumulate(self._latencies), strict=True)),
            sum_value=self._latency_sum,
        )
        families = [
            gauge("connections", "Open connections.", ["transport"], self.connections),
            gauge("sessions", "Sessions in the store.", ["game", "phase"], sessions),
            counter("commands", "Commands, ok or by error code.", ["outcome"], outcomes),
            latency,
            counter("limit_refusals", "Refusals by a limit.", ["limit"], self.limits),
            counter("wrong_logins", "Wrong credentials.", ["kind"], self.wrong_logins),
            GaugeMetricFamily("turtleship_store_up", "Whether the store takes writes.", int(store_is_up)),
            CounterMetricFamily("turtleship_dropped_log_lines", "Lines not logged.", self.dropped_log_lines),
            *ProcessCollector(registry=None).collect(),
        ]
        return generate_latest(cast(Any, SimpleNamespace(collect=lambda: families)))
