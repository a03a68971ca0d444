"""The `turtleship_broker` fixture. Nothing else of the broker is imported until a test asks for it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from broker.embedding.threaded import ThreadedBroker

_FOR_TESTS = {
    "port": 0,
    "store": "memory",
    "rate_limit": 0,
    "max_wrong_codes": 0,
    "max_wrong_logins": 0,
    "idle_seconds": 0,
    "log_level": "warning",
}
_WARN_OF = {"game-error", "game-not-loaded", "unknown-option", "route-failed", "route-timeout"}


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "turtleship(**settings): settings, and a seed, for turtleship_broker")


@pytest.fixture
def turtleship_settings() -> dict[str, Any]:
    """Override this to give turtleship_broker settings that are known only at run time."""
    return {}


@pytest.fixture
def _turtleship_parts() -> dict[str, Any]:
    """Private. Turtleship's own tests override this to hand in a clock, a store, games or an event loop."""
    return {}


@pytest.fixture
def turtleship_broker(
    request: pytest.FixtureRequest, turtleship_settings: dict[str, Any], _turtleship_parts: dict[str, Any]
) -> Iterator[ThreadedBroker]:
    """A real broker on a free port: `url`, `http_url`, `port`, `tcp_port`, `advance`, `route`, `publish`."""
    from broker.embedding.threaded import ThreadedBroker
    from broker.settings import Settings

    chosen: dict[str, Any] = _FOR_TESTS | turtleship_settings
    for marker in reversed(list(request.node.iter_markers("turtleship"))):  # the closest has the last word
        chosen |= marker.kwargs
    seed = chosen.pop("seed", None)
    problems: list[dict[str, Any]] = []
    parts = {"on_log": lambda records: problems.extend(each for each in records if each["event"] in _WARN_OF)}
    with ThreadedBroker(Settings(**chosen), seed, **parts | _turtleship_parts) as broker:
        yield broker
    for record in problems:
        warnings.warn(pytest.PytestWarning(_describe(record)), stacklevel=1)


def _describe(record: dict[str, Any]) -> str:
    facts = (
        f"{key}={record[key]}" for key in record if key not in ("event", "level", "timestamp", "exception")
    )
    return f"turtleship: {record['event']} {' '.join(facts)}\n{record.get('exception', '')}"
