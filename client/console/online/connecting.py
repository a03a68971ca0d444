"""Connects to a broker, says why that failed, and asks for another address while it is out of reach."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

from client.connection.address import is_loopback, seconds_left, websocket_url
from client.console.app import App
from client.console.messages import UserError, common
from client.console.messages.errors import explain
from client.console.online.downloads import fetch_games
from client.console.online.invitation import program, suggest
from client.console.online.player import Player
from client.console.online.private_broker import private_broker
from client.errors import ConnectionFailed, LoginRefused, NobodyListening, Refused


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
