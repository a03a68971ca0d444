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
from game.core.model import inputs
from game.core.model.session import DEFAULT_ROOM, Session, hash_token
from game.core.model.step import SessionMessage, Step
from game.core.views import encode_state, state_for
from game.history.entries import Entry, entries_in
from game.history.export import header_of, line_of, read_export
from game.history.randomness import StepRandom
from game.history.recording import record, take_step
from game.history.replay import Replay, RulesChanged, from_before
from game.plugins.catalog import Catalog, checked, game_entries, installed_games
from game.rules.contract import Game
from game.testing.random_moves import random_move
from game.wire.dto import GameErrorDto, GameEventDto, GameStateDto, MemberDto, RoomOptions
from game.wire.errors import Refusal

START_MS = 1_700_000_000_000
ACTION_WEIGHTS = {"move": 80, "wait": 12, "resume": 10, "drop": 2, "say": 2, "join": 1, "leave": 0.5}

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
        self._begin({name: _rules_of(game)}, inputs.Policy(), START_MS, seed)
        self._inboxes[president] = []
        create = inputs.Create(
            president, president, _member(president), "test", name, dict(options or {}), room_options
        )
        step = take_step(None, create, self._context)
        if step.unknown_options:
            known = ", ".join(each.encode_name for each in fields(self._context.games[name].options_type))
            raise ValueError(
                f"No such option: {', '.join(step.unknown_options)}. The game has: {known or 'none'}."
            )
        self._accept(step)
        for user_id in others:
            self.join(user_id)
        if state is not None:
            self._start()
            step = guarded(draft_of(self._session, self._context), _with_state, state)
            record(None, inputs.Refresh(), self._context, step)  # as if the history began here
            self._accept(step)

    def _begin(self, games: Catalog, policy: inputs.Policy, now: int, seed: int) -> None:
        self._seed, self._random, policy = seed, Random(seed), replace(policy, history_days=1)
        self._context = inputs.Context(games, policy, now, StepRandom(self._random), is_strict=True)
        # A player's id is also their name, their connection and their token.
        self._inboxes: dict[str | None, list[GameEventDto | GameErrorDto]] = {None: []}
        self._offline: set[str] = set()
        self._history: list[Entry] = []

    @classmethod
    def replay(cls, path: str | Path, until: int | None = None, *, game: Rules | None = None) -> Self:
        """The table of an exported history, at a version; or at its end, unless a step still fails."""
        header, entries = read_export(Path(path).read_text(encoding="utf-8-sig"))
        if until is not None and not entries[0].version <= until <= entries[-1].version:
            raise ValueError(f"This history has versions {entries[0].version} to {entries[-1].version}.")
        games = installed_games(lambda *_: None) | {header.game: _rules_of(game or header.game)}
        replay, followed = Replay(inputs.Context(games, inputs.Policy(), 0, Random())), list[Entry]()
        for entry in from_before(until or 0, entries):
            if followed and followed[-1].version == until:
                break
            if followed and entry.failed and until is None:
                step = replay.try_again(entry)
                _raise_failure(step, f" after version {replay.session.version}")
                if entry is entries[-1]:  # else the game went on as if the step still failed
                    replay.session = step.session or replay.session
                    break
            try:
                replay.follow(entry)
            except RulesChanged as error:  # not a Refusal, which a test of the rules might expect
                raise ValueError(f"{error} Pass until={replay.session.version} to stop before it.") from error
            followed.append(entry)
        table = cls.__new__(cls)
        table._begin(games, replay.context.policy, replay.context.now, 0)
        table._sit_down(replay.session, followed)
        return table

    def _sit_down(self, session: Session, history: list[Entry]) -> None:
        claims = {
            seat: replace(claim, token_hash=hash_token(seat), holder=claim.holder and seat)
            for seat, claim in session.claims.items()
        }
        self._session, self._history = replace(session, claims=claims, seating=None, history=None), history
        self._inboxes |= {seat: [] for seat in claims}
        self._offline = {seat for seat, claim in claims.items() if not claim.holder}

    def write_history(self, path: str | Path) -> None:
        """Write every step so far, even one that failed, for `replay`."""
        lines = msgspec.json.encode(header_of(self._history)), *map(line_of, self._history)
        Path(path).write_bytes(b"\n".join(lines) + b"\n")

    @property
    def state(self) -> Any:
        """The game's own state, secrets and all."""
        return self._session.live_state

    def view(self, user_id: str | None = None) -> GameStateDto:
        """What a player's client has now, or a watcher's. Its `board` is plain JSON."""
        self._require_known(user_id)
        seat = user_id if any(each.user_id == user_id for each in self._session.members) else None
        return msgspec.json.decode(
            encode_state(draft_of(self._session, self._context), seat), type=GameStateDto
        )

    def messages(self, user_id: str | None = None) -> list[GameEventDto | GameErrorDto]:
        """The announcements, chat, events and public refusals that a player, or a watcher, has received."""
        self._require_known(user_id)
        return list(self._inboxes.get(user_id, ()))

    def join(self, user_id: str) -> None:
        self._inboxes.setdefault(user_id, [])
        self._apply(inputs.Join(user_id, user_id, _member(user_id)))

    def send(self, user_id: str, verb: str, /, **body: Any) -> GameStateDto:
        """Send a move or any other verb, with its fields as named on the wire. Returns the sender's view."""
        self._apply(inputs.Command(user_id, verb, msgspec.json.encode(body)))
        return self.view(user_id)

    def drop(self, user_id: str) -> None:
        """End a player's connection."""
        self._require_known(user_id)
        self._offline.add(user_id)
        self._apply(inputs.ConnectionEnded(user_id))

    def resume(self, user_id: str) -> None:
        self._apply(inputs.Resume(user_id, user_id))
        self._offline.discard(user_id)

    def advance(self, seconds: float) -> None:
        """Move the clock ahead. Deadlines, bots and grace periods each run at their own time."""
        if not seconds >= 0:
            raise ValueError("The clock only moves ahead.")
        end = self._context.now + round(seconds * 1000)
        while not self._session.result and self._session.wake_at <= end:
            self._context = replace(self._context, now=max(self._context.now, self._session.wake_at))
            self._apply(inputs.Wake())
        self._context = replace(self._context, now=end)

    def play_at_random(self, steps: int = 300) -> None:
        """Start if need be. Then move, wait, chat, drop, resume, join and leave, for at most `steps`."""
        self._start()
        actions = self._random.choices(list(ACTION_WEIGHTS), list(ACTION_WEIGHTS.values()), k=steps)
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
            until_timer = max(0, self._session.wake_at - self._context.now) / 1000
            self.advance(min(until_timer, random.choice((1, 30, 900))))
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
        draft = draft_of(self._session, self._context)
        view = draft.view()
        movers = [each for each in people if each == view.current or each in view.movers]
        user_id = self._random.choice(movers * len(people) + people)
        verb, body = random_move(draft.game, state_for(draft, view, user_id), user_id, self._random)
        self._apply(inputs.Command(user_id, verb, msgspec.json.encode(body)))

    def _apply(self, event: inputs.Input) -> None:
        self._accept(take_step(self._session, event, self._context), event)

    def _accept(self, step: Step, event: inputs.Input | None = None) -> None:
        if step.write and step.session and (trail := step.session.history):
            chunk = step.write.history
            self._history.append(entries_in(zlib.decompress(chunk.data) if chunk else trail.entries)[-1])
            if step.failures:  # the table stays where it was, so its next entry must hold a document
                self._session = replace(self._session, history=None)
        _raise_failure(step, f"{f' on {event}' if event else ''}, with seed={self._seed}")
        for message in step.messages:
            self._deliver(message)
        if step.refusal:
            raise step.refusal
        if step.rematch:
            raise ValueError("A Table is one session. Make another for a rematch.")
        if step.write and step.write.document and step.session:
            self._session = load(step.write.document, self._context.games)
        if step.thought:
            self._apply(think(step.thought, self._context.games))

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


def _raise_failure(step: Step, cause: str) -> None:
    for failure in step.failures:
        failure.error.add_note(f"The game's `{failure.method}` failed{cause}.")
        raise failure.error


def _member(user_id: str) -> MemberDto:
    return MemberDto(user_id, user_id, None, connected=True, bot=False)


def _with_state(draft: Draft, state: Any) -> Step:
    draft.method = "state_type"
    draft.accept(state)
    return finish.next_version(draft)


def _rules_of(game: Rules) -> Game[Any]:
    if not isinstance(game, str):
        return checked("game", game() if isinstance(game, type) else game)
    if game not in (entries := game_entries()):
        raise LookupError(
            f"No game `{game}` is installed. These are: {', '.join(entries)}. Or give its class."
        )
    return checked(game, entries[game].load()())
