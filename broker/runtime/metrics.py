"""What /metrics reports. Counting is plain arithmetic; prometheus_client loads at the first scrape."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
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

    def count_success(self, seconds: float) -> None:
        self._latencies[bisect_left(LATENCY_BOUNDS, seconds)] += 1
        self._latency_sum += seconds

    def render(self, census: Mapping[tuple[str, Phase], int], *, store_is_up: bool) -> bytes:
        from prometheus_client import ProcessCollector, generate_latest
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

        connections = GaugeMetricFamily("turtleship_connections", "Open connections.", labels=["transport"])
        commands = CounterMetricFamily(
            "turtleship_commands", "Commands, ok or by error code.", labels=["outcome"]
        )
        limits = CounterMetricFamily("turtleship_limit_refusals", "Refusals by a limit.", labels=["limit"])
        logins = CounterMetricFamily("turtleship_wrong_logins", "Wrong credentials.", labels=["kind"])
        for family, counts in (
            (connections, self.connections),
            (commands, {"ok": sum(self._latencies), **self.refusals}),
            (limits, self.limits),
            (logins, self.wrong_logins),
        ):
            for label, count in counts.items():
                family.add_metric([label], count)
        sessions = GaugeMetricFamily(
            "turtleship_sessions", "Sessions in the store.", labels=["game", "phase"]
        )
        for (game, phase), count in census.items():
            sessions.add_metric([game, phase.value], count)
        latency = HistogramMetricFamily(
            "turtleship_step_seconds",
            "Time from reading an accepted command to having stored and published it.",
            buckets=list(zip([*map(str, LATENCY_BOUNDS), "+Inf"], accumulate(self._latencies), strict=True)),
            sum_value=self._latency_sum,
        )
        store = GaugeMetricFamily("turtleship_store_up", "Whether the store takes writes.", int(store_is_up))
        families = [
            connections,
            sessions,
            commands,
            latency,
            limits,
            logins,
            store,
            CounterMetricFamily("turtleship_dropped_log_lines", "Lines not logged.", self.dropped_log_lines),
            *ProcessCollector(registry=None).collect(),
        ]
        return generate_latest(cast(Any, SimpleNamespace(collect=lambda: families)))
