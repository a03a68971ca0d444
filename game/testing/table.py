"""One session of one game, driven by a test."""

from collections.abc import Mapping
from contextlib import suppress
from random import Random
from typing import Any

import msgspec
from msgspec import Struct

from game.core.apply import apply
from game.core.bots import think
from game.core.draft import Draft, draft_of
from game.core.loading import load
from game.core.model.inputs import Command, ConnectionEnded, Context, Create, Input, Join, Resume, Wake
from game.core.model.session import DEFAULT_ROOM, Session
from game.core.model.step import SessionMessage, Step
from game.core.views import encode_state, state_for
from game.plugins.catalog import checked, installed_games
from game.rules.contract import Game
from game.testing.random_moves import random_move
from game.wire.dto import GameErrorDto, GameEventDto, GameStateDto, MemberDto, RoomOptions
from game.wire.errors import Refusal

START_MS = 1_700_000_000_000
RANDOM_ACTIONS = {
    "move": 80,
    "wait": 12,
    "resume": 10,
    "drop": 2,
    "say": 2,
    "join": 1,
    "leave": 0.5,
}  # weights


class _Policy(Struct, frozen=True):
    """A broker's default times, and none of its limits."""

    game_seconds: float = 600
    grace_seconds: float = 600
    error_prefix: bool = False
    max_sessions: int = 0
    max_seats: int = 0
    max_wrong_codes: int = 0
    max_new_sessions: int = 0
    max_command_bytes: int = 0
    max_command_depth: int = 0
    results: str | None = None


