"""A command to the games, which keeps its request id through every retry, and the messages that answer it."""

import re
import secrets
from collections.abc import Mapping
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from client.connection.dialer import Dialer
from client.connection.frames import ServerFrame
from client.connection.reconnect import Backoff, call_alone
from client.connection.stomp_connection import StompConnection
from client.errors import Refused, UnreadableAnswer
from game import ErrorType, GameErrorDto

T = TypeVar("T")
Body = Mapping[str, object]

PATH_SEGMENT = re.compile(r"[\w-]+")
OWN_ERRORS = "/user/queue/errors"


class RetriedCommand:
    """`vital` means that abandoning it would lose the seat, and `once` that a repeat would apply again."""

    def __init__(self, verb: str, body: Body, *, vital: bool = False, once: bool = False) -> None:
        self._destination = f"/app/{verb}"
        self._body = msgspec.json.encode(body)
        self._request_id = secrets.token_urlsafe(12)
        self._vital = vital
        self._once = once
        self._times_sent = 0

    async def send(self, stomp: StompConnection) -> Any:
        """Return the answer, or raise Refused. It tries again while the broker's trouble may pass."""
        retrying = Backoff(stomp.endpoint.retry_seconds)
        while True:
            self._times_sent += 1
            answer = await stomp.request(self._request_id, self._destination, self._body)
            if isinstance(answer, msgspec.DecodeError):
                raise UnreadableAnswer(f"the broker's answer is unreadable: {answer}")
            if not isinstance(answer, GameErrorDto):
                return answer
            if self._once or not self._is_worth_a_retry(answer) or not await retrying.wait():
                raise Refused(answer)

    def _is_worth_a_retry(self, refusal: GameErrorDto) -> bool:
        if refusal.error_type == ErrorType.NETWORK_TIMEOUT:
            return True
        may_have_applied = self._times_sent > 1
        # An internal error has a reason when the session or its game is at fault, rather than the store.
        is_stores_fault = refusal.error_type == ErrorType.INTERNAL_SERVER_ERROR and not refusal.reason
        may_pass = is_stores_fault or refusal.error_type == ErrorType.RATE_LIMIT_EXCEEDED
        return may_pass and (self._vital or may_have_applied)

    async def ask(self, dialer: Dialer, reply_to: str, kind: type[T]) -> T:
        """Send it outside any session. The answer comes on the destination `reply_to`."""

        def on_answer(frame: ServerFrame) -> object:
            is_refusal = frame.headers.get("outcome", "ok") != "ok"  # the admin's come here too
            return decode_error(frame) if is_refusal else decode(frame, kind)

        async def exchange(stomp: StompConnection) -> T:
            await stomp.subscribe(OWN_ERRORS, decode_error)
            await stomp.subscribe(reply_to, on_answer)
            return cast(T, await self.send(stomp))

        return await call_alone(dialer, exchange, resend=not self._once)


def new_token() -> str:
    """An entrance that brings its own resume token is safe to retry."""
    return secrets.token_urlsafe(24)


def decode(frame: ServerFrame, kind: type[T]) -> T | msgspec.DecodeError:
    """A newer broker may send what we cannot read. That fails the command it answers, and nothing else."""
    try:
        return msgspec.json.decode(frame.body, type=kind)
    except msgspec.DecodeError as error:
        return error


def decode_error(frame: ServerFrame) -> GameErrorDto | None:
    error = decode(frame, GameErrorDto)
    if isinstance(error, msgspec.DecodeError):
        return None
    return replace(error, error_type=error.error_type.removeprefix("ERROR_"))
