"""A plain sentence for every error code."""

from client.console.messages import PHRASES, common
from game import ErrorType

SENTENCES = PHRASES["error-codes"]
REASONS = PHRASES["error-reasons"]


def explain(code: str, detail: str, reason: str | None = None, name: str = "?") -> str:
    """Our own sentence. For a code or reason that came after this release, the broker's."""
    is_games_own = code == ErrorType.INVALID_MOVE and reason
    phrase = SENTENCES[code] if code in SENTENCES and not is_games_own else common.UNKNOWN_ERROR
    return REASONS.get(reason or "", phrase)(code=code, detail=detail, name=name)
