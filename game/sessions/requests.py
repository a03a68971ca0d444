"""A command as it reaches the service, and the bodies of the commands that every game shares."""

import re
import unicodedata
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta, Struct

from game.dto import MemberDto
from game.errors import ErrorType, Refusal, invalid_request
from game.text import clean_optional_text, clean_text

DEFAULT_GAME = "lee-soon-sin"

_BOT_ID = re.compile(r"bot-\d+")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_CODE_SPACING = re.compile(r"[\s\-\u2010-\u2015\u2212]")


class Caller:
    """A connection, as far as the service is concerned."""

    __slots__ = ("address", "entering", "id", "identity", "is_local", "seats")

    def __init__(self, connection_id: str, address: str, *, is_local: bool) -> None:
        self.id = connection_id
        self.address = address
        self.is_local = is_local
        self.identity: str | None = None  # the only userId that it may use, where a token says so
        self.entering: str | None = None  # the session in which it is taking a seat
        self.seats: dict[str, int] = {}  # by session; 0 where it has finished or a seat is being taken


class Request(Struct, gc=False):
    caller: Caller
    verb: str
    session_id: str | None
    body: bytes
    request_id: str | None = None
    user_id: str | None = None  # the seat that it is for, once that is known
    logged: bool = True


class Entrant(Struct, frozen=True, kw_only=True, rename="camel"):
    user_id: str | int
    name: str
    profile_image_url: str | None = None
    resume_token: Annotated[str, Meta(min_length=22, max_length=512)] | None = None

    def member(self) -> MemberDto:
        user_id = user_id_of(self.user_id)
        if _BOT_ID.fullmatch(user_id):
            raise invalid_request(f"The `userId` {user_id} is reserved for a bot.")
        image = clean_optional_text(self.profile_image_url, "profileImageUrl", 1024)
        return MemberDto(user_id, clean_text(self.name, "name", 64), image, connected=True, bot=False)


class CreateSession(Entrant, frozen=True, kw_only=True):
    game: str | int = DEFAULT_GAME
    options: dict[str, Any] = {}


class JoinSession(Entrant, frozen=True, kw_only=True):
    entry_code: str | int | float


class QuickMatch(Entrant, frozen=True, kw_only=True):
    game: str | int


class ResumeSession(Struct, frozen=True, rename="camel"):
    resume_token: str


ENTRANCES: dict[str, type[Struct]] = {
    "create-session": CreateSession,
    "join-session": JoinSession,
    "quick-match": QuickMatch,
    "resume-session": ResumeSession,
}


@lru_cache(maxsize=256)
def verb_of(word: str) -> str:
    """`skipTurn` is `skip-turn`."""
    return _WORD_START.sub("-", word).lower()


def user_id_of(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise invalid_request("`userId` must be a string or an integer.")
    return clean_text(str(value), "userId", 128)


def entry_code_of(value: str | int | float) -> str | None:
    """The six digits that were meant, or None where no session could have the code."""
    if not isinstance(value, str):
        return f"{int(value):06}" if 0 <= value < 1_000_000 and value == int(value) else None
    code = _CODE_SPACING.sub("", unicodedata.normalize("NFKC", value))
    return code if len(code) == 6 and code.isascii() and code.isdigit() else None


def unknown_verb(known: list[str]) -> Refusal:
    return Refusal(ErrorType.INVALID_MESSAGE_TYPE, f"No such command. The known ones: {', '.join(known)}.")
