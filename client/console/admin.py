"""`python -m client admin`: the operator's commands."""

import asyncio
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click
from rich.cells import cell_len

from client.console import flags
from client.console.messages.phrase import printable
from client.console.settings import ConsoleSettings
from client.errors import ConnectionFailed, LoginRefused, Refused

TOKEN_VARIABLE = "TURTLESHIP_ADMIN_TOKEN"
RETRY_SECONDS = 5
READ_ONLY = {"sessions", "show", "queues"}

Row = Mapping[str, Any]


def admin_flags() -> list[click.Parameter]:
    """They work on either side of a command's name."""

    def store(context: click.Context, flag: click.Parameter, value: object) -> None:
        if value:
            context.meta[str(flag.name)] = value

    shared: dict[str, Any] = {"callback": store, "expose_value": False}
    return [
        click.Option(["--admin-token"], help=f"The broker's token.  [default: ${TOKEN_VARIABLE}]", **shared),
        click.Option(["--json"], is_flag=True, help="Print the broker's answer as JSON.", **shared),
        *(flag for flag in flags.common_flags() if flag.name in ("url", "ca_file")),
    ]


class AdminCommand(click.Command):
    """A command that takes the admin's flags too."""

    def __init__(self, name: str, params: list[click.Parameter], **details: Any) -> None:
        super().__init__(name, params=[*params, *admin_flags()], **details)


@click.group(params=admin_flags())
def admin() -> None:
    """Inspect and manage a broker that has --admin-token."""


admin.command_class = AdminCommand
session_argument = click.argument("session", type=flags.text("SESSION", 64))


@admin.command()
@click.option("--game", type=flags.text("game", 64), help="List only this game's sessions.")
@click.option(
    "--limit",
    type=click.IntRange(1, 1_000),
    default=100,
    show_default=True,
    help="Maximum number of sessions.",
)
def sessions(game: str | None, limit: int) -> None:
    """List the sessions."""

    def describe(answer: Row) -> Iterable[str]:
        columns = (
            "sessionId",
            "entryCode",
            "game",
            "gameState",
            "presidentId",
            "seats",
            "connected",
            "createdAt",
        )
        yield from table(answer["sessions"], columns, "No sessions.")
        if len(answer["sessions"]) == limit:
            yield f"These are the first {limit}. Use --limit or --game to see others."

    run("sessions", {"game": game, "limit": limit}, describe)


@admin.command()
@session_argument
def show(session: str) -> None:
    """Show a session, by its id or entry code."""

    def describe(state: Row) -> Iterable[str]:
        names = "sessionId", "entryCode", "game", "gameState", "presidentId", "createdAt", "version"
        for name in (*names, "roomOptions", "result", "board"):
            yield f"{name:<13}{cell(state[name])}"
        yield ""
        yield from table(state["members"], ("userId", "name", "connected", "bot"), "No seats.")

    run("show", {"sessionId": session}, describe)


@admin.command()
@session_argument
def end(session: str) -> None:
    """End a session, with no winners or losers."""
    run("end", {"sessionId": session}, lambda answer: [f"Ended {answer['sessionId']}."])


@admin.command()
@session_argument
@click.argument("user_id", type=flags.text("USER_ID", 128))
def kick(session: str, user_id: str) -> None:
    """Remove a player or a bot from a session."""
    body = {"sessionId": session, "userId": user_id}
    run("kick", body, lambda answer: [f"Kicked {answer['userId']} from {answer['sessionId']}."])


@admin.command()
def queues() -> None:
    """List the queues that hold messages."""
    columns = "name", "messages", "unacknowledged", "bytes"
    run("queues", {}, lambda answer: table(answer["queues"], columns, "No queue holds a message."))


@admin.command()
@click.argument("queue", type=flags.text("QUEUE", 8_192))
def purge(queue: str) -> None:
    """Delete the messages that are waiting in a queue."""
    run(
        "purge",
        {"queue": queue},
        lambda answer: [f"Messages deleted from {answer['name']}: {answer['purged']}."],
    )


def run(verb: str, body: Row, describe: Callable[[Row], Iterable[str]]) -> None:
    context = click.get_current_context()
    settings = context.ensure_object(ConsoleSettings)
    token = context.meta.get("admin_token", os.environ.get(TOKEN_VARIABLE, "")).strip()
    if not token:
        raise click.UsageError(f"set {TOKEN_VARIABLE} to the broker's admin token, or give --admin-token")
    try:
        answer = asyncio.run(ask(settings, token, verb, body))
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    except (Refused, ConnectionFailed) as failure:
        raise click.ClickException(printable(explain(failure, settings.broker_url))) from None
    for line in [json.dumps(answer)] if context.meta.get("json") else describe(answer):
        click.echo(printable(line).encode(sys.stdout.encoding, errors="replace"))


async def ask(settings: ConsoleSettings, token: str, verb: str, body: Row) -> Row:
    async with settings.connect(RETRY_SECONDS, admin_token=token) as client:
        return await client._ask_as_admin(verb, body, resend=verb in READ_ONLY)


def explain(failure: Refused | ConnectionFailed, url: str) -> str:
    if isinstance(failure, LoginRefused):
        return f"{url} refused the admin token, or was started without --admin-token. {failure}"
    if isinstance(failure, ConnectionFailed):
        return f"no answer from {url}: {failure}"
    return (
        f"{url} was started without --admin-token." if failure.reason == "bad-destination" else str(failure)
    )


def table(rows: list[Row], columns: tuple[str, ...], if_empty: str) -> list[str]:
    """Nothing is wrapped or shortened, so that an id can be copied and a line can be searched for."""
    if not rows:
        return [if_empty]
    lines = [list(columns), *([cell(row[name]) for name in columns] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join(
            text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    ]


def cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
