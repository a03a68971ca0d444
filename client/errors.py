"""What the library raises."""

from game.dto import GameErrorDto
from game.errors import ErrorType


class Refused(Exception):
    """The broker turned a command down. `code` never has the `ERROR_` prefix."""

    def __init__(self, error: GameErrorDto) -> None:
        super().__init__(error)
        self.code = error.error_type
        self.reason = error.reason
        self.message = error.message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class ConnectionFailed(ConnectionError):
    """The broker is out of reach. A command that was under way may or may not have applied."""


class LoginRefused(ConnectionFailed):
    """The broker did not accept the login or the token, so trying again would not help."""


def own_refusal(code: ErrorType, message: str) -> GameErrorDto:
    """The refusal that the broker would give, where it cannot be asked."""
    return GameErrorDto(error_type=code, kind="refusal", message=message, session_id=None, user_id=None)
