"""`python -m tests.lowest [PYTEST ARGUMENTS]`: run tests with each dependency at its lower bound."""

import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Between them, these use every dependency.
TESTS = [
    "tests/broker/access/test_access.py",  # PyJWT, cryptography
    "tests/broker/cli/test_command_line.py",  # click, platformdirs, segno, structlog
    "tests/broker/cli/test_reload.py",  # watchfiles
    "tests/broker/http/test_http.py",  # h11, prometheus-client
    "tests/broker/transport/test_websocket_framing.py",  # uvloop, websockets
    "tests/client/session/test_playing.py",  # stomper
    "tests/client/console/messages/test_messages.py",  # rich
    "tests/client/console/ui/test_terminal_shortcuts.py",  # prompt-toolkit
    "tests/client/console/saved/test_saved_files.py",  # filelock
    "tests/game/store/valkey/test_faults.py",  # redis
    "tests/game/store/test_kept_stores.py",  # msgspec
]


def lowest_requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (
        each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra
    )
    requirements = [*project["dependencies"], *extras]
    assert all(">=" in each for each in requirements), "every dependency needs a lower bound"
    return [each.replace(">=", "==", 1) for each in requirements]


def make_environment(home):
    """It has the lowest versions, and borrows the project and the test tools from this environment."""
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", *lowest_requirements()], check=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "tools.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")


def main():
    with tempfile.TemporaryDirectory() as folder:
        make_environment(home := Path(folder))
        pytest = [home / "bin" / "python", "-m", "pytest", "-q", "-o", f"cache_dir={home / 'cache'}"]
        pytest += ["--disable-plugin-autoload", "-p", "pytest_asyncio.plugin", "-p", "timeout", "-p", "xdist"]
        tests = sys.argv[1:] or TESTS
        return subprocess.run([*pytest, "-n", "3", *tests], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
