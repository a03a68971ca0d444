"""Writes to a standard stream from a thread, so that a reader that has stopped never blocks the broker."""

import os
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import TextIO

MOST_WAITING_CHARACTERS = 1_048_576
CLOSING_SECONDS = 1.0


class BackgroundWriter:
    """A bounded queue of text, and the thread that writes it. The thread starts at the first write."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self._is_standard = stream in (sys.__stdout__, sys.__stderr__)  # and not a program's stand-in
        self._queue: SimpleQueue[str] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="turtleship-writer", daemon=True)
        self._queued = 0  # each count has one thread that adds to it, so neither needs a lock
        self._written = 0

    @property
    def has_room(self) -> bool:
        return self._queued - self._written < MOST_WAITING_CHARACTERS

    def write(self, text: str) -> None:
        if text:
            if not self._queued:
                self._thread.start()
            self._queued += len(text)
            self._queue.put(text)

    def close(self) -> None:
        """Wait a short time for what is queued."""
        if self._queued:
            self._queue.put("")
            self._thread.join(CLOSING_SECONDS)

    def _run(self) -> None:
        while text := self._queue.get():
            with suppress(OSError, ValueError):  # a full disk or a closed pipe must not stop the games
                self._write(text)
            self._written += len(text)

    def _write(self, text: str) -> None:
        if (stream := self._stream) is None:  # it was closed before the program started
            return
        if sys.platform == "win32" or not self._is_standard:
            stream.write(text)
            stream.flush()
            return
        # Blocked in the stream's own `write`, this thread would hold a lock that Python needs at exit.
        data = memoryview(text.encode(stream.encoding, "replace"))
        while data:
            data = data[os.write(stream.fileno(), data) :]
