"""Interrupts a call into a game that takes too long.

A thread looks at the stacks a few times a second, so a call that is on time pays for no timer.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from time import monotonic
from traceback import walk_stack
from types import FrameType
from typing import Any, TypeVar

RULE_SECONDS = 1
BOT_SECONDS = 10
LOOK_SECONDS = 0.25
SIGNAL_SECONDS = 0.05  # of CPU time, so an idle broker gets none
# A game with this many overruns gets a small part of its budget, until it has had none for a while.
STRIKES, STRICTNESS, FORGIVEN_SECONDS = 2, 25, 600

Answer = TypeVar("Answer")


class Overrun(BaseException):
    """Not an Exception, so that a game's own `except Exception` does not swallow it."""

    def __str__(self) -> str:
        return "the game took too long, and was interrupted here"


class _Insistent(Overrun):
    """For a call that has swallowed an Overrun. Whichever `except:` catches this one raises another."""

    def __init__(self) -> None:
        if call := _call_in(threading.get_ident()):
            for frame, _ in takewhile(lambda each: each[0] is not call, walk_stack(sys._getframe(1))):
                frame.f_trace = _raise_at_next_line
            sys.settrace(lambda *_: sys.settrace(None))  # a frame's own tracer runs only while one is set


def _raise_at_next_line(frame: FrameType, event: str, _: object) -> None:
    if event == "line":
        raise Overrun


def budgeted(game: str, function: Callable[..., Answer], *arguments: Any) -> Answer:
    """Marks a call on the stack, for the watchdog to find. The caller must catch Overrun."""
    return function(*arguments)


class Watchdog:
    """Raises Overrun in a watched thread that stays in one budgeted call."""

    def __init__(self) -> None:
        self.budgets: dict[int, float] = {}  # seconds, by thread
        self._spent: dict[FrameType, float] = {}
        self._strikes: dict[tuple[str, float], tuple[int, float]] = {}  # by game and budget: count, and when
        self._stopped = threading.Event()
        self._interrupted: FrameType | None = None
        self._signalled: int | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch this thread's rules, and any thread that is added to `budgets`."""
        self.budgets[threading.get_ident()] = RULE_SECONDS
        if threading.current_thread() is threading.main_thread() and sys.platform != "win32":
            # A signal ends a sleep. It also makes a regular expression let the watchdog's thread run.
            signal.signal(signal.SIGVTALRM, lambda *_: None)
            signal.setitimer(signal.ITIMER_VIRTUAL, SIGNAL_SECONDS, SIGNAL_SECONDS)
            self._signalled = threading.get_ident()
        threading.Thread(target=self._run, name="turtleship-watchdog", daemon=True).start()
        try:
            yield
        finally:
            self._stopped.set()
            if self._signalled:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _run(self) -> None:
        pause = LOOK_SECONDS
        while not self._stopped.wait(pause):
            self._look(pause)
            recently = monotonic() - FORGIVEN_SECONDS
            self._strikes = {key: strikes for key, strikes in self._strikes.items() if strikes[1] > recently}
            is_strict = any(count >= STRIKES for count, _ in self._strikes.values())
            pause = LOOK_SECONDS / STRICTNESS if is_strict else LOOK_SECONDS

    def _look(self, pause: float) -> None:
        """Time is counted in looks, so a process that was suspended or starved has spent none."""
        calls = {thread: call for thread in list(self.budgets) if (call := _call_in(thread))}
        share = pause / max(1, len(calls))  # threads take turns on one core
        self._spent = {call: self._spent.get(call, -share) + share for call in calls.values()}
        for thread, call in calls.items():
            key = _, budget = call.f_locals["game"], self.budgets.get(thread, BOT_SECONDS)
            strikes, _ = self._strikes.get(key, (0, 0))
            if self._spent[call] >= (budget if strikes < STRIKES else budget / STRICTNESS):
                self._strikes[key] = strikes + 1, monotonic()
                self._interrupt(thread, call)

    def _interrupt(self, thread: int, call: FrameType) -> None:
        import ctypes  # most brokers never interrupt a game

        if _call_in(thread) is call:  # once it has returned, nothing would catch the exception
            error = _Insistent if self._interrupted is call else Overrun
            self._interrupted = call
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))
            if thread == self._signalled:
                signal.pthread_kill(thread, signal.SIGVTALRM)


def _call_in(thread: int) -> FrameType | None:
    top = sys._current_frames().get(thread)
    frames = (frame for frame, _ in walk_stack(top)) if top else ()
    return next((frame for frame in frames if frame.f_code is budgeted.__code__), None)
