"""A command that keeps its request id through every retry, and the pauses between retries."""

import asyncio
import random
import re
import secrets
import time
from collections.abc import Mapping

import msgspec

from client.errors import Refused
from game.dto import GameErrorDto, GameStateDto
from game.errors import ErrorType

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2.0  # well inside the 15 seconds for which a restarted broker holds a seat

PATH_SEGMENT = re.compile(r"[\w-]+")


class Backoff:
    """Pauses that double, with jitter, so that a restarted broker's clients do not return as one."""

    def __init__(self, seconds: float) -> None:
        self._give_up_at = time.monotonic() + seconds
        self._pause = FIRST_PAUSE

    async def wait(self) -> bool:
        """Pause, and say whether there is time for another try."""
        left = self._give_up_at - time.monotonic()
        if left <= 0:
            return False
        await asyncio.sleep(min(left, self._pause * random.uniform(0.5, 1)))
        self._pause = min(LONGEST_PAUSE, self._pause * 2)
        return True


class Command:
    def __init__(self, destination: str, body: Mapping[str, object], *, vital: bool = False) -> None:
        self.destination = destination
        self.body = msgspec.json.encode(body).decode()
        self.request_id = secrets.token_urlsafe(12)
        self.answer: asyncio.Future[GameStateDto | GameErrorDto] = asyncio.get_running_loop().create_future()
        self.times_sent = 0
        self.backoff: Backoff | None = None
        self._vital = vital  # giving up on it would lose the seat

    @property
    def in_doubt(self) -> bool:
        """Whether an earlier try may have applied without our hearing of it."""
        return self.times_sent > 1 or self.backoff is not None

    def result(self) -> GameStateDto:
        """The state that answered it, or else its refusal, raised."""
        answer = self.answer.result()
        if isinstance(answer, GameErrorDto):
            raise Refused(answer)
        return answer

    def should_outlast(self, refusal: GameErrorDto) -> bool:
        """Whether this refusal is the broker's passing trouble, and no verdict on the command."""
        if refusal.error_type == ErrorType.NETWORK_TIMEOUT:
            return True
        trouble = refusal.error_type in (ErrorType.INTERNAL_SERVER_ERROR, ErrorType.RATE_LIMIT_EXCEEDED)
        return trouble and (self._vital or self.backoff is not None)
