"""Serve until SIGINT or SIGTERM. SIGHUP reloads the broker, unless it means that the terminal has gone."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from contextlib import closing, suppress

from broker.cli.banner import banner
from broker.connection.limits import open_file_limit
from broker.runtime.background_writer import BackgroundWriter
from broker.runtime.gc_tuning import collect_garbage
from broker.server import Server, run_loop
from broker.settings import Settings


def serve(settings: Settings) -> None:
    open_file_limit(raise_first=True)
    run_loop(_serve(settings))


async def _serve(settings: Settings) -> None:
    async with Server(settings) as broker:
        serving = asyncio.create_task(broker.serve_forever())
        _handle_signals(serving.cancel, broker.reload)
        # By default asyncio writes these to standard error itself, which blocks if nobody is reading.
        asyncio.get_running_loop().set_exception_handler(
            lambda _, context: broker.log.error(
                "internal-error", cause=context["message"], exc_info=context.get("exception")
            )
        )
        collecting = asyncio.create_task(collect_garbage(broker.metrics.connections.total))
        with closing(BackgroundWriter(sys.__stdout__)) as output, suppress(asyncio.CancelledError):
            output.write(banner(broker, settings) + "\n")
            await serving
        collecting.cancel()


def _handle_signals(stop: Callable[[], object], reload: Callable[[], object]) -> None:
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
