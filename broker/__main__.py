"""`python -m broker`: read the flags, then serve until Ctrl-C or SIGTERM."""

import asyncio
import dataclasses
import os
import sys
import warnings
from contextlib import closing, suppress
from typing import Any, get_args

import click

from broker.cli.banner import banner
from broker.cli.environment import is_from_kubernetes, unknown_variables, variable_of
from broker.cli.signals import handle_signals
from broker.connection.limits import raise_open_file_limit
from broker.runtime.background_writer import BackgroundWriter
from broker.runtime.gc_tuning import collect_garbage
from broker.server import Server, run_loop
from broker.settings import Settings, StartupError


def main() -> None:
    command = click.Command(
        None,
        callback=_run,
        params=[_option(field) for field in dataclasses.fields(Settings)],
        help="Serve STOMP and the games. Each flag is also a variable: --port is TURTLESHIP_PORT.",
        context_settings={
            "help_option_names": ["-h", "--help"],
            "show_default": True,
            "max_content_width": 120,
        },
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
    variable = variable_of(field.name)
    return click.Option(
        [f"--{field.name.replace('_', '-')}"],
        type=click.Choice(choices, case_sensitive=False) if choices else kind,
        metavar="N" if kind in (int, float) else None,
        default=field.default,
        is_flag=kind is bool or None,
        multiple=field.default == (),
        envvar=None if is_from_kubernetes(variable, os.environ.get(variable, "")) else variable,
        help=field.metadata["help"],
    )


def _run(**flags: Any) -> None:
    warnings.filterwarnings("ignore", "The HMAC key")  # the banner says it, where it spoils no log
    try:
        for name, value in flags.items():
            # click takes an empty variable for an unset one, which for a secret would let everyone in.
            if value is None and os.environ.get(variable_of(name)) == "":
                raise ValueError(f"{variable_of(name)} is empty: give it a value, or unset it")
        unknown = unknown_variables(os.environ, flags)
        settings = Settings(**flags)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    raise_open_file_limit()
    try:
        run_loop(_serve(settings, unknown))
    except StartupError as error:
        raise click.ClickException(str(error)) from error


async def _serve(settings: Settings, unknown: list[str]) -> None:
    async with Server(settings) as broker:
        serving = asyncio.create_task(broker.serve_forever())
        handle_signals(serving.cancel, broker.reload)
        # By default asyncio writes these to standard error itself, which blocks if nobody is reading.
        asyncio.get_running_loop().set_exception_handler(
            lambda _, context: broker.log.error(
                "internal-error", cause=context["message"], exc_info=context.get("exception")
            )
        )
        collecting = asyncio.create_task(collect_garbage(broker.metrics.connections.total))
        with closing(BackgroundWriter(sys.stdout)) as output, suppress(asyncio.CancelledError):
            output.write(banner(broker, settings, unknown) + "\n")
            await serving
        collecting.cancel()


if __name__ == "__main__":
    main()
