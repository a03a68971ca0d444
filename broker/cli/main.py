"""Read the flags, then serve until Ctrl-C or SIGTERM."""

import asyncio
import os
import sys
import warnings
from contextlib import closing, suppress
from typing import Any

import click

from broker.cli.banner import banner
from broker.cli.flags import BrokerCommand, all_flags, check_variables
from broker.cli.signals import handle_signals
from broker.connection.limits import open_file_limit
from broker.runtime.background_writer import BackgroundWriter
from broker.runtime.gc_tuning import collect_garbage
from broker.server import Server, run_loop
from broker.settings import Settings, StartupError


def main() -> None:
    command = BrokerCommand(
        callback=_run,
        params=all_flags(),
        invoke_without_command=True,
        subcommand_metavar="[COMMAND]",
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


def _run(**flags: Any) -> None:
    warnings.filterwarnings("ignore", "The HMAC key")  # the banner says it, where it spoils no log
    try:
        check_variables(os.environ, flags)
        settings = Settings(**flags)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    context = click.get_current_context()
    if command := context.invoked_subcommand:
        context.default_map = {command: flags}  # so a flag may stand before the command or after it
        return
    open_file_limit(raise_first=True)
    if settings.reload:
        from broker.cli.reload import keep_reloading

        keep_reloading(_serve_until_stopped, settings)
    else:
        _serve_until_stopped(settings)


def _serve_until_stopped(settings: Settings) -> None:
    try:
        run_loop(_serve(settings))
    except StartupError as error:
        raise click.ClickException(str(error)) from error


async def _serve(settings: Settings) -> None:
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
        with closing(BackgroundWriter(sys.__stdout__)) as output, suppress(asyncio.CancelledError):
            output.write(banner(broker, settings) + "\n")
            await serving
        collecting.cancel()
