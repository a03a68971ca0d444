"""The bodies of the commands that name no session."""

import re
import unicodedata
from typing import Any

from msgspec import Struct

from game.core.bodies import user_id_of
from game.core.room.options import AskedRoomOptions
from game.core.verbs import NewToken
from game.wire.dto import MemberDto
from game.wire.errors import invalid_request
from game.wire.text import clean_optional_text, visible_text

DEFAULT_GAME = "lee-soon-sin"

_BOT_ID = r"bot-\d+"
_CODE_SPACING = r"[\s\-\u2010-\u2015\u2212]"


class Entrant(Struct, frozen=True, kw_only=True, rename="camel"):
    """Someone who asks for a new seat."""

    user_id: str | int
    name: str
    profile_image_url: str | None = None
    resume_token: NewToken | None = None

    def member(self) -> MemberDto:
        user_id = user_id_of(self.user_id)
        if re.fullmatch(_BOT_ID, user_id):
            raise invalid_request(f"The `userId` {user_id} is reserved for a bot.")
        image = clean_optional_text(self.profile_image_url, "profileImageUrl", 1024)
        return MemberDto(user_id, visible_text(self.name, "name", 64), image, connected=True, bot=False)


class CreateSession(Entrant, frozen=True, kw_only=True):
    """Opens a waiting room."""

    game: str | int = DEFAULT_GAME
    options: dict[str, Any] = {}
    room_options: AskedRoomOptions | None = None


class JoinSession(Entrant, frozen=True, kw_only=True):
    """Takes a seat in the session with this code."""

    entry_code: str | int | float


class QuickMatch(CreateSession, frozen=True, kw_only=True):
    """Joins a waiting player, or waits for one."""

    game: str | int


class ResumeSession(Struct, frozen=True, rename="camel"):
    """Moves a token's seat to this connection. With a JWT, an entry code is enough."""

    resume_token: str | None = None
    entry_code: str | int | float | None = None
    take_over: bool = True


class WatchSession(Struct, frozen=True, rename="camel"):
    """Asks for the state of the session with this code."""

    entry_code: str | int | float


class ListSessions(Struct, frozen=True):
    """Asks for the listed rooms that can be joined."""

    game: str | int | None = None


ENTRANCES: dict[str, type[Struct]] = {
    "create-session": CreateSession,
    "join-session": JoinSession,
    "quick-match": QuickMatch,
    "resume-session": ResumeSession,
    "watch-session": WatchSession,
    "list-sessions": ListSessions,
}


def entry_code_of(value: str | int | float) -> str:
    """The six digits that were meant, or "" where no session could have the code."""
    if not isinstance(value, str):
        return f"{int(value):06}" if 0 <= value < 1_000_000 and value == int(value) else ""
    code = re.sub(_CODE_SPACING, "", unicodedata.normalize("NFKC", value))
    return code if len(code) == 6 and code.isascii() and code.isdigit() else ""
