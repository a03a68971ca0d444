"""How the service speaks to connections, without knowing STOMP."""

from collections.abc import Sequence
from typing import Protocol

from game.dto import GameErrorDto
from game.errors import Refusal
from game.sessions.requests import Caller, Request
from game.sessions.views import States


class Audience(Protocol):
    def publish(
        self, session_id: str, errors: Sequence[GameErrorDto], states: States | None, cause: Request | None
    ) -> None:
        """Send errors, then a state, to a session's subscribers."""

    def answer(self, request: Request, state: bytes) -> None:
        """Send a state to the sender alone."""

    def refuse(self, request: Request, error: GameErrorDto, *, in_public: bool) -> None:
        """Send a refusal to the sender, and perhaps to the session's subscribers."""

    def conclude(self, request: Request, refusal: Refusal | None) -> None:
        """A request has had all its effect, and its connection may go on."""

    def notify(self, caller: Caller, event: GameErrorDto) -> None:
        """Send an event to one connection."""

    def dismiss(self, caller: Caller, *, come_back: bool) -> None:
        """Close a connection."""
