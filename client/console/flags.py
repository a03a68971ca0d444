"""The flags that go before or after any command, checked before anything is drawn."""

import math
from collections.abc import Callable
from ssl import create_default_context
from typing import Any

import click

from client.connection.address import websocket_url
from client.console.app import DEFAULT_URL, App
from client.console.messages import LANGUAGES
from game import Refusal
from game.wire.text import clean_text, visible_text


class CheckedText(click.ParamType[Any]):
    """A value that is good if `check` returns, and bad with the reason that it raises."""

    name = "text"

    def __init__(self, check: Callable[[str], object]) -> None:
        self._check = check

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self._check(value)
        except (ValueError, OSError, Refusal) as error:
            self.fail(str(error), param, ctx)


class Seconds(click.FloatRange):
    """A duration flag within a range."""

    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):  # it slips through every range
            self.fail(f"{value} is not a number.", param, ctx)
        return float(seconds)


def text(field: str, longest: int, rule: Callable[[str, str, int], str] = clean_text) -> CheckedText:
    return CheckedText(lambda value: rule(value.encode().decode(), field, longest))


def name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = clean_text(text.encode().decode(), "option", 1_000).partition("=")
    if not equals:
        raise ValueError(f"{text!r} is not NAME=VALUE")
    return name.strip(), value


def certificates(path: str) -> str:
    create_default_context(cafile=path)
    return path


class AppFlag(click.Option):
    """Its value goes to the App, from either side of a command's name, or else from its variable."""

    def __init__(self, name: str, setting: str, purpose: str, **details: Any) -> None:
        details.setdefault("envvar", f"TURTLESHIP_{name[2:].replace('-', '_').upper()}")
        super().__init__([name, setting], help=purpose, callback=self._store, expose_value=False, **details)

    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        """Only the outermost command reads it, or it would beat a flag that came before the inner one."""
        return None if ctx.parent and self in ctx.parent.command.params else super().resolve_envvar_value(ctx)

    def _store(self, context: click.Context, _: click.Parameter, value: object) -> None:
        if value:
            setattr(context.ensure_object(App), self.name, value)


URL_HELP = f"The broker: host, host:port, http://… or ws://…  [default: {DEFAULT_URL}]"
NAME_HELP = "What others call you.  [default: the name given at the menu, or your user name]"
COMMON = (
    AppFlag("--url", "url", URL_HELP, type=CheckedText(websocket_url), metavar="URL"),
    AppFlag("--name", "name", NAME_HELP, type=text("name", 64, visible_text)),
    AppFlag("--lang", "lang", "The language.  [default: the locale's]", type=click.Choice(LANGUAGES, False)),
    AppFlag("--login", "login", "Log in. A missing passcode is asked for.", metavar="NAME[:PASSCODE]"),
    AppFlag("--token", "token", "Log in with a token.", metavar="JWT"),
    AppFlag("--ca-file", "ca_file", "Certificates to trust.", type=CheckedText(certificates), metavar="PEM"),
    AppFlag("--ascii", "ascii_only", "Draw minefields with # . F *", is_flag=True),
    AppFlag("--stay", "stay", "In a script, stay after a game, for chat and a rematch.", is_flag=True),
)
