from contextlib import ExitStack

import platformdirs
import pytest

from tests.support.consoles import PipedConsole, TerminalConsole


@pytest.fixture
def start(tmp_path, dead_address, request):
    """Starts consoles that share one home, aimed at the test's broker, or else at none."""
    has_broker = "turtleship_broker" in request.fixturenames
    url = request.getfixturevalue("turtleship_broker").url if has_broker else dead_address
    with ExitStack() as running:

        def start(*arguments, terminal=False, env=None, **options):
            kind = TerminalConsole if terminal else PipedConsole
            env = {"TURTLESHIP_URL": url} | (env or {})
            return running.enter_context(kind(*arguments, home=tmp_path, env=env, **options))

        yield start


@pytest.fixture
def transcript(start):
    """All that a console says when these lines are its whole input."""

    def transcript(*arguments, typing=(), exit_code=0, **options):
        console = start(*arguments, **options)
        console.type(*typing)
        assert console.finish() == exit_code, console.output
        return console.output

    return transcript


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """The folder of the consoles' files."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    folder = platformdirs.user_state_path("turtleship", appauthor=False)
    folder.mkdir(parents=True)
    return folder
