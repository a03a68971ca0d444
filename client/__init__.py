"""Play on a Turtleship broker from asyncio.

Only the names below are public. The modules behind them may change in any release.
"""

from client.client import Client, connect
from client.errors import ConnectionFailed, LoginRefused, Refused
from client.messaging import Message, Subscription
from client.session.follower import Notice
from client.session.seat import Seat
from game.wire.dto import (
    ChatLineDto,
    GameErrorDto,
    GameEventDto,
    GameStateDto,
    HistoryStepDto,
    ListedSessionDto,
    Phase,
)

__all__ = [
    "ChatLineDto",
    "Client",
    "ConnectionFailed",
    "GameErrorDto",
    "GameEventDto",
    "GameStateDto",
    "HistoryStepDto",
    "ListedSessionDto",
    "LoginRefused",
    "Message",
    "Notice",
    "Phase",
    "Refused",
    "Seat",
    "Subscription",
    "connect",
]
