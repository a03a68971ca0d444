"""A backup file: a ZIP of pages named PART/NUMBER, in the order to restore them, and a manifest."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from msgspec import Struct

from game.store.errors import StoreError

FORMAT = 1
MANIFEST = "turtleship-backup.json"


class Manifest(Struct):
    """What a backup holds. Every format keeps these fields."""

    format: int
    contents: dict[str, int] = {}  # how many of each thing, for people
    pages: list[str] = []


@contextmanager
def writing(path: Path, contents: dict[str, int]) -> Iterator[Callable[[str, bytes], None]]:
    """Gives a function that adds a page to a part. Count in `contents` meanwhile."""
    if not path.parent.is_dir():
        raise StoreError(f"there is no folder {path.parent}")
    if path.exists() and not (path.is_file() and (_is_backup(path) or not path.stat().st_size)):
        raise StoreError(f"{path} exists and is not a backup: choose another name")
    with whole_file(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as file:
        yield lambda part, page: file.writestr(f"{part}/{len(file.filelist)}", page)
        file.writestr(MANIFEST, msgspec.json.encode(Manifest(FORMAT, contents, file.namelist())))


@contextmanager
def reading(path: Path) -> Iterator[tuple[dict[str, int], Iterator[tuple[str, bytes]]]]:
    """Gives its contents, and each page with its part, once it has been read through and found whole."""
    with path.open("rb") as opened:
        try:
            file = ZipFile(opened)
            manifest = msgspec.json.decode(file.read(MANIFEST), type=Manifest)
            for name in manifest.pages:
                file.read(name)  # which checks its CRC
        except (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError) as error:
            raise StoreError(f"{path} is damaged, or is not a Turtleship backup: {error}") from error
        if manifest.format > FORMAT:
            raise StoreError(f"{path} has format {manifest.format}, newer than {FORMAT}: upgrade Turtleship")
        yield manifest.contents, ((name.partition("/")[0], file.read(name)) for name in manifest.pages)


def _is_backup(path: Path) -> bool:
    with suppress(BadZipFile), ZipFile(path) as file:
        return MANIFEST in file.namelist()
    return False


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Gives a private draft, which is synced and takes the place of `path` if all goes well."""
    path = path.resolve()
    with TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
        (draft := Path(folder, path.name)).touch(mode=0o600)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file)
        draft.replace(path)
    if os.name == "posix":  # elsewhere, a folder cannot be opened
        parent = os.open(path.parent, os.O_RDONLY)
        os.fsync(parent)
        os.close(parent)
