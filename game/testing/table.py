"""One session of one game, driven by a test."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any, Self

import msgspec
from msgspec.structs import fields, replace

from game.core import finish
from game.core.apply import guarded
from game.core.bots import think
from game.core.draft import Draft, draft_of
from game.core.loading import load
from game.core.model.inputs import (
    Command,
    ConnectionEnded,
    Context,
    Create,
    Input,
    Join,
    Policy,
    Refresh,
    Resume,
    Wake,
)
from game.core.model.session import DEFAULT_ROOM, Session, hash_token
from game.core.model.step import SessionMessage, Step
from game.core.views import encode_state, state_for
from game.history.entries import entries_in, header_of, read_export
from game.history.randomness import StepRandom
from game.history.recording import record, stored_unchanged, take_step
from game.history.replay import Replay
from game.plugins.catalog import checked, installed_games
from game.rules.contract import Game
from game.testing.random_moves import random_move
from game.testing.replaying import replayed_steps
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


Rules = str | type[Game[Any]] | Game[Any]


class Table:
    """A session of a game, given as its class, an instance or its installed name. The first player presides.

    A refused command raises its Refusal, and a hook that crashes raises its own exception. After every step
    the state is stored and loaded again, and must come back equal.
    """

    _session: Session

    def __init__(
        self,
        game: Rules,
        president: str,
        *others: str,
        options: Mapping[str, Any] | None = None,
        room_options: RoomOptions = DEFAULT_ROOM,
        seed: int = 0,
        state: Any = None,
    ) -> None:
        name = game if isinstance(game, str) else "game"
        self._begin(Context({name: _rules_of(game)}, Policy(), START_MS, Random()), seed)
        self._inboxes[president] = []
        create = Create(
            president, president, _member(president), "test", name, dict(options or {}), room_options
        )
        step = take_step(None, create, self._context())
        if step.unknown_options:
            known = ", ".join(each.encode_name for each in fields(self._games[name].options_type))
            raise ValueError(
                f"No such option: {', '.join(step.unknown_options)}. The game has: {known or 'none'}."
            )
        self._accept(step)
        for user_id in others:
            self.join(user_id)
        if state is not None:
            self._start()
            step = guarded(self._draft(), _with_state, state)
            self._record_from_here()
            record(self._session, Refresh(), self._context(), step)
            self._accept(step)

    def _begin(self, context: Context, seed: int) -> None:
        self._games, self._now, self._seed, self._random = context.games, context.now, seed, Random(seed)
        policy = Policy(context.policy.game_seconds, context.policy.grace_seconds, history_days=1)
        self._base = Context(self._games, policy, 0, StepRandom(self._random), is_strict=True)
        # A player's id is also their name, their connection and their token.
        self._inboxes: dict[str | None, list[GameEventDto | GameErrorDto]] = {None: []}
        self._offline: set[str] = set()
        self._history: list[bytes] = []  # arrays of entries, but for those that the session holds

    @classmethod
    def replay(cls, path: str | Path, until: int | None = None, *, game: Rules | None = None) -> Self:
        """The table of an exported history, at a version or at its end. A step that still fails raises."""
        header, entries = read_export(Path(path).read_text(encoding="utf-8-sig"))
        games = installed_games(lambda *_: None) | {header.game: _rules_of(game or header.game)}
        replay, table = Replay(Context(games, Policy(), 0, Random())), cls.__new__(cls)
        table._begin(replay.context, 0)
        for step in replayed_steps(replay, entries, until):
            table._session = replay.session
            table._raise_failure(step, f" after version {replay.session.version}")
            table._inboxes = {each: [] for each in replay.session.claims} | table._inboxes
            table._offline = {seat for seat, claim in replay.session.claims.items() if not claim.holder}
            for message in step.messages:
                table._deliver(message)
        table._sit_down_at(replay)
        return table

    def _sit_down_at(self, replay: Replay) -> None:
        """Give each seat the connection and the token that a Table's players have."""
        inboxes, session = self._inboxes, replay.session
        self._begin(replay.context, 0)
        self._inboxes = inboxes
        self._offline = {seat for seat, claim in session.claims.items() if not claim.holder}
        claims = {
            seat: replace(
                claim, token_hash=hash_token(seat), holder=claim.holder and seat, earlier_holders=()
            )
            for seat, claim in session.claims.items()
        }
        self._session = replace(session, claims=claims, seating=None, history=None)
        step = stored_unchanged(self._session, self._context())
        record(self._session, Refresh(), self._context(), step)
        self._accept(step)

    def write_history(self, path: str | Path) -> None:
        """Write every step so far, even one that failed, for `replay`."""
        arrays = [*self._history, *([trail.entries] if (trail := self._session.history) else [])]
        entries = [entry for array in arrays for entry in entries_in(array)]
        Path(path).write_bytes(msgspec.json.Encoder().encode_lines([header_of(entries), *entries]))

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
        self._start()
        actions = self._random.choices(list(RANDOM_ACTIONS), list(RANDOM_ACTIONS.values()), k=steps)
        for action in actions:
            if self._session.result:
                return
            with suppress(Refusal):
                self._act_at_random(action)

    def _start(self) -> None:
        if not self._session.started:
            self.send(self._session.president, "start-game")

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
        verb, body = random_move(draft.game, state_for(draft, view, user_id), user_id, self._random)
        self._apply(Command(user_id, verb, msgspec.json.encode(body)))

    def _apply(self, event: Input) -> None:
        self._accept(take_step(self._session, event, self._context()), event)

    def _accept(self, step: Step, event: Input | None = None) -> None:
        if step.write and step.write.history:
            self._history.append(zlib.decompress(step.write.history.data))
        if step.failures and step.write and step.session:  # only the history keeps it
            self._session = replace(self._session, history=step.session.history)
            self._record_from_here()
        self._raise_failure(step, f"{f' on {event}' if event else ''}, with seed={self._seed}")
        for message in step.messages:
            self._deliver(message)
        if step.refusal:
            raise step.refusal
        if step.rematch:
            raise ValueError("A Table is one session. Make another for a rematch.")
        if step.write and step.write.document and step.session:
            self._session = load(step.write.document, self._games)
        if step.thought:
            self._apply(think(step.thought, self._games))

    def _raise_failure(self, step: Step, cause: str) -> None:
        for failure in step.failures:
            failure.error.add_note(f"The game's `{failure.method}` failed{cause}.")
            raise failure.error

    def _record_from_here(self) -> None:
        """Make the next entry hold the whole session, since it will not follow from the last."""
        if trail := self._session.history:
            self._history.append(bytes(trail.entries))
        self._session = replace(self._session, history=None)

    def _deliver(self, message: SessionMessage) -> None:
        heard: GameEventDto | GameErrorDto = msgspec.json.decode(
            message.body, type=GameEventDto if message.topic == "events" else GameErrorDto
        )
        seats = [seat for connection in message.to or () for seat in self._session.seats_of(connection)]
        for user_id, inbox in self._inboxes.items():
            if user_id not in self._offline and (message.to is None or user_id in (*message.to, *seats)):
                inbox.append(heard)

    def _require_known(self, user_id: str | None) -> None:
        """Otherwise a test for secrets would pass with a misspelled name."""
        if user_id not in self._inboxes and all(each.user_id != user_id for each in self._session.members):
            raise ValueError(f"{user_id!r} is not at this table.")

    def _draft(self) -> Draft:
        return draft_of(self._session, self._context())

    def _context(self) -> Context:
        return replace(self._base, now=self._now)


def _member(user_id: str) -> MemberDto:
    return MemberDto(user_id, user_id, None, connected=True, bot=False)


def _with_state(draft: Draft, state: Any) -> Step:
    draft.method = "state_type"
    draft.accept(state)
    return finish.next_version(draft)


def _rules_of(game: Rules) -> Game[Any]:
    if isinstance(game, str):
        return _installed(game)
    return checked("game", game() if isinstance(game, type) else game)


def _installed(name: str) -> Game[Any]:
    broken: dict[str, BaseException] = {}
    games = installed_games(broken.__setitem__)
    if name in broken:
        broken[name].add_note(f"The game `{name}` is installed, but failed to load.")
        raise broken[name]
    if name not in games:
        raise LookupError(f"No game `{name}` is installed. These are: {', '.join(games)}. Or give its class.")
    return games[name]
