"""A small JSON file with a format number, shared by every console of one user."""

import codecs
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Generic, TypeVar

import msgspec
import platformdirs
from filelock import FileLock

from client.console.messages import common

LOCK_TIMEOUT_SECONDS = 2  # its holder may be suspended
DAMAGE = (msgspec.DecodeError, UnicodeError, RecursionError)


class Versioned(msgspec.Struct, rename="camel", kw_only=True):
    """Every field of a subclass has a default. Raise `format` when an older console would misread it."""

    format: int = 1


Content = TypeVar("Content", bound=Versioned)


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
        except DAMAGE:
            with self.editing() as fresh:
                return fresh
        except OSError:
            return self._content_type()

    @contextmanager
    def editing(self) -> Iterator[Content]:
        """Edit what the file holds now, under a lock, so that other consoles' entries stay."""
        with ExitStack() as locked:
            content = None
            with self._reporting_failure():
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                locked.enter_context(FileLock(self._path.with_suffix(".lock"), LOCK_TIMEOUT_SECONDS))
                content = self._load_or_set_aside()
            yield content or self._content_type()
            if content:
                with self._reporting_failure():
                    self._replace_with(msgspec.json.encode(content) + b"\n")

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self._warned:
                self._warn(common.NOT_SAVED(path=self._path, cause=error.strerror or error))
            self._warned = True

    def _load_or_set_aside(self) -> Content:
        try:
            return self._load()
        except DAMAGE:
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

    def _replace_with(self, data: bytes) -> None:
        temporary = self._path.with_suffix(".new")
        temporary.touch(mode=0o600)  # resume tokens are for their owner alone
        temporary.write_bytes(data)
        temporary.replace(self._path)


def is_running(pid: int) -> bool:
    """Whether another console may still be using the entry that it signed with this id."""
    if pid <= 0 or pid == os.getpid() or sys.platform == "win32":  # there, os.kill would end the process
        return False
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True
