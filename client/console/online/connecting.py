"""Connects to a broker. While it is out of reach, asks for another address or starts a private one."""

import asyncio
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import replace

import msgspec

from client.connection.address import is_loopback, seconds_left, websocket_url
from client.console.app import App
from client.console.games.description import Description, Games
from client.console.messages import UserError, common
from client.console.messages.errors import explain
from client.console.online.invitation import program, suggest
from client.console.online.player import Player
from client.errors import ConnectionFailed, LoginRefused, NobodyListening, Refused
from game.plugins.catalog import installed_games
from game.plugins.description import describe_games

# `python -m broker`, tied to a pipe that only we hold: however the console ends, the pipe closes.
# Its store is in memory, so there is nothing to stop gently for.
CHILD_PROGRAM = """
import os, runpy, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
runpy.run_module("broker", run_name="__main__", alter_sys=True)
"""
FLAGS = ("--port", "0", "--store", "memory", "--log-level", "error")


@asynccontextmanager
async def connected(app: App, *, or_private: bool = False) -> AsyncIterator[Player]:
    """A failure inside the block becomes a UserError. `or_private` starts a broker rather than ask."""
    async with AsyncExitStack() as stack:
        stack.enter_context(explaining_failures(app))
        client = None
        while not client:
            try:
                client = await stack.enter_async_context(app.connect(patient=not app.is_private))
            except (ConnectionFailed, ValueError) as failure:
                if or_private and not app.is_private:
                    app = await stack.enter_async_context(private_broker(app))
                elif app.is_private or isinstance(failure, LoginRefused):
                    raise
                else:
                    await _ask_for_an_address(app, failure)
        yield Player(app, client, await fetch_games(app))


async def fetch_games(app: App) -> Games:
    """Behind a proxy that passes only the WebSocket: the games that are installed here."""
    games = (await app.download("games.json", dict[str, list[Description]]) or {}).get("games")
    if games is None:
        games = msgspec.convert(describe_games(installed_games(lambda *_: None))["games"], list[Description])
    return {game.name: game for game in games}


@contextmanager
def explaining_failures(app: App) -> Iterator[None]:
    try:
        yield
    except LoginRefused as failure:
        has_expired = seconds_left(app.token or app.passcode) <= 0
        sentence = common.TOKEN_EXPIRED if has_expired else common.LOGIN_REFUSED
        raise UserError(sentence(cause=failure)) from None
    except ConnectionFailed as failure:
        raise UserError(_unreachable(app, failure)) from None
    except Refused as refusal:
        raise UserError(explain(refusal.code, refusal.message, refusal.reason)) from None


def _unreachable(app: App, failure: Exception) -> str:
    cause = common.NOBODY_LISTENING() if isinstance(failure, NobodyListening) else failure
    return common.UNREACHABLE(url=app.broker_url, cause=cause)


async def _ask_for_an_address(app: App, failure: Exception) -> None:
    app.screen.warn(_unreachable(app, failure))
    if isinstance(failure, NobodyListening) and is_loopback(app.broker_url):
        suggest(app, common.START_A_BROKER, program("broker", "turtleship-broker"))
    while typed := await app.screen.ask_or_abandon(common.ASK_ADDRESS()):
        try:
            app.url = websocket_url(typed)
            return
        except ValueError as error:
            app.screen.warn(common.BAD_ADDRESS(cause=error))


@asynccontextmanager
async def private_broker(app: App) -> AsyncIterator[App]:
    """The same console, aimed at that broker for as long as it runs."""
    app.screen.say(common.PRIVATE_BROKER(url=app.broker_url), "dim")
    with tempfile.TemporaryFile() as log:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", CHILD_PROGRAM, *FLAGS),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            # Settings meant for a shared broker, such as a login or a host, are not for this one.
            env={name: value for name, value in os.environ.items() if not name.startswith("TURTLESHIP_")},
            start_new_session=True,  # Ctrl-C is for the console
        )
        assert child.stdin and child.stdout
        try:
            if not (address := re.search(rb"ws://\S+/ws", await child.stdout.readline())):
                log.seek(0)
                last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise UserError(common.PRIVATE_BROKER_FAILED(cause=last_line))
            url = address[0].decode()
            yield replace(app, url=url, login=None, passcode=None, token=None, is_private=True)
        finally:
            child.stdin.close()
            await child.wait()
