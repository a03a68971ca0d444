"""A small JSON file with a format number, shared by every console of one user."""

import codecs
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import platformdirs

from client.console.messages import common

LOCK_TIMEOUT_SECONDS = 2  # its holder may be suspended


class Versioned(msgspec.Struct, rename="camel", kw_only=True):
    """Every field of a subclass has a default. Raise `format` when an older console would misread it."""

    format: int = 1


Content = TypeVar("Content", bound=Versioned)


class Damaged(Exception):
    """A file's content is not what its name and format say."""


class JsonFile(Generic[Content]):
    """Never raises: a damaged file is renamed and reported, and a failed write is reported once."""

    def __init__(self, name: str, content_type: type[Content], warn: Callable[[str], None]) -> None:
        self._path = platformdirs.user_state_path("turtleship", appauthor=False) / name
        self._content_type = content_type
        self._warn = warn
        self._warned = False

    def read(self) -> Content:
        try:
            return self._load()
        except Damaged:
            self.change(lambda _: None)
        except OSError:
            pass
        return self._content_type()

    def peek(self) -> Content:
        """As `read`, but it leaves a damaged file for a later call to report."""
        try:
            return self._load()
        except (Damaged, OSError):
            return self._content_type()

    def change(self, edit: Callable[[Content], object]) -> None:
        """Edit what the file holds now, under a lock, so that other consoles' entries stay."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _locked(self._path.with_suffix(".lock")):
                content = self._load_or_set_aside()
                edit(content)
                self._replace_with(msgspec.json.encode(content) + b"\n")
        except OSError as error:
            if not self._warned:
                self._warn(common.NOT_SAVED(path=self._path, cause=error.strerror or error))
            self._warned = True

    def _load_or_set_aside(self) -> Content:
        try:
            return self._load()
        except Damaged:
            kept = self._path.replace(self._path.with_name(f"{self._path.name}.damaged"))
            self._warn(common.DAMAGED_FILE(name=self._path.name, kept=kept))
            return self._content_type()

    def _load(self) -> Content:
        empty = self._content_type()
        try:
            stored = self._path.read_bytes().removeprefix(codecs.BOM_UTF8)
            if msgspec.json.decode(stored, type=Versioned).format > empty.format:
                raise OSError(common.NEWER_FILE())
            return msgspec.json.decode(stored, type=self._content_type)
        except FileNotFoundError:
            return empty
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Damaged from None

    def _replace_with(self, data: bytes) -> None:
        # mkstemp makes it readable by its owner alone, which resume tokens need.
        handle, temporary = tempfile.mkstemp(dir=self._path.parent, prefix=f".{self._path.name}.")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
            Path(temporary).replace(self._path)
        finally:
            Path(temporary).unlink(missing_ok=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("ab") as file:
        give_up_at = time.monotonic() + LOCK_TIMEOUT_SECONDS
        while True:
            try:
                _lock(file.fileno())
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() > give_up_at:
                    raise
                time.sleep(0.005)
        yield


if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def is_running(pid: int) -> bool:
        return False  # os.kill would end the process, where elsewhere it only asks

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def is_running(pid: int) -> bool:
        """Whether another console may still be using the entry that it signed with this id."""
        if pid <= 0 or pid == os.getpid():
            return False
        try:
            os.kill(pid, 0)
        except (OSError, OverflowError):
            return False
        return True
