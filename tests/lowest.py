"""`python -m tests.lowest [PYTEST ARGUMENTS]`: run tests with each dependency at its lower bound."""

import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
TESTS = ["-n", "3", "tests/broker", "tests/client", "tests/game/store", "tests/game/served"]


def lowest_requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (
        each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra
    )
    requirements = [*project["dependencies"], *extras]
    assert all(">=" in each for each in requirements), "every dependency needs a lower bound"
    return [each.replace(">=", "==", 1) for each in requirements]


def main():
    with tempfile.TemporaryDirectory() as home:
        venv.create(home, with_pip=True, symlinks=True)
        python = Path(home) / "bin" / "python"
        install = [python, "-m", "pip", "install", "--quiet", "--editable", ".[dev]", *lowest_requirements()]
        subprocess.run(install, cwd=ROOT, check=True)
        return subprocess.run([python, "-m", "pytest", *(sys.argv[1:] or TESTS)], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
