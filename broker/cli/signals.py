"""SIGINT and SIGTERM stop the broker. SIGHUP reloads it, unless it means that the terminal has gone."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable


def handle_signals(stop: Callable[[], object], reload: Callable[[], object]) -> None:
    if sys.platform == "win32":  # there, Ctrl-C cancels the main task by itself
        return
    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    terminals = _terminals()
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGINT, stop)
    loop.add_signal_handler(signal.SIGTERM, stop)
    loop.add_signal_handler(
        signal.SIGHUP, lambda: reload() if under_nohup or _terminals() == terminals else stop()
    )


def _terminals() -> list[bool]:
    """Whether the process has a controlling terminal, and whether each standard stream is a live terminal."""
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        is_controlled = False
    else:
        is_controlled = True
    return [is_controlled, *map(os.isatty, range(3))]
