"""/app/test/…: what a test in any language may do to the broker, with --test-controls."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

import msgspec

from broker.destinations.handler import Connection, Handler
from broker.settings import LONGEST_SECONDS
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from game.service.service import SessionService
from game.wire.errors import ErrorType

TEST = "/app/test/"
POLL_SECONDS = 0.002  # until a connection that was cut has gone


class _Body(msgspec.Struct, rename="camel"):
    """The body of any control."""

    seconds: Annotated[float, msgspec.Meta(ge=0, le=LONGEST_SECONDS)] | None = None
    session_id: str = ""
    user_id: str | int = ""
    error_type: str = ""


@dataclass(eq=False)
class ControlHandler(Handler):
    """Carries out a control. Its RECEIPT waits until the effect has been published."""

    service: SessionService
    cut: Callable[[str], bool]
    advance: Callable[[float], Awaitable[None]]
    reset: Callable[[], Awaitable[None]]

    def accepts_send(self, destination: str) -> bool:
        return True

    def send(self, connection: Connection, send: Send) -> None:
        try:
            body = msgspec.json.decode(send.body.decode("utf-8-sig") or "{}", type=_Body, strict=False)
        except (ValueError, RecursionError) as error:
            raise Fault("bad-test-control", f"Cannot read the control's body: {error}.") from None
        match send.destination.removeprefix(TEST):
            case "advance":
                if body.seconds is None:
                    raise Fault("bad-test-control", "`advance` needs `seconds`.")
                connection.wait_for(self.advance(body.seconds))
            case "drop":
                connection.wait_for(self._drop(connection, body))
            case "fail-next":
                self._fail_next(body.error_type)
            case "reset":
                connection.wait_for(self.reset())
            case _:
                raise Fault("bad-destination", "The controls are advance, drop, fail-next, reset.")

    async def _drop(self, sender: Connection, seat: _Body) -> None:
        holder = await self.service.holder_of(seat.session_id.strip(), str(seat.user_id).strip())
        if holder is None or not self.cut(holder):
            raise Fault("bad-test-control", "No connected player has this `sessionId` and `userId`.")
        if holder != sender.id:  # the sender's own close waits for this frame
            while self.cut(holder):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)
            await self.service.advance(0)

    def _fail_next(self, error_type: str) -> None:
        code = error_type.strip().upper().removeprefix("ERROR_")
        if code not in ErrorType.__members__:
            raise Fault("bad-test-control", f"`errorType` must be one of {', '.join(ErrorType)}.")
        self.service.fail_next(ErrorType[code])
