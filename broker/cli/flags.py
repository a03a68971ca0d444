"""A flag and a variable for each setting, and a help text that starts with the few that most people need."""

import dataclasses
import os
import re
from collections.abc import Mapping
from typing import Any, get_args

import click

from broker.settings import Settings

COMMON_FLAGS = {
    "Network": ("host", "port", "public_url", "tls_cert"),
    "Who may connect": ("login", "jwt_secret", "admin_token", "allow_send", "allow_subscribe"),
    "Games": ("store", "game", "reload", "test_controls"),
}
_SHOWS_ALL = "turtleship.help-all"
PREFIX = "TURTLESHIP_"
CONSOLE_VARIABLES = ("URL", "NAME", "LANG", "TOKEN", "CA_FILE", "ASCII", "STAY")

# Kubernetes describes each Service in variables named after it, and ours may well be called turtleship.
_KUBERNETES_NAME = re.compile(r"_SERVICE_(HOST$|PORT)|_PORT_\d+_(TCP|UDP|SCTP)")
_KUBERNETES_PORT = re.compile(r"(tcp|udp|sctp)://")


class BrokerCommand(click.Group):
    """Shows its flags in groups, and the uncommon ones only under --help-all."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["backup", "restore"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from broker.cli.backup import backup, restore

        return {"backup": backup, "restore": restore}.get(cmd_name)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = {each.name: each for each in self.get_params(ctx)}
        sections = {title: [flags.pop(name) for name in names] for title, names in COMMON_FLAGS.items()}
        if ctx.meta.get(_SHOWS_ALL):
            sections["Limits and other settings"] = [each for each in flags.values() if not each.is_eager]
        sections["Help"] = [each for each in flags.values() if each.is_eager]
        for title, section in sections.items():
            with formatter.section(title):
                formatter.write_dl([row for each in section if (row := each.get_help_record(ctx))])
        self.format_commands(ctx, formatter)


def all_flags() -> list[click.Parameter]:
    help_all = click.Option(
        ["--help-all"],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_show_all,
        help="Show every flag, the limits too.",
    )
    return [*map(_flag, dataclasses.fields(Settings)), help_all]


def check_variables(environment: Mapping[str, str], flags: Mapping[str, object]) -> None:
    """Raise ValueError for one that nothing reads: a misspelling could leave a broker open to all."""
    known = {PREFIX + name.upper() for name in (*flags, *CONSOLE_VARIABLES)}
    for name, value in environment.items():
        if name.upper().startswith(PREFIX) and name not in known and not is_from_kubernetes(name, value):
            raise ValueError(f"{name} is not a setting: correct it or unset it. --help-all lists them")
    for name, flag in flags.items():
        # click takes an empty variable for an unset one, which for a secret would let everyone in.
        if flag is None and environment.get(PREFIX + name.upper()) == "":
            raise ValueError(f"{PREFIX}{name.upper()} is empty: give it a value, or unset it")


def is_from_kubernetes(name: str, value: str) -> bool:
    return bool(_KUBERNETES_NAME.search(name) or (name.endswith("_PORT") and _KUBERNETES_PORT.match(value)))


def _flag(field: "dataclasses.Field[Any]") -> click.Option:
    kind = next(iter(get_args(field.type)), field.type)  # `int | None` and `Sequence[str]` name it first
    name, variable = field.name.replace("_", "-"), PREFIX + field.name.upper()
    choices = field.metadata.get("choices")
    return click.Option(
        [f"--{name}/--no-{name}" if field.default is True else f"--{name}"],
        type=click.Choice(choices, case_sensitive=False) if choices else kind,
        metavar="N" if kind in (int, float) else None,
        default=field.default,
        is_flag=kind is bool or None,
        multiple=field.default == (),
        envvar=None if is_from_kubernetes(variable, os.environ.get(variable, "")) else variable,
        help=field.metadata["help"],
    )


def _show_all(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        context.meta[_SHOWS_ALL] = True
        click.echo(context.get_help())
        context.exit()