class Table:
    """A session of a game, given as its class, an instance or its installed name. The first player presides.

    A refused command raises its Refusal, and a hook that crashes raises its own exception. After every step
    the state is stored and loaded again, and must come back equal.
    """

    def __init__(
        self,
        game: str | type[Game[Any]] | Game[Any],
        president: str,
        *others: str,
        options: Mapping[str, Any] | None = None,
        room_options: RoomOptions = DEFAULT_ROOM,
        seed: int = 0,
    ) -> None:
        name = game if isinstance(game, str) else "game"
        rules = game() if isinstance(game, type) else game
        self._game = _installed(rules) if isinstance(rules, str) else checked(name, rules)
        self._games, self._seed, self._random, self._now = {name: self._game}, seed, Random(seed), START_MS
        # A player's id is also their name, their connection and their token.
        self._inboxes: dict[str | None, list[GameEventDto | GameErrorDto]] = {None: [], president: []}
        self._offline: set[str] = set()
        create = Create(
            president, president, _member(president), "test", name, dict(options or {}), room_options
        )
        step = apply(None, create, self._context())
        if step.unknown_options:
            known = ", ".join(each.encode_name for each in msgspec.structs.fields(self._game.options_type))
            raise ValueError(
                f"No such option: {', '.join(step.unknown_options)}. The game has: {known or 'none'}."
            )
        self._accept(step)
        for user_id in others:
            self.join(user_id)

    @property
    def state(self) -> Any:
        """The game's own state, secrets and all."""
        return self._session.live_state

    def view(self, user_id: str | None = None) -> GameStateDto:
        """What a player's client has now, or a watcher's. Its `board` is plain JSON."""
        self._require_known(user_id)
        seat = user_id if any(each.user_id == user_id for each in self._session.members) else None
        return msgspec.json.decode(encode_state(self._draft(), seat), type=GameStateDto)

    def messages(self, user_id: str | None = None) -> list[GameEventDto | GameErrorDto]:
        """The announcements, chat, events and public refusals that a player, or a watcher, has received."""
        self._require_known(user_id)
        return list(self._inboxes.get(user_id, ()))

    def join(self, user_id: str) -> None:
        self._inboxes.setdefault(user_id, [])
        self._apply(Join(user_id, user_id, _member(user_id)))

    def send(self, user_id: str, verb: str, /, **body: Any) -> GameStateDto:
        """Send a move or any other verb, with its fields as named on the wire. Returns the sender's view."""
        self._apply(Command(user_id, verb, msgspec.json.encode(body)))
        return self.view(user_id)

    def drop(self, user_id: str) -> None:
        """End a player's connection."""
        self._require_known(user_id)
        self._offline.add(user_id)
        self._apply(ConnectionEnded(user_id))

    def resume(self, user_id: str) -> None:
        self._apply(Resume(user_id, user_id))
        self._offline.discard(user_id)

    def advance(self, seconds: float) -> None:
        """Move the clock ahead. Deadlines, bots and grace periods each run at their own time."""
        if not seconds >= 0:
            raise ValueError("The clock only moves ahead.")
        end = self._now + round(seconds * 1000)
        while not self._session.result and self._session.wake_at <= end:
            self._now = max(self._now, self._session.wake_at)
            self._apply(Wake())
        self._now = end

    def play_at_random(self, steps: int = 300) -> None:
        """Start if need be. Then move, wait, chat, drop, resume, join and leave, for at most `steps`."""
        if not self._session.started:
            self.send(self._session.president, "start-game")
        actions = self._random.choices(list(RANDOM_ACTIONS), list(RANDOM_ACTIONS.values()), k=steps)
        for action in actions:
            if self._session.result:
                return
            with suppress(Refusal):
                self._act_at_random(action)

    def _act_at_random(self, action: str) -> None:
        random, people = self._random, list(self._session.claims)
        away = [each for each in people if each in self._offline]
        here = [each for each in people if each not in self._offline]
        if action == "wait":
            self.advance(min(max(0, self._session.wake_at - self._now) / 1000, random.choice((1, 30, 900))))
        elif action == "join":
            self.join(f"latecomer-{len(self._inboxes)}")
        elif away and (action == "resume" or not here):
            self.resume(random.choice(away))
        elif action == "drop":
            self.drop(random.choice(here))
        elif action == "say":
            self.send(random.choice(here), "say", text="Hello")
        elif action == "leave":
            self.send(random.choice(here), "leave")
        else:
            self._move_at_random(here)

    def _move_at_random(self, people: list[str]) -> None:
        draft = self._draft()
        view = draft.view()
        movers = [each for each in people if each == view.current or each in view.movers]
        user_id = self._random.choice(movers * len(people) + people)
        verb, body = random_move(self._game, state_for(draft, view, user_id), user_id, self._random)
        self._apply(Command(user_id, verb, msgspec.json.encode(body)))

    def _apply(self, event: Input) -> None:
        self._accept(apply(self._session, event, self._context()), event)

    def _accept(self, step: Step, event: Input | None = None) -> None:
        for failure in step.failures:
            cause = f" on {event}" if event else ""
            failure.error.add_note(f"The game's `{failure.method}` failed{cause}, with seed={self._seed}.")
            raise failure.error
        for message in step.messages:
            self._deliver(message)
        if step.refusal:
            raise step.refusal
        if step.rematch:
            raise ValueError("A Table is one session. Make another for a rematch.")
        if step.write and step.write.document and step.session:
            self._session: Session = load(step.write.document, self._games)
        if step.thought:
            self._apply(think(step.thought, self._games))

    def _deliver(self, message: SessionMessage) -> None:
        heard: GameEventDto | GameErrorDto = msgspec.json.decode(
            message.body, type=GameEventDto if message.topic == "events" else GameErrorDto
        )
        for user_id, inbox in self._inboxes.items():
            if user_id not in self._offline and (message.to is None or user_id in message.to):
                inbox.append(heard)

    def _require_known(self, user_id: str | None) -> None:
        """Otherwise a test for secrets would pass with a misspelled name."""
        if user_id not in self._inboxes and all(each.user_id != user_id for each in self._session.members):
            raise ValueError(f"{user_id!r} is not at this table.")

    def _draft(self) -> Draft:
        return draft_of(self._session, self._context())

    def _context(self) -> Context:
        return Context(self._games, _Policy(), self._now, self._random, is_strict=True)


def _member(user_id: str) -> MemberDto:
    return MemberDto(user_id, user_id, None, connected=True, bot=False)


def _installed(name: str) -> Game[Any]:
    broken: dict[str, BaseException] = {}
    games = installed_games(broken.__setitem__)
    if name in broken:
        broken[name].add_note(f"The game `{name}` is installed, but failed to load.")
        raise broken[name]
    if name not in games:
        raise LookupError(f"No game `{name}` is installed. These are: {', '.join(games)}.")
    return games[name]
