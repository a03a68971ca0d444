"""The end of every request: its refusal if it has one, its line in the log, and its release."""

from structlog.typing import FilteringBoundLogger

from game.dto import GameErrorDto
from game.errors import ErrorType, Refusal
from game.sessions.audience import Audience
from game.sessions.document import Unreadable
from game.sessions.requests import ENTRANCES, Request
from game.store.contract import StoreError, StoreSilent


class Replies:
    def __init__(self, audience: Audience, log: FilteringBoundLogger) -> None:
        self._audience = audience
        self._log = log

    def accept(self, request: Request, state: bytes | None = None) -> None:
        if state is not None:
            self._audience.answer(request, state)
        self._conclude(request, None)

    def refuse(self, request: Request, cause: Exception, *, in_public: bool = False) -> GameErrorDto:
        refusal = _refusal_for(cause)
        error = GameErrorDto(
            error_type=refusal.error_type,
            kind="refusal",
            message=refusal.message,
            # A session's id lets its holder watch, so a refused join does not learn it.
            session_id=None if request.verb in ENTRANCES else request.session_id,
            user_id=request.user_id,
            reason=refusal.reason,
        )
        self._audience.refuse(request, error, in_public=in_public)
        self._conclude(request, refusal)
        return error

    def _conclude(self, request: Request, refusal: Refusal | None) -> None:
        if request.logged:
            self._log.info(
                "command",
                verb=request.verb,
                outcome=refusal.error_type.value if refusal else "ok",
                session_id=request.session_id,
                user_id=request.user_id,
                connection=request.caller.id,
            )
        self._audience.conclude(request, refusal)


def _refusal_for(cause: Exception) -> Refusal:
    match cause:
        case Refusal():
            return cause
        case StoreSilent():
            return Refusal(
                ErrorType.NETWORK_TIMEOUT, "The store did not answer. Retry with the same request-id."
            )
        case StoreError():
            return Refusal(ErrorType.INTERNAL_SERVER_ERROR, "The store failed, so nothing has changed.")
        case Unreadable():
            return Refusal(ErrorType.INTERNAL_SERVER_ERROR, f"This session cannot be read: {cause}.")
    return Refusal(ErrorType.INTERNAL_SERVER_ERROR, "The broker met a bug. Nothing has changed.")
