"""A backup file: a ZIP of numbered pages for each part of a store, and a manifest that counts them."""

import os
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

import msgspec
from msgspec import Struct

from game.store.errors import StoreError

FORMAT = 1
MANIFEST = "turtleship-backup.json"


class Manifest(Struct):
    """What a backup holds. Every format keeps the field `format`."""

    format: int
    contents: dict[str, int] = {}  # how many of each thing, for people
    pages: dict[str, int] = {}  # by part


class ArchiveWriter:
    """Takes each part's pages in order."""

    def __init__(self, file: ZipFile) -> None:
        self._file = file
        self._pages = Counter[str]()

    def add(self, part: str, page: bytes) -> None:
        self._file.writestr(f"{part}/{self._pages[part]}", page)
        self._pages[part] += 1

    def finish(self, contents: dict[str, int]) -> None:
        self._file.writestr(MANIFEST, msgspec.json.encode(Manifest(FORMAT, contents, dict(self._pages))))


class ArchiveReader:
    """A backup that has been read through once, and found whole."""

    def __init__(self, file: ZipFile) -> None:
        self._file = file
        self.manifest = msgspec.json.decode(file.read(MANIFEST), type=Manifest)
        if self.manifest.format > FORMAT:
            raise StoreError(
                f"{file.filename} has format {self.manifest.format}, newer than this release's {FORMAT}: "
                "upgrade Turtleship"
            )
        for part in self.manifest.pages:
            for _ in self.pages(part):  # reading a page checks its CRC
                pass

    def pages(self, part: str) -> Iterator[bytes]:
        for number in range(self.manifest.pages.get(part, 0)):
            yield self._file.read(f"{part}/{number}")


@contextmanager
def writing(path: Path) -> Iterator[ArchiveWriter]:
    if not path.parent.is_dir():
        raise StoreError(f"there is no folder {path.parent}")
    if path.exists() and not _may_overwrite(path):
        raise StoreError(f"{path} exists and is not a backup: choose another name")
    with whole_file(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as file:
        yield ArchiveWriter(file)


@contextmanager
def reading(path: Path) -> Iterator[ArchiveReader]:
    with path.open("rb") as opened:
        try:
            archive = ArchiveReader(ZipFile(opened))
        except (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError) as error:
            raise StoreError(f"{path} is damaged, or is not a Turtleship backup: {error}") from error
        yield archive


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Gives a private draft, which is synced and takes the place of `path` if all goes well."""
    path = path.resolve()
    with TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
        (draft := Path(folder, path.name)).touch(mode=0o600)
        yield draft
        _sync(draft, os.O_RDWR)
        draft.replace(path)
    if os.name == "posix":  # elsewhere, a folder cannot be opened
        _sync(path.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _may_overwrite(path: Path) -> bool:
    """An earlier backup or an empty file, and never the store itself."""
    return path.is_file() and (not path.stat().st_size or is_zipfile(path))
