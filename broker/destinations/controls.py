"""/app/test/…: what a test in any language may do to the broker, with --test-controls."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import msgspec

from broker.destinations.handler import Connection, Handler
from broker.settings import LONGEST_SECONDS
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from game.service.service import SessionService
from game.wire.errors import ErrorType

TEST = "/app/test/"


class _Advance(msgspec.Struct):
    """The body of `advance`."""

    seconds: Annotated[float, msgspec.Meta(ge=0, le=LONGEST_SECONDS)]


class _Drop(msgspec.Struct, rename="camel"):
    """The body of `drop`."""

    session_id: str
    user_id: str | int


class _FailNext(msgspec.Struct, rename="camel"):
    """The body of `fail-next`."""

    error_type: str


class ControlHandler(Handler):
    """Carries out a control. Its RECEIPT waits until the effect has been published."""

    def __init__(
        self,
        service: SessionService,
        cut: Callable[[str], bool],
        advance: Callable[[float], Awaitable[None]],
        reset: Callable[[], Awaitable[None]],
    ) -> None:
        self._service = service
        self._cut = cut
        self._closes: dict[str, asyncio.Event] = {}
        self._controls: dict[str, Callable[[Connection, bytes], Awaitable[None]]] = {
            "advance": lambda _, body: advance(_read(body, _Advance).seconds),
            "drop": self._drop,
            "fail-next": self._fail_next,
            "reset": lambda *_: reset(),
        }

    def accepts_send(self, destination: str) -> bool:
        if destination.removeprefix(TEST) not in self._controls:
            raise Fault("bad-destination", f"The controls under {TEST} are {', '.join(self._controls)}.")
        return True

    def send(self, connection: Connection, send: Send) -> None:
        connection.wait_for(self._controls[send.destination.removeprefix(TEST)](connection, send.body))

    def closed(self, connection: Connection) -> None:
        if event := self._closes.pop(connection.id, None):
            event.set()

    async def _drop(self, sender: Connection, body: bytes) -> None:
        seat = _read(body, _Drop)
        holder = await self._service.holder_of(seat.session_id.strip(), str(seat.user_id).strip())
        if holder is None or not self._cut(holder):
            raise Fault("bad-test-control", "No connected player has this `sessionId` and `userId`.")
        if holder != sender.id:  # the sender's own close waits for this frame
            await self._closes.setdefault(holder, asyncio.Event()).wait()
            await self._service.advance(0)

    async def _fail_next(self, _: Connection, body: bytes) -> None:
        code = _read(body, _FailNext).error_type.strip().upper().removeprefix("ERROR_")
        if code not in ErrorType.__members__:
            raise Fault("bad-test-control", f"`errorType` must be one of {', '.join(ErrorType)}.")
        self._service.fail_next(ErrorType[code])


def _read(body: bytes, kind: type[msgspec.Struct]) -> Any:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig") or "{}", type=kind, strict=False)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise Fault("bad-test-control", f"Cannot read the control's body: {error}.") from None
