"""Connects to a broker, says why that failed, and asks for another address while it is out of reach."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from client import Client, ConnectionFailed, LoginRefused, Refused
from client.connection.address import is_loopback, websocket_url
from client.connection.tokens import seconds_left
from client.console.messages import UserError, common
from client.console.messages.errors import explain
from client.console.online.invitation import broker_command, suggest
from client.console.online.questions import ask_or_abandon
from client.console.settings import ConsoleSettings
from client.console.ui.screen import Screen
from client.errors import NobodyListening


@asynccontextmanager
async def connected(screen: Screen, settings: ConsoleSettings) -> AsyncIterator[Client]:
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


@asynccontextmanager
async def explaining_failures(settings: ConsoleSettings) -> AsyncIterator[None]:
    try:
        yield
    except LoginRefused as failure:
        has_expired = seconds_left(settings.token or settings.passcode) <= 0
        sentence = common.TOKEN_EXPIRED if has_expired else common.LOGIN_REFUSED
        raise UserError(sentence(cause=failure)) from None
    except ConnectionFailed as failure:
        raise UserError(_unreachable(settings, failure)) from None
    except Refused as refusal:
        raise UserError(explain(refusal.code, refusal.message, refusal.reason)) from None


def _unreachable(settings: ConsoleSettings, failure: Exception) -> str:
    cause = common.NOBODY_LISTENING() if isinstance(failure, NobodyListening) else failure
    return common.UNREACHABLE(url=settings.broker_url, cause=cause)


async def _ask_for_an_address(screen: Screen, settings: ConsoleSettings, failure: Exception) -> None:
    screen.warn(_unreachable(settings, failure))
    if isinstance(failure, NobodyListening) and is_loopback(settings.broker_url):
        suggest(screen, common.START_A_BROKER, broker_command())
    while typed := await ask_or_abandon(screen, common.ASK_ADDRESS):
        try:
            settings.url = websocket_url(typed)
            return
        except ValueError as error:
            screen.warn(common.BAD_ADDRESS(cause=error))
