"""`python -m client admin`: the operator's commands."""

import asyncio
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import click
from rich.text import Text

from client import ConnectionFailed, LoginRefused, Message, Refused
from client.console import flags
from client.console.app import App
from client.console.messages import printable
from client.console.ui.layout import aligned

TOKEN_VARIABLE = "TURTLESHIP_ADMIN_TOKEN"
READ_ONLY = {"sessions", "show", "queues", "history"}
SESSION_FIELDS = "sessionId", "entryCode", "game", "gameState", "presidentId"

Row = Mapping[str, Any]


def admin_flags(*, from_environment: bool = False) -> list[click.Parameter]:
    own = partial(flags.flag, from_environment=from_environment)
    return [
        own("--admin-token", "admin_token", f"The broker's token.  [default: ${TOKEN_VARIABLE}]"),
        own("--json", "as_json", "Print the broker's answer as JSON.", is_flag=True, from_environment=False),
        *(flag for flag in flags.common_flags() if flag.name in ("url", "ca_file")),
    ]


@click.group(params=admin_flags(from_environment=True))
def admin() -> None:
    """Inspect and manage a broker that has --admin-token."""


session_argument = click.argument("session", type=flags.text("SESSION", 64))
queue_argument = click.argument("queue", type=flags.text("QUEUE", 8_192))
limit_option = click.option(
    "--limit", type=click.IntRange(1, 1_000), default=100, show_default=True, help="List at most this many."
)


@admin.command()
@click.option("--game", type=flags.text("game", 64), help="List only this game's sessions.")
@limit_option
def sessions(game: str | None, limit: int) -> None:
    """List the sessions."""

    def describe(answer: Row) -> Iterable[str]:
        columns = *SESSION_FIELDS, "seats", "connected", "createdAt"
        yield from table(answer["sessions"], columns, "No sessions.")
        if len(answer["sessions"]) == limit:
            yield f"These are the first {limit}. Use --limit or --game to see others."

    run("sessions", {"game": game, "limit": limit}, describe)


@admin.command()
@session_argument
def show(session: str) -> None:
    """Show a session, by its id or entry code."""

    def describe(state: Row) -> Iterable[str]:
        for name in (*SESSION_FIELDS, "createdAt", "version", "roomOptions", "result", "board"):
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
@session_argument
def history(session: str) -> None:
    """Write a session's whole record as JSON lines, even while it runs."""
    run("history", {"sessionId": session}, lambda answer: map(json.dumps, answer["lines"]))


@admin.command()
def queues() -> None:
    """List the queues that hold messages, and the durable subscriptions."""
    columns = "name", "messages", "unacknowledged", "delayed", "dropped", "bytes"
    run("queues", {}, lambda answer: table(answer["queues"], columns, "No queue holds a message."))


@admin.command()
@queue_argument
@limit_option
def peek(queue: str, limit: int) -> None:
    """Show the messages that are waiting in a queue, and take none."""
    body = {"queue": queue if queue.startswith("/") else f"/queue/{queue}", "limit": limit}
    run("peek", body, lambda answer: table(answer["messages"], ("body", "headers"), "No message is waiting."))


@admin.command()
@click.argument("name", type=flags.text("NAME", 8_192))
def unsubscribe(name: str) -> None:
    """Remove a durable subscription, by the name that `queues` lists."""
    run("unsubscribe", {"queue": name}, lambda answer: [f"Removed {answer['name']}."])


@admin.command()
@queue_argument
def purge(queue: str) -> None:
    """Delete the messages that are waiting in a queue."""
    run("purge", {"queue": queue}, lambda it: [f"Messages deleted from {it['name']}: {it['purged']}."])


for command in admin.commands.values():
    command.params += admin_flags()  # so that they work on either side of its name


def run(verb: str, body: Row, describe: Callable[[Row], Iterable[str]]) -> None:
    app = click.get_current_context().ensure_object(App)
    app.admin_token = (app.admin_token or "").strip()
    if not app.admin_token:
        raise click.UsageError(f"set {TOKEN_VARIABLE} to the broker's admin token, or give --admin-token")
    try:
        answer = asyncio.run(ask(app, verb, body))
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    except (Refused, ConnectionFailed) as failure:
        raise click.ClickException(printable(explain(failure, app.broker_url))) from None
    for line in [json.dumps(answer)] if app.as_json else describe(answer):
        click.echo(printable(line).encode(sys.stdout.encoding, errors="replace"))


async def ask(app: App, verb: str, body: Row) -> Row:
    async with app.connect() as client:
        if verb == "peek":
            found = await client.browse(body["queue"], limit=body["limit"])
            return {"messages": list(map(as_row, found))}
        answer = await client._ask_as_admin(verb, body, resend=verb in READ_ONLY)
        while answer.get("next") is not None:  # a history comes in pages
            following = {"sessionId": answer["sessionId"], "from": answer["next"]}
            page = await client._ask_as_admin(verb, following, resend=True)
            answer = page | {"lines": answer["lines"] + page["lines"]}
        return answer


def as_row(message: Message) -> Row:
    return {"body": message.body.decode(errors="backslashreplace"), "headers": message.headers}


def explain(failure: Refused | ConnectionFailed, url: str) -> str:
    if isinstance(failure, LoginRefused):
        return f"{url} refused the admin token, or was started without --admin-token. {failure}"
    if isinstance(failure, ConnectionFailed):
        return f"no answer from {url}: {failure}"
    has_no_admin = failure.reason == "bad-destination" and "/app/admin" in failure.message
    return f"{url} was started without --admin-token." if has_no_admin else str(failure)


def table(rows: list[Row], columns: tuple[str, ...], if_empty: str) -> list[str]:
    """Nothing is wrapped or shortened, so that an id can be copied and a line can be searched for."""
    if not rows:
        return [if_empty]
    cells = [columns, *([cell(row[name]) for name in columns] for row in rows)]
    return [line.plain for line in aligned([list(map(Text, row)) for row in cells])]


def cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
