"""Why there is no game, in the player's words."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from client.console.settings import Settings
from client.console.words import common
from client.console.words.errors import explain
from client.console.words.phrase import Mistake
from client.errors import ConnectionFailed, LoginRefused, Refused
from client.wire import NobodyListening


class GaveUp(Exception):
    """The player has been told why there is no game, and does not want another try."""


@asynccontextmanager
async def explaining_failures(settings: Settings) -> AsyncIterator[None]:
    try:
        yield
    except LoginRefused as failure:
        raise Mistake(common.LOGIN_REFUSED(cause=failure)) from None
    except ConnectionFailed as failure:
        raise Mistake(unreachable(settings, failure)) from None
    except Refused as refusal:
        raise Mistake(explain(refusal.code, refusal.message, refusal.reason)) from None


def unreachable(settings: Settings, failure: Exception) -> str:
    cause = common.NOBODY_LISTENING() if isinstance(failure, NobodyListening) else failure
    return common.UNREACHABLE(url=settings.broker_url, cause=cause)
