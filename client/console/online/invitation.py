"""Commands and links for people to paste."""

import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from rich.text import Text

from client.connection.address import is_loopback, websocket_url
from client.console.messages import Phrase, common, printable
from client.console.online.downloads import download
from client.console.settings import ConsoleSettings
from client.console.ui.screen import Screen
from game import GameStateDto


async def invite(screen: Screen, settings: ConsoleSettings, state: GameStateDto) -> None:
    if link := await public_link(settings, state.entry_code):
        settings = replace(settings, url=websocket_url(urljoin(link, "ws")))
    screen.say(common.ENTRY_CODE(code=state.entry_code), "bold yellow")
    suggest(screen, common.TO_JOIN, console_command(settings, "join", state.entry_code), "bold")
    if link:
        suggest(screen, common.IN_A_BROWSER, printable(link))
    to_watch = state.entry_code if screen.live else state.session_id  # an id still works after the end
    suggest(screen, common.TO_WATCH, console_command(settings, "watch", to_watch), "dim")
    if is_loopback(settings.broker_url):
        screen.say(common.ONLY_HERE(), "dim")
    if settings.token:
        screen.say(common.OWN_TOKEN(), "dim")


async def public_link(settings: ConsoleSettings, code: str) -> str | None:
    """The page's address for others: the broker's --public-url, or its address on the network."""
    link = (await download(settings, "invite.json", dict[str, str], code=code) or {}).get("url", "")
    # Behind a TLS proxy that it does not trust, the broker takes itself for plain HTTP.
    schemes = ("https://",) if settings.broker_url.startswith("wss:") else ("https://", "http://")
    return link if link.startswith(schemes) and not is_loopback(link) else None


def suggest(screen: Screen, purpose: Phrase, command: str, style: str = "") -> None:
    screen.say(Text(f"{purpose()}\n  {command}", style))


def console_command(settings: ConsoleSettings, *words: str) -> str:
    """Only a login's name is printed, so that the passcode is asked for and never shown."""
    flags = {"--url": settings.broker_url, "--login": settings.login, "--ca-file": settings.ca_file}
    given = [part for flag, value in flags.items() if value for part in (flag, str(value))]
    return printable(shlex.join([*program("client", "turtleship"), *given, *words]))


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
