"""The error codes, and the exception that carries one back to a command's sender."""

from enum import StrEnum


class ErrorType(StrEnum):
    """Every `errorType` that a GameErrorDto can hold. The specification also spells them with `ERROR_`."""

    SESSION_NOT_FOUND = "SESSION_NOT_FOUND"  # no session has this id
    SESSION_CREATION_FAILED = "SESSION_CREATION_FAILED"  # a session limit is reached
    SESSION_FULL = "SESSION_FULL"  # the game has no seat left
    INVALID_ENTRY_CODE = "INVALID_ENTRY_CODE"  # no unfinished session has this code

    PLAYER_NOT_FOUND = "PLAYER_NOT_FOUND"  # the connection or token holds no such seat
    PLAYER_ALREADY_JOINED = "PLAYER_ALREADY_JOINED"  # this userId has a seat already
    NOT_PRESIDENT = "NOT_PRESIDENT"  # the command is the president's
    NOT_CURRENT_TURN = "NOT_CURRENT_TURN"  # the move is the current player's

    GAME_IN_PROGRESS = "GAME_IN_PROGRESS"  # too late for this command
    GAME_NOT_STARTED = "GAME_NOT_STARTED"  # too early for this command
    WRONG_GAME_STATE = "WRONG_GAME_STATE"  # the command does not fit this moment
    NOT_LEE_SOON_SIN_STATE = "NOT_LEE_SOON_SIN_STATE"  # there is no forfeit to continue from
    INSUFFICIENT_PLAYERS = "INSUFFICIENT_PLAYERS"  # too few to start, or (an event) to go on

    ORDER_NOT_REGISTERED = "ORDER_NOT_REGISTERED"  # someone present has no place in the order
    ALREADY_ORDERED = "ALREADY_ORDERED"  # this seat has its place already
    COIN_NOT_SET = "COIN_NOT_SET"  # a turn ends only after both coins
    INVALID_COIN_TYPE = "INVALID_COIN_TYPE"  # neither first nor second
    INVALID_COIN_STATE = "INVALID_COIN_STATE"  # neither head nor tail, or not the player's to say
    INVALID_MOVE = "INVALID_MOVE"  # the game's own rules forbid it; `reason` says which

    PLAYER_DISCONNECTED = "PLAYER_DISCONNECTED"  # event: a player dropped or left
    PLAYER_TIMEOUT = "PLAYER_TIMEOUT"  # event: a turn took too long
    TURN_SKIPPED = "TURN_SKIPPED"  # event: a turn passed by itself
    GAME_TIME_EXPIRED = "GAME_TIME_EXPIRED"  # event: the game's time is up
    PRESIDENT_LEFT = "PRESIDENT_LEFT"  # event: the president's seat was removed
    CONNECTION_LOST = "CONNECTION_LOST"  # event: another connection resumed this one's seat

    INVALID_REQUEST = "INVALID_REQUEST"  # the body is malformed; the message names the field
    INVALID_MESSAGE_TYPE = "INVALID_MESSAGE_TYPE"  # no such verb; the message lists them
    RATE_LIMIT_EXCEEDED = "RATE_LIMIT_EXCEEDED"  # too many or too fast; the message names the limit
    NETWORK_TIMEOUT = "NETWORK_TIMEOUT"  # the store did not answer: the command may have applied
    INTERNAL_SERVER_ERROR = "INTERNAL_SERVER_ERROR"  # a bug or a failed write: nothing changed


class Refusal(Exception):
    """A command is refused, and changes nothing."""

    def __init__(self, error_type: ErrorType, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.error_type = error_type
        self.message = message
        self.reason = reason


class OverLimit(Refusal):
    """A refusal by one of the broker's limits, which it names by its setting."""

    def __init__(self, error_type: ErrorType, limit: str, message: str, reason: str | None = None) -> None:
        super().__init__(error_type, f"{message} (limit: {limit}).", reason)
        self.limit = limit


def invalid_request(message: str) -> Refusal:
    return Refusal(ErrorType.INVALID_REQUEST, message)
