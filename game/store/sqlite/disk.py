"""An open store's two files on the disk: whether they are still there, and whether they have room.

On a full disk, deleting needs room too. So the main file always has room for all that the log holds, and the
log has room for one transaction.
"""

import errno
import os
import shutil
import sys
from contextlib import suppress
from io import FileIO
from pathlib import Path
from time import monotonic

from game.store.sqlite.file import LOG_BYTES

RESERVED_LOG_BYTES = 4 * 1024 * 1024  # enough to take or delete one exchange's messages
NEARLY_FULL_SECONDS = 60  # how long a disk counts as nearly full, once it has been found so
FIXED_HEADER_BYTES = 20  # these say that a file is SQLite's, and in write-ahead mode
CHANGE_COUNTER = slice(24, 28)  # in the header; it only rises, unless an older copy is written over the file


class StoreFiles:
    """Close it after SQLite's connections, since closing any handle on a file drops their locks."""

    def __init__(self, path: Path) -> None:
        self._main = FileIO(path, "r+")
        self._log = FileIO(f"{path.resolve()}-wal", "r+")
        os.fsync(self._log.fileno())  # a killed broker's last commit may be written, and not synced
        self._header, self._changes = self._read_header()
        self._nearly_full_until = 0.0

    @property
    def log_bytes(self) -> int:
        return os.fstat(self._log.fileno()).st_size

    @property
    def is_nearly_full(self) -> bool:
        return monotonic() < self._nearly_full_until

    def note_full_disk(self) -> None:
        self._nearly_full_until = monotonic() + NEARLY_FULL_SECONDS

    def look_at_disk(self) -> None:
        with suppress(OSError):
            if shutil.disk_usage(self._main.name).free < 4 * LOG_BYTES:
                self.note_full_disk()

    def reserve(self, size: int) -> None:
        """Raise unless a checkpoint will have room for a main file of this size."""
        _allocate(self._main, size)
        with suppress(OSError):
            _allocate(self._log, RESERVED_LOG_BYTES)

    def is_overwritten(self) -> bool:
        header, changes = self._read_header()
        self._changes = max(self._changes, changes)
        return header != self._header or changes < self._changes

    def moved(self) -> str | None:
        """The name of a file that the next broker would not find."""
        return next((str(file.name) for file in (self._main, self._log) if not _is_in_place(file)), None)

    def close(self) -> None:
        self._main.close()
        self._log.close()

    def _read_header(self) -> tuple[bytes, int]:
        """Its fixed part, and its change counter."""
        self._main.seek(0)
        header = self._main.read(CHANGE_COUNTER.stop)
        return header[:FIXED_HEADER_BYTES], int.from_bytes(header[CHANGE_COUNTER])


def _is_in_place(file: FileIO) -> bool:
    try:
        return os.path.samestat(Path(file.name).stat(), os.fstat(file.fileno()))
    except OSError:
        return False


def _allocate(file: FileIO, size: int) -> None:
    """Make a file at least this long, on the systems that can promise the room."""
    if sys.platform == "linux" and size > (has := os.fstat(file.fileno()).st_size):
        try:
            os.posix_fallocate(file.fileno(), has, size - has)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
