"""The package's version, which the build reads: 0.2.TIME.COUNT.

TIME is the last commit's, in UTC, and is the same in a shallow clone. COUNT orders the commits of one second.
No tag is needed. A source archive carries its version in PKG-INFO, and any other copy without git gets 0.2.0.
"""

import subprocess
import time
from pathlib import Path

SERIES = "0.2"
ROOT = Path(__file__).parents[1]


def git(*arguments: str) -> str:
    # Named outright, so that git never finds the repository of a project that holds a copy of this one.
    return subprocess.check_output(["git", f"--git-dir={ROOT / '.git'}", *arguments], text=True).strip()


def version() -> str:
    try:
        committed_at = time.gmtime(int(git("rev-list", "-1", "--timestamp", "HEAD").split()[0]))
        count = git("rev-list", "--count", "HEAD")
    except (OSError, subprocess.CalledProcessError):
        return f"{SERIES}.0"
    return f"{SERIES}.{time.strftime('%Y%m%d%H%M%S', committed_at)}.{count}"
