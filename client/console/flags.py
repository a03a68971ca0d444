"""The flags that go before or after any command, checked before anything is drawn."""

import math
from collections.abc import Callable
from functools import partial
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


def flag(name: str, setting: str, purpose: str, *, from_environment: bool, **details: Any) -> click.Option:
    """A flag whose value goes to the App."""
    details["envvar"] = f"TURTLESHIP_{name[2:].replace('-', '_').upper()}" if from_environment else None
    return click.Option([name, setting], help=purpose, callback=_store, expose_value=False, **details)


def common_flags(*, from_environment: bool = False) -> list[click.Parameter]:
    """Only the group reads the environment, or a variable would beat a flag that came before the command."""
    common = partial(flag, from_environment=from_environment)
    url_help = f"The broker: host, host:port, http://… or ws://…  [default: {DEFAULT_URL}]"
    name_help = "What others call you.  [default: the name given at the menu, or your user name]"
    languages = click.Choice(LANGUAGES, case_sensitive=False)
    return [
        common("--url", "url", url_help, type=CheckedText(websocket_url), metavar="URL"),
        common("--name", "name", name_help, type=text("name", 64, visible_text)),
        common("--lang", "lang", "The language.  [default: the locale's]", type=languages),
        common("--login", "login", "Log in. A missing passcode is asked for.", metavar="NAME[:PASSCODE]"),
        common("--token", "token", "Log in with a token.", metavar="JWT"),
        common(
            "--ca-file", "ca_file", "Certificates to trust.", type=CheckedText(certificates), metavar="PEM"
        ),
        common("--ascii", "ascii_only", "Draw minefields with # . F *", is_flag=True),
        common("--stay", "stay", "In a script, stay after a game, for chat and a rematch.", is_flag=True),
    ]


def _store(context: click.Context, flag: click.Parameter, value: object) -> None:
    if value:
        setattr(context.ensure_object(App), str(flag.name), value)
