"""Commands and links for people to paste."""

import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from rich.text import Text

from client.connection.address import is_loopback, websocket_url
from client.console.app import App
from client.console.messages import Phrase, common, printable
from game import GameStateDto


async def invite(app: App, state: GameStateDto) -> None:
    if link := await public_link(app, state.entry_code):
        app = replace(app, url=websocket_url(urljoin(link, "ws")))
    app.screen.say(common.ENTRY_CODE(code=state.entry_code), "bold yellow")
    suggest(app, common.TO_JOIN, console_command(app, "join", state.entry_code), "bold")
    if link:
        suggest(app, common.IN_A_BROWSER, link)
    to_watch = state.entry_code if app.screen.live else state.session_id  # an id still works after the end
    suggest(app, common.TO_WATCH, console_command(app, "watch", to_watch), "dim")
    if is_loopback(app.broker_url):
        app.screen.say(common.ONLY_HERE(), "dim")
    if app.token:
        app.screen.say(common.OWN_TOKEN(), "dim")


async def public_link(app: App, code: str) -> str | None:
    """The page's address for others: the broker's --public-url, or its address on the network."""
    link = (await app.download("invite.json", dict[str, str], code=code) or {}).get("url", "")
    # Behind a TLS proxy that it does not trust, the broker takes itself for plain HTTP.
    schemes = ("https://",) if app.broker_url.startswith("wss:") else ("https://", "http://")
    return link if link.startswith(schemes) and not is_loopback(link) else None


def suggest(app: App, purpose: Phrase, command: str, style: str = "") -> None:
    app.screen.say(Text(f"{purpose()}\n  {printable(command)}", style))


def console_command(app: App, *words: str) -> str:
    """Only a login's name is printed, so that the passcode is asked for and never shown."""
    flags = {"--url": app.broker_url, "--login": app.login, "--ca-file": app.ca_file}
    given = [part for flag, value in flags.items() if value for part in (flag, value)]
    return f"{program('client', 'turtleship')} {shlex.join([*given, *words])}"


def program(module: str, script: str) -> str:
    """How to run one of our programs from this user's shell, whether or not its environment is active."""
    if Path(sys.argv[0]).stem == "turtleship" and shutil.which(script):
        return script
    python = Path(sys.executable)
    if shutil.which(python.name) == sys.executable:
        python = Path(python.name)
    elif python.parent.parent.is_relative_to(Path.cwd()):  # as in a checkout, which a friend has too
        python = python.relative_to(Path.cwd())
    return shlex.join([str(python), "-m", module])
