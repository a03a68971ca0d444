"""A disk that can lose power or stall, for the processes that are started with its `env`. See disk.c."""

import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.needs import program


class Disk:
    """The store's files go in `folder`. A file's name counts as synced, and only its contents can be lost."""

    def __init__(self, scratch):
        if sys.platform != "linux":
            pytest.skip("the preloaded library is for Linux")
        self.folder, self._synced, library = scratch / "disk", scratch / "synced", scratch / "disk.so"
        self.folder.mkdir()
        self._synced.mkdir()
        source = Path(__file__).with_suffix(".c")
        subprocess.run([program("cc"), "-shared", "-fPIC", "-o", library, source], check=True)
        self.env = {"LD_PRELOAD": str(library), "SYNCED": str(self._synced)}

    def lose_what_is_not_synced(self):
        """Call this once every process that uses the disk is dead."""
        inodes = set()
        for file in filter(Path.is_file, self.folder.rglob("*")):
            with suppress(FileNotFoundError):  # an engine's child can outlive it for a moment
                inodes.add(inode := str(file.stat().st_ino))
                kept = self._synced / inode
                file.write_bytes(kept.read_bytes() if kept.exists() else b"")
        for kept in self._synced.iterdir():
            if kept.stem not in inodes:
                kept.unlink()

    @contextmanager
    def stalled(self):
        """No sync ends meanwhile. Gives a function that says whether one has begun."""
        (self._synced / "stalled").touch()
        try:
            yield (self._synced / "waiting").exists
        finally:
            (self._synced / "stalled").unlink()
            (self._synced / "waiting").unlink(missing_ok=True)
