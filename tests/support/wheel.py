"""The project's wheel, built and installed."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def install_wheel(home):
    """Into a new environment, which borrows only the dependencies from this one."""
    output(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", home, ROOT)
    venv.create(home, symlinks=True)
    (wheel,) = home.glob("*.whl")
    pip = sys.executable, "-m", "pip", "--python", home
    output(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return packages
