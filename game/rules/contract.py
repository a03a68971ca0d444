"""What a game is to the session service.

The service owns seats, codes, versions and leaving. A game owns one immutable state, and
answers questions about it. Times are milliseconds since the Unix epoch.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from random import Random
from types import MappingProxyType
from typing import Annotated, Any, Generic, TypeVar

from msgspec import Meta, Struct

from game.wire.dto import Coins, FormerMemberDto, GameStateDto, MemberDto, Phase, Result, RoomOptions
from game.wire.errors import ErrorType

State = TypeVar("State")

UserId = Annotated[str, Meta(extra_json_schema={"format": "user-id"})]  # a field that names a seat


class NoFields(Struct, frozen=True):
    """The body of a move, or the options of a game, that takes nothing."""


class Room(Struct, frozen=True, gc=False):
    """All that a rule may know beyond its own state."""

    members: tuple[MemberDto, ...]
    president: str
    now: int  # it stands still while the game is paused
    random: Random
    game_ms: int = 600_000  # the broker's --game-seconds
    recovered_at: int = 0  # when the session last came back from an outage: turn timers restart
    former_members: tuple[FormerMemberDto, ...] = ()
    options: RoomOptions = RoomOptions()

    @property
    def present(self) -> list[str]:
        """The ids of the connected members, in the order that they joined."""
        return [member.user_id for member in self.members if member.connected]

    def name_of(self, user_id: str) -> str:
        known = *self.members, *self.former_members
        return next((each.name for each in known if each.user_id == user_id), user_id)


class Event(Struct, frozen=True):
    """News for the errors topic, published before the state that it explains."""

    error_type: ErrorType
    message: str
    user_id: str | None = None


class Announcement(Struct, frozen=True):
    """News for the events topic, published before the state. It is not stored."""

    name: str
    data: Any = None
    to: tuple[str, ...] | None = None  # the only seats that get it; None is everyone, watchers too
    anonymous: bool = False  # leaves out whose move it was


class Outcome(Struct, Generic[State], frozen=True):
    """A new state with its events. A rule with no events may return the bare state."""

    state: State
    events: tuple[Event | Announcement, ...] = ()


class Move(Struct, Generic[State], frozen=True):
    """One verb: `rule(state, room, user_id, body)` gives the next state, or raises a Refusal."""

    rule: Callable[[State, Room, str, Any], State | Outcome[State]]
    body: type[Struct] = NoFields
    president_only: bool = False
    too_early: ErrorType = ErrorType.GAME_NOT_STARTED  # the refusal in the waiting room


class View(Struct, frozen=True, kw_only=True, gc=False):
    """What may be seen of a state. Nothing else of it leaves the broker."""

    board: Any
    private_boards: Mapping[str, Any] | None = None  # by user id: shown to that seat in place of `board`
    phase: Phase = Phase.GAME_PLAYING
    order: tuple[str, ...] | None = None  # None: as they joined
    current: str | None = None  # whose turn it is
    movers: tuple[str, ...] = ()  # in a game without turns, who may move now
    clockwise: bool = True
    coins: Coins = (None, None)
    ends_at: int | None = None
    stage: str | None = None  # the game's own name for its phase
    # By user id, the verbs that the seat can send now, each with the choices for any of its fields.
    moves: Mapping[str, Mapping[str, Mapping[str, Iterable[Any]]]] | None = None


class Game(ABC, Generic[State]):
    """Subclass this, and name the subclass in the `turtleship.games` entry point."""

    state_type: type[State]  # stored as JSON by msgspec; a new field needs a default
    state_format: int = 1  # raise it, and write `upgrade`, when old states no longer decode
    board_type: Any = Any  # describes `View.board` in /asyncapi.json
    options_type: type[Struct] = NoFields
    moves: Mapping[str, Move[State]] = MappingProxyType({})

    title: str | Mapping[str, str] = ""  # one text, or one for each language
    summary: str | Mapping[str, str] = ""
    words: Mapping[str, Mapping[str, str]] = MappingProxyType({})  # by language, then by key
    screen: Path | None = None  # a folder with screen.js, and perhaps screen.css

    min_players: int = 2
    min_players_to_continue: int | None = None  # None: as many as to start
    max_players: int = 2
    starts_by_itself: bool = False  # once every seat is taken and connected; allows quick-match
    grace_seconds: float | None = None  # once started, in place of the broker's --grace-seconds
    closes_connections: bool = False  # after a removed seat has ended a started game
    public_refusals: bool = False  # for a game with no secrets: everyone receives a player's refusals

    @abstractmethod
    def setup(self, options: Any) -> State:
        """The state of a new session, in its waiting room."""

    @abstractmethod
    def view(self, state: State, room: Room) -> View:
        """What there is to see, from the waiting room to the end."""

    def start(self, state: State, room: Room) -> State | Outcome[State]:
        """The waiting room is over."""
        return state

    def result(self, state: State, room: Room) -> Result | None:
        """How a started game has ended, if it has."""
        return None

    def is_contest(self, state: State) -> bool:
        """Whether a started game is no longer the president's to end, by `delete` or by leaving."""
        return False

    def join(self, state: State, room: Room, user_id: str) -> State | Outcome[State]:
        """A latecomer has taken a seat in a started game. A game that leaves this out has no late joining."""
        raise NotImplementedError

    def say(self, state: State, room: Room, user_id: str, text: str) -> Announcement:
        """Who receives a line of chat during the game. Raise a Refusal to forbid it."""
        return Announcement("chat", {"text": text})

    def drop(self, state: State, room: Room, user_id: str) -> State | Outcome[State]:
        """A player of a started game is no longer present, and may come back."""
        return state

    def resume(self, state: State, room: Room, user_id: str) -> State | Outcome[State]:
        """A player who dropped is back."""
        return state

    def leave(self, state: State, room: Room, user_id: str) -> State | Outcome[State]:
        """A player who dropped has lost the seat, and is gone from `room.members`."""
        return state

    def abandon(self, state: State, room: Room) -> State:
        """A started game is ending with no result of its own: stop its clocks, and show what was hidden."""
        return state

    def deadline(self, state: State, room: Room) -> int | None:
        """When `expire` is due."""
        return None

    def expire(self, state: State, room: Room) -> State | Outcome[State]:
        """The deadline has come. The new state must have a later one, or none."""
        return state

    def bot_pause(self, view: GameStateDto, user_id: str) -> float | None:
        """How many seconds a bot thinks before its move; None while it has none to make."""
        return None

    def bot_move(self, view: GameStateDto, user_id: str, random: Random) -> tuple[str, Struct]:
        """A bot's verb and body. A game that leaves this out has no `add-bot`."""
        raise NotImplementedError

    def upgrade(self, stored: Any, state_format: int) -> Any:
        """Turn the plain JSON of a state stored under an older `state_format` into today's."""
        return stored
