"""Commands for people to paste."""

import shlex
import shutil
import sys
from pathlib import Path

from rich.text import Text

from client.address import is_loopback
from client.console.dialogue import lines
from client.console.settings import Settings
from client.console.words import common
from client.console.words.phrase import harmless
from game.dto import GameStateDto


def invitation(settings: Settings, state: GameStateDto) -> Text:
    notes = [common.ONLY_HERE()] * is_loopback(settings.broker_url) + [common.OWN_TOKEN()] * bool(
        settings.token
    )
    return lines(
        Text(common.ENTRY_CODE(code=state.entry_code), "bold yellow"),
        common.TO_JOIN(),
        Text(f"  {console_command(settings, 'join', state.entry_code)}", "bold"),
        Text(common.TO_WATCH(), "dim"),
        Text(f"  {console_command(settings, 'watch', state.session_id)}", "dim"),
        *(Text(note, "dim") for note in notes),
    )


def console_command(settings: Settings, *words: str) -> str:
    """A login goes by its name alone, so that the passcode is asked for and never shown."""
    flags = {"--url": settings.broker_url, "--login": settings.login, "--ca-file": settings.ca_file}
    given = [part for flag, value in flags.items() if value for part in (flag, str(value))]
    return harmless(shlex.join([*program("client", "turtleship"), *given, *words]))


def broker_command() -> str:
    return shlex.join(program("broker", "turtleship-broker"))


def program(module: str, script: str) -> list[str]:
    """How to run one of our programs from this user's shell, whether or not its environment is active."""
    if Path(sys.argv[0]).stem == "turtleship" and shutil.which(script):
        return [script]
    python = Path(sys.executable)
    for name in "python", "python3":
        if (found := shutil.which(name)) and Path(found).parent == python.parent:
            return [name, "-m", module]
    if python.parent.is_relative_to(Path.cwd()) and python.parent != Path.cwd():
        python = python.relative_to(Path.cwd())
    return [str(python), "-m", module]
