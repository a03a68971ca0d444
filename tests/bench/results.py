"""The figures of one benchmark run, and what they were measured on."""

import os
import platform
import re
from pathlib import Path
from statistics import median

from msgspec import Struct


class Results(Struct):
    rounds: int
    seconds: float
    hardware: str
    versions: list[str]
    trials_done: int = 0
    failures: list[str] = []
    samples: dict[str, dict[str, dict[str, list[float]]]] = {}  # by workload, measure and server

    def add(self, workload, server, figures):
        measures = self.samples.setdefault(workload, {})
        for measure, value in figures.items():
            measures.setdefault(measure, {}).setdefault(server, []).append(value)

    def medians(self, workload, measure):
        by_server = self.samples.get(workload, {}).get(measure, {})
        return {server: median(values) for server, values in by_server.items()}


def describe_hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else 'a CPU'} ({platform.machine()}), {gib:.0f} GiB, Linux"


def figure(value, unit=""):
    """About three significant digits."""
    digits = 0 if value >= 100 else 1 if value >= 10 else 2
    return f"{value:,.{digits}f} {unit}".strip()
