"""Waiting on a condition that nothing announces."""

import time


def until(condition, timeout=20, pause=0.01):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {condition}"
        time.sleep(pause)
    return value
