"""Runs one command of the console on the right kind of screen, and gives its exit code."""

import asyncio
import io
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

from client.console.flags import complete_login
from client.console.messages import UserError, language, locale_language
from client.console.settings import ConsoleSettings
from client.console.ui.prompts import Abandoned, Exit
from client.console.ui.screen import Screen

Activity = Callable[[Screen, ConsoleSettings], Awaitable[None]]

FAILED, INTERRUPTED = 1, 130


def run(activity: Activity, settings: ConsoleSettings) -> int:
    language.set(settings.lang or locale_language())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every locale can show every name
    complete_login(settings)
    try:
        return asyncio.run(_run_on_screen(activity, settings))
    except (KeyboardInterrupt, asyncio.CancelledError):
        return INTERRUPTED


async def _run_on_screen(activity: Activity, settings: ConsoleSettings) -> int:
    task = asyncio.current_task()
    assert task
    with suppress(NotImplementedError):  # Windows
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    screen = Screen()
    if os.isatty(0) and os.isatty(1) and os.environ.get("TERM") != "dumb":
        from client.console.ui.terminal import TerminalScreen  # slow to import, and of no use to a pipe

        screen = TerminalScreen(interrupt=task.cancel)
    screen.ascii_only = settings.ascii_only
    async with screen.opened():
        try:
            with suppress(EOFError, Exit):
                await activity(screen, settings)
        except UserError as error:
            screen.warn(str(error))
            return FAILED
        except Abandoned:
            return FAILED
    return 0
