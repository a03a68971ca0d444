"""Running Node against the packages installed beside this file."""

import json
import subprocess
from pathlib import Path

from tests.support.needs import missing, program

HERE = Path(__file__).parent


def node_command(*arguments):
    node = program("node")
    packages = json.loads((HERE / "package.json").read_text())["devDependencies"]
    if not all((HERE / "node_modules" / package).is_dir() for package in packages):
        missing("run `npm install --prefix tests/interop`")
    return [node, *map(str, arguments)]


def output_of(command, stdin=""):
    """What a program printed, once it has ended by itself and well."""
    done = subprocess.run(command, input=stdin, cwd=HERE, capture_output=True, encoding="utf-8", timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout
