"""`python -m broker`: read the flags, then serve until Ctrl-C or SIGTERM."""

import asyncio
import dataclasses
import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any, get_args

import click

from broker.banner import banner
from broker.connection_limits import raise_open_file_limit
from broker.gc_tuning import collect_garbage
from broker.server import Server, run_loop
from broker.settings import Settings, StartupError


def main() -> None:
    command = click.Command(
        None,
        callback=_run,
        params=[_option(field) for field in dataclasses.fields(Settings)],
        help="Serve STOMP and the games. Each flag is also a variable: --port is TURTLESHIP_PORT.",
        context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    )
    try:
        click.version_option(package_name="turtleship")(command).main(standalone_mode=False)
    except click.ClickException as error:
        click.echo(f"turtleship-broker: {error.format_message()}", err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        pass


def _option(field: "dataclasses.Field[Any]") -> click.Option:
    kind = next(iter(get_args(field.type)), field.type)  # `int | None` and `Sequence[str]` name it first
    choices = field.metadata.get("choices")
    return click.Option(
        [f"--{field.name.replace('_', '-')}"],
        type=click.Choice(choices, case_sensitive=False) if choices else kind,
        default=field.default,
        is_flag=kind is bool or None,
        multiple=field.default == (),
        envvar=_variable(field.name),
        help=field.metadata["help"],
    )


def _variable(setting: str) -> str:
    return f"TURTLESHIP_{setting.upper()}"


def _run(**flags: Any) -> None:
    for name, value in flags.items():
        # click takes an empty variable for an unset one, which for a secret would let everyone in.
        if value is None and os.environ.get(_variable(name)) == "":
            raise click.UsageError(f"{_variable(name)} is empty: give it a value, or unset it")
    warnings.filterwarnings("ignore", "The HMAC key")  # the banner says it, where it spoils no log
    try:
        settings = Settings(**flags)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    raise_open_file_limit()
    try:
        run_loop(_serve(settings))
    except StartupError as error:
        raise click.ClickException(str(error)) from error


async def _serve(settings: Settings) -> None:
    async with Server(settings) as broker:
        serving = asyncio.create_task(broker.serve_forever())
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task by itself
                asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
        collecting = asyncio.create_task(collect_garbage())
        with suppress(OSError):
            click.echo(banner(broker, settings).encode(sys.stdout.encoding or "utf-8", errors="replace"))
        with suppress(asyncio.CancelledError):
            await serving
        collecting.cancel()


if __name__ == "__main__":
    main()
