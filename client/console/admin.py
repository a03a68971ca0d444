"""`python -m client admin`: the operator's commands."""

import asyncio
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import click
from click import Argument, Option
from rich.text import Text

from client import ConnectionFailed, LoginRefused, Refused
from client.console import flags
from client.console.app import App
from client.console.messages import printable
from client.console.ui.layout import aligned
from client.session.request import RetriedCommand

TOKEN_VARIABLE = "TURTLESHIP_ADMIN_TOKEN"
READ_ONLY = {"sessions", "show", "queues", "history"}
SESSION_FIELDS = "sessionId", "entryCode", "game", "gameState", "presidentId"
QUEUE_FIELDS = "name", "messages", "unacknowledged", "delayed", "dropped", "bytes"
BODY_FIELDS = {"session": "sessionId", "user_id": "userId", "name": "queue"}  # by argument, where they differ

FLAGS = (
    flags.AppFlag("--admin-token", "admin_token", f"The broker's token.  [default: ${TOKEN_VARIABLE}]"),
    flags.AppFlag("--json", "as_json", "Print the broker's answer as JSON.", is_flag=True, envvar=None),
    *(flag for flag in flags.COMMON if flag.name in ("url", "ca_file")),
)
SESSION = Argument(["session"], type=flags.text("SESSION", 64))
USER_ID = Argument(["user_id"], type=flags.text("USER_ID", 128))
QUEUE = Argument(["queue"], type=flags.text("QUEUE", 8_192))
NAME = Argument(["name"], type=flags.text("NAME", 8_192))
GAME = Option(["--game"], type=flags.text("game", 64), help="List only this game's sessions.")
LIMIT = Option(["--limit"], type=click.IntRange(1, 1_000), default=100, help="List at most this many.")

Row = Mapping[str, Any]
Describe = Callable[[Row], Iterable[str]]  # takes the answer, with the command's own fields


@click.group(params=list(FLAGS))
def admin() -> None:
    """Inspect and manage a broker that has --admin-token."""


def command(verb: str, purpose: str, describe: Describe, *own: click.Parameter) -> None:
    """The admin's flags work on either side of its name."""
    params = [*own, *FLAGS]
    admin.add_command(click.Command(verb, None, partial(run, verb, describe), params, purpose))


def run(verb: str, describe: Describe, **arguments: object) -> None:
    app = click.get_current_context().ensure_object(App)
    app.admin_token = (app.admin_token or "").strip()
    if not app.admin_token:
        raise click.UsageError(f"set {TOKEN_VARIABLE} to the broker's admin token, or give --admin-token")
    body = {BODY_FIELDS.get(name, name): value for name, value in arguments.items()}
    try:
        answer = asyncio.run(peek(app, body) if verb == "peek" else ask(app, verb, body))
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    except (Refused, ConnectionFailed) as failure:
        raise click.ClickException(printable(explain(failure, app.broker_url))) from None
    for line in [json.dumps(answer)] if app.as_json else describe({**body, **answer}):
        click.echo(printable(line).encode(sys.stdout.encoding, errors="replace"))


async def ask(app: App, verb: str, body: Row) -> Row:
    history: list[object] = []  # it comes in pages
    async with app.connect() as client:
        while True:
            question = RetriedCommand(f"admin/{verb}", body, once=verb not in READ_ONLY)
            answer = await question.ask(client._dialer, "/app/admin/replies", dict[str, Any])
            history += answer.get("lines", [])
            if answer.get("next") is None:
                return answer | {"lines": history} if history else answer
            body = {"sessionId": answer["sessionId"], "from": answer["next"]}


async def peek(app: App, body: Row) -> Row:
    queue = body["queue"] if body["queue"].startswith("/") else f"/queue/{body['queue']}"
    async with app.connect() as client:
        found = await client.browse(queue, limit=body["limit"])
    rows = [{"body": each.body.decode(errors="backslashreplace"), "headers": each.headers} for each in found]
    return {"messages": rows}


def explain(failure: Refused | ConnectionFailed, url: str) -> str:
    if isinstance(failure, LoginRefused):
        return f"{url} refused the admin token, or was started without --admin-token. {failure}"
    if isinstance(failure, ConnectionFailed):
        return f"no answer from {url}: {failure}"
    has_no_admin = failure.reason == "bad-destination" and "/app/admin" in failure.message
    return f"{url} was started without --admin-token." if has_no_admin else str(failure)


def table(key: str, columns: tuple[str, ...], if_empty: str, answer: Row) -> list[str]:
    """Nothing is wrapped or shortened, so that an id can be copied and a line can be searched for."""
    if not (rows := answer[key]):
        return [if_empty]
    cells = [columns, *([cell(row[name]) for name in columns] for row in rows)]
    return [line.plain for line in aligned([list(map(Text, row)) for row in cells])]


def cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def sentence(template: str) -> Describe:
    return lambda answer: [template.format_map(answer)]


def session_list(answer: Row) -> Iterable[str]:
    yield from table("sessions", (*SESSION_FIELDS, "seats", "connected", "createdAt"), "No sessions.", answer)
    if len(answer["sessions"]) == answer["limit"]:
        yield f"These are the first {answer['limit']}. Use --limit or --game to see others."


def session_details(state: Row) -> Iterable[str]:
    for name in (*SESSION_FIELDS, "createdAt", "version", "roomOptions", "result", "board"):
        yield f"{name:<13}{cell(state[name])}"
    yield ""
    yield from table("members", ("userId", "name", "connected", "bot"), "No seats.", state)


def history_lines(answer: Row) -> Iterable[str]:
    return map(json.dumps, answer["lines"])


queue_list = partial(table, "queues", QUEUE_FIELDS, "No queue holds a message.")
message_list = partial(table, "messages", ("body", "headers"), "No message is waiting.")
ended = sentence("Ended {sessionId}.")
kicked = sentence("Kicked {userId} from {sessionId}.")
removed = sentence("Removed {name}.")
purged = sentence("Messages deleted from {name}: {purged}.")

command("sessions", "List the sessions.", session_list, GAME, LIMIT)
command("show", "Show a session, by its id or entry code.", session_details, SESSION)
command("end", "End a session, with no winners or losers.", ended, SESSION)
command("kick", "Remove a player or a bot from a session.", kicked, SESSION, USER_ID)
command("history", "Write a session's record as JSON lines, even while it runs.", history_lines, SESSION)
command("queues", "List the queues that hold messages, and the durable subscriptions.", queue_list)
command("peek", "Show the messages that are waiting in a queue, and take none.", message_list, QUEUE, LIMIT)
command("unsubscribe", "Remove a durable subscription, by the name that `queues` lists.", removed, NAME)
command("purge", "Delete the messages that are waiting in a queue.", purged, QUEUE)
