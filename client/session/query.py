"""One question to the broker, outside any session."""

from typing import Generic, TypeVar

from client.connection.frames import ServerFrame
from client.connection.reconnect import Dialer, ReconnectingConnection
from client.connection.stomp_connection import StompConnection
from client.session.request import OWN_ERRORS, RetriedCommand, decode, decode_error

T = TypeVar("T")


class Query(Generic[T]):
    """A connection's listener for an answer of type `kind`, which comes on the destination `reply_to`."""

    needs_connection = False

    def __init__(self, reply_to: str, kind: type[T]) -> None:
        self._reply_to = reply_to
        self._kind = kind

    async def ask(self, dialer: Dialer, command: RetriedCommand, *, resend: bool = True) -> T:
        connection = ReconnectingConnection(dialer)
        connection.serve(self)
        answer: T = await connection.call(command.send if resend else command.send_once, resend=resend)
        return answer

    async def restore(self, stomp: StompConnection) -> None:
        await stomp.subscribe(OWN_ERRORS, decode_error)
        await stomp.subscribe(self._reply_to, self._on_answer)

    def on_outage(self) -> None:
        """The call waits it out."""

    def on_end(self, failure: BaseException) -> None:
        """The call raises it."""

    def _on_answer(self, frame: ServerFrame) -> object:
        is_refusal = frame.headers.get("outcome", "ok") != "ok"  # the admin's come here too
        return decode_error(frame) if is_refusal else decode(frame, self._kind)
