"""What the core gives back: what to store, and what to send to whom once it is stored."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from game.core.model.inputs import Join, Policy
from game.core.model.session import Session
from game.rules.contract import Event, View
from game.store.sessions import Write
from game.wire.dto import GameErrorDto, GameStateDto
from game.wire.errors import Refusal


class SessionMessage(Struct, frozen=True, omit_defaults=True, gc=False):
    """A body for one of the session's topics. It goes before the state."""

    topic: Literal["errors", "events"]
    body: bytes
    to: tuple[str, ...] | None = None  # connections; None is every subscriber
    is_refusal: bool = False  # a reader who is behind can do without it


class ChatLine(Struct, frozen=True, omit_defaults=True):
    """A line as it is stored."""

    id: str
    body: Raw
    readers: tuple[str, ...] | None = None  # each a claim's `person`; None is everyone who has a seat
    is_public: bool = False  # watchers got it too

    def is_for(self, person: str) -> bool:
        return self.readers is None or person in self.readers


class Close(Struct, frozen=True, gc=False):
    """A connection to close, after the state."""

    connection: str
    come_back: bool  # whether it should reconnect and resume
    is_kick: bool = False  # it stays open, but hears no more of this session


class States(Struct, gc=False):
    """One version of a session, encoded. Each recipient's state is the start, and then its own end."""

    start: bytes
    watchers_end: bytes
    ends: dict[str | None, bytes]  # by connection, for those who see it differently; None is nobody


class GameFailure(Struct, frozen=True):
    """A game raised an exception, or returned something that cannot be used."""

    game: str
    method: str
    error: BaseException


class Thought(Struct, frozen=True):
    """All that a bot needs to choose its move."""

    bot: str
    due: int
    view: GameStateDto
    seed: int


class Step(Struct):
    """The outcome of one input."""

    session: Session | None  # as it is afterwards; None if there is none
    write: Write | None = None
    messages: Sequence[SessionMessage] = ()
    states: States | None = None
    closes: Sequence[Close] = ()
    user_id: str | None = None  # the seat that the input was for, if that is known
    is_secret: bool = False  # the log must not say who sent it
    ends_game: bool = False
    view: View | None = None  # of a new version, for the history's checksum
    thought: Thought | None = None  # the shell is to answer with a BotMove
    reply: bytes | None = None  # for the sender alone
    refusal: Refusal | None = None
    failures: Sequence[GameFailure] = ()  # for the log
    unknown_options: Sequence[str] = ()  # for the log too
    rematch: Join | None = None  # for the room's latest session
    line: ChatLine | None = None  # the shell stores it, and only then sends the messages
    asks_for_chat: bool = False
    seed: int = 0  # of its random numbers, for the history


def encode_error(
    error: Event | Refusal, session_id: str | None, user_id: str | None, policy: Policy, reason: str | None
) -> bytes:
    return msgspec.json.encode(
        GameErrorDto(
            error_type=f"ERROR_{error.error_type}" if policy.error_prefix else error.error_type,
            kind="event" if isinstance(error, Event) else "refusal",
            message=error.message,
            session_id=session_id,
            user_id=user_id,
            reason=reason,
        )
    )
