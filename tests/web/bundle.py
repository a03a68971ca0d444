"""The page's modules and imported styles as a bundle, since a tab would fetch over a hundred files.

Only brokers in this process serve it. The tests that start a broker process load the files as they ship.
"""

import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from broker.http import static

ESBUILD = Path(__file__).with_name("node_modules") / ".bin/esbuild"


def bundled_files():
    if not ESBUILD.exists():
        return {}  # without Node the tests still run, more slowly
    with TemporaryDirectory() as folder:
        flags = "--bundle", "--format=esm", "--loader:.svg=file", "--log-level=warning", f"--outdir={folder}"
        subprocess.run([ESBUILD, "main.js", "games/games.css", *flags], cwd=static.WEB, check=True)
        files = Path(folder).rglob("*.*")
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@contextmanager
def serving_a_bundle():
    with patch.dict(static._files(), bundled_files()):
        forget_digest()
        yield
    forget_digest()


def forget_digest():
    """Browsers cache files under it, and must not take the bundle for the shipped files."""
    static._digest.cache_clear()
    static._index.cache_clear()
