"""Read the flags, then load the broker and serve."""

import gc
import os
import sys
import warnings
from typing import Any

import click

from broker.cli.flags import BrokerCommand, all_flags, check_variables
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
    if settings.reload:
        from broker.cli.reload import keep_reloading

        keep_reloading(_serve, settings)
    else:
        _serve(settings)


def _serve(settings: Settings) -> None:
    gc.disable()  # what is loaded now stays, and searching it for garbage would slow the launch
    try:
        from broker.cli.serving import serve

        serve(settings)
    except StartupError as error:
        raise click.ClickException(str(error)) from error
    finally:
        gc.enable()
