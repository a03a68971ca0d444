"""Why there is no game, in the player's words."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from client import ConnectionFailed, LoginRefused, Refused
from client.console.messages import common
from client.console.messages.errors import explain
from client.console.messages.phrase import UserError
from client.console.settings import Settings
from client.errors import NobodyListening


class Abandoned(Exception):
    """The player has been told why there is no game, and does not want another try."""


class Kicked(UserError):
    """The president has removed this player."""

    def __init__(self) -> None:
        super().__init__(common.YOU_WERE_KICKED())


@asynccontextmanager
async def explaining_failures(settings: Settings) -> AsyncIterator[None]:
    try:
        yield
    except LoginRefused as failure:
        raise UserError(common.LOGIN_REFUSED(cause=failure)) from None
    except ConnectionFailed as failure:
        raise UserError(unreachable(settings, failure)) from None
    except Refused as refusal:
        raise UserError(explain(refusal.code, refusal.message, refusal.reason)) from None


def unreachable(settings: Settings, failure: Exception) -> str:
    cause = common.NOBODY_LISTENING() if isinstance(failure, NobodyListening) else failure
    return common.UNREACHABLE(url=settings.broker_url, cause=cause)
