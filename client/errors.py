"""What the library raises."""

from game import ErrorType, GameErrorDto


class Refused(Exception):
    """The broker refused a command. `code` never has the `ERROR_` prefix."""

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


class UnreadableAnswer(ConnectionFailed):
    """The broker's answer has a form that this library does not know, and would have it again."""


class NobodyListening(ConnectionFailed):
    """The host refused the TCP connection."""


class Closed(ConnectionFailed):
    """The program itself closed the connection."""


class FrameRejected(ConnectionFailed):
    """The broker closed the connection because of a frame, and would do so again if it were resent."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


def refused(code: ErrorType, message: str, reason: str | None = None) -> Refused:
    """The refusal that the broker would give, where it cannot be asked."""
    error = GameErrorDto(
        error_type=code, kind="refusal", message=message, session_id=None, user_id=None, reason=reason
    )
    return Refused(error)
