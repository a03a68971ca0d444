"""Connects to a broker, and asks for another address while it is out of reach."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from client import Client, ConnectionFailed, LoginRefused
from client.address import is_loopback, websocket_url
from client.console.messages import common
from client.console.online.failures import explaining_failures, unreachable
from client.console.online.invitation import broker_command, suggest
from client.console.online.questions import ask_or_abandon
from client.console.settings import Settings
from client.console.ui.screen import Screen
from client.errors import NobodyListening


@asynccontextmanager
async def connected(screen: Screen, settings: Settings) -> AsyncIterator[Client]:
    """A failure inside the block becomes a UserError."""
    async with explaining_failures(settings), AsyncExitStack() as stack:
        while True:
            try:
                client = await stack.enter_async_context(settings.connect())
                break
            except LoginRefused:
                raise
            except (ConnectionFailed, ValueError) as failure:
                await _ask_for_an_address(screen, settings, failure)
        yield client


async def _ask_for_an_address(screen: Screen, settings: Settings, failure: Exception) -> None:
    screen.warn(unreachable(settings, failure))
    if isinstance(failure, NobodyListening) and is_loopback(settings.broker_url):
        suggest(screen, common.START_A_BROKER, broker_command())
    while typed := await ask_or_abandon(screen, common.ASK_ADDRESS):
        try:
            settings.url = websocket_url(typed)
            return
        except ValueError as error:
            screen.warn(common.BAD_ADDRESS(cause=error))
