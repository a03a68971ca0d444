"""Writes to a standard stream from a thread, so that a reader that has stopped never blocks the broker."""

import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import TextIO

MOST_WAITING_CHARACTERS = 1_048_576
CLOSING_SECONDS = 1.0


class BackgroundWriter:
    """A bounded queue of text, and the thread that writes it. The thread starts at the first write."""

    def __init__(self, stream: TextIO | None) -> None:
        self._is_open = stream is not None  # it may have been closed before the program started
        self._queue: SimpleQueue[str] = SimpleQueue()
        self._thread = threading.Thread(
            target=self._run, args=[stream], name="turtleship-writer", daemon=True
        )
        self._queued = 0  # each count has one thread that adds to it, so neither needs a lock
        self._written = 0

    @property
    def has_room(self) -> bool:
        return self._queued - self._written < MOST_WAITING_CHARACTERS

    def write(self, text: str) -> None:
        if text and self._is_open:
            if not self._queued:
                self._thread.start()
            self._queued += len(text)
            self._queue.put(text)

    def close(self) -> None:
        """Wait a short time for what is queued."""
        if self._queued:
            self._queue.put("")
            self._thread.join(CLOSING_SECONDS)

    def _run(self, stream: TextIO) -> None:
        while text := self._queue.get():
            # Blocked in the stream's own `write`, this thread would hold a lock that Python needs at exit.
            with (
                suppress(OSError, ValueError),  # a full disk or a closed pipe must not stop the games
                open(stream.fileno(), "w", encoding=stream.encoding, errors="replace", closefd=False) as own,
            ):
                own.write(text)
            self._written += len(text)
