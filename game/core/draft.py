"""A step in progress. Every call to a game goes through here, and what it returns is checked."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from game.core.inputs import Context
from game.core.session import Session, broker_of
from game.core.step import Close, Message, encode_error
from game.dto import GameEventDto, Phase, Result
from game.errors import ErrorType, Refusal
from game.rules.contract import Announcement, Event, Game, Outcome, Room, View

GAME_ERROR = "game-error"  # the reason for ending a session whose game keeps failing

encode = msgspec.json.Encoder().encode


class _NoGame(Game[Any]):
    """Takes the place of a game that keeps failing, so that its session can end."""

    state_type = Any

    def setup(self, options: Any) -> None:
        pass

    def view(self, state: Any, room: Room) -> View:
        return View(board=None)


NO_GAME = _NoGame()


class Draft:
    """A session with the changes of one step. The session that it began from stays as it was."""

    messages: tuple[Message, ...] = ()
    closes: tuple[Close, ...] = ()
    actor: str | None = None  # the seat that the step is for
    refuses_in_public = False  # once a command's seat is known
    is_secret = False  # who sent the command

    # For when the game fails:
    method = ""  # the last of its methods that was called
    timer: str | None = None  # the timer of its own that is running
    must_take_effect = False
    skips_hooks = False

    def __init__(self, session: Session, context: Context) -> None:
        self.before = self.session = session
        self.context = context
        broken = session.result and session.result.reason == GAME_ERROR
        self.game = NO_GAME if broken else context.games[session.game]
        self.state, self.state_json = session.live_state, session.state
        self.requests = session.requests
        recovered_at = max(session.recovered_at, context.clock_jumped_at)
        if context.outages or session.writer != context.broker_id:
            recovered_at = max(
                recovered_at, context.down_since(session.writer) or 0, *self.orphans().values()
            )
        game_ms = round(context.policy.game_seconds * 1000)
        self.room = Room(
            session.members,
            session.president,
            context.now,
            context.random,
            game_ms,
            recovered_at,
            session.former_members,
        )

    def orphans(self) -> dict[str, int]:
        """The seats held through a broker that is gone, and since when."""
        return {
            user_id: since
            for user_id, claim in self.session.claims.items()
            if claim.holder and (since := self.context.down_since(broker_of(claim.holder)))
        }

    def change(self, **fields: Any) -> None:
        session = self.session = replace(self.session, **fields)
        self.room = replace(
            self.room,
            members=session.members,
            president=session.president,
            former_members=session.former_members,
        )

    def wait_ends(self, since: int, seconds: float) -> int:
        """Nobody can resume while the broker or its store is down, so a wait for that starts again after."""
        return max(since, self.room.recovered_at, self.context.store_failed_at) + round(seconds * 1000)

    def own_grace_seconds(self) -> float | None:
        """The room's, or the game's. None where the broker's applies."""
        seconds = self.session.room_options.grace_seconds
        return self.game.grace_seconds if seconds is None and self.session.started else seconds

    def announce(self, event: Event, reason: str | None = None, to: tuple[str, ...] | None = None) -> None:
        body = encode_error(event, self.session.id, event.user_id, self.context.policy, reason)
        self.messages += (Message("errors", body, to),)

    def message_of(self, announcement: Announcement) -> Message:
        name, to = _require(tuple[str, list[str] | None], (announcement.name, announcement.to))
        body = encode(GameEventDto(name, None if announcement.anonymous else self.actor, announcement.data))
        if to is None:
            return Message("events", body)
        holders = {claim.holder for user_id, claim in self.session.claims.items() if user_id in to}
        return Message("events", body, tuple(sorted(filter(None, holders))))

    def call(
        self, method: str, function: Callable[..., Any], *arguments: Any, may_refuse: bool = False
    ) -> Any:
        self.method = method
        try:
            return function(*arguments)
        except Refusal as refusal:
            if not may_refuse:
                raise TypeError(f"{method} cannot raise a Refusal") from refusal
            if not isinstance(refusal.error_type, ErrorType):
                raise TypeError("a Refusal's code must be a game.ErrorType") from refusal
            _require(tuple[str, str | None], (refusal.message, refusal.reason))
            raise

    def run(self, method: str, rule: Callable[..., Any], *arguments: Any, may_refuse: bool = False) -> None:
        """Go on with the state that a rule returns."""
        self.accept(self.call(method, rule, self.state, self.room, *arguments, may_refuse=may_refuse))

    def notify(self, hook: str, *arguments: Any) -> None:
        """Tell a started game of a change that it cannot prevent."""
        self.must_take_effect = True
        if self.session.started and not self.skips_hooks:
            self.run(hook, getattr(self.game, hook), *arguments)

    def accept(self, outcome: Any) -> None:
        if isinstance(outcome, Outcome):
            for event in outcome.events:
                if isinstance(event, Announcement):
                    self.messages += (self.message_of(event),)
                else:
                    _require(tuple[str, str, str | None], (event.error_type, event.message, event.user_id))
                    self.announce(event)
            outcome = outcome.state
        state_json = encode(outcome)
        decoder_of(self.game.state_type)(state_json)  # what cannot be read back must not be stored
        self.state, self.state_json = outcome, Raw(state_json)

    def result(self) -> Result | None:
        result = self.call("result", self.game.result, self.state, self.room)
        return _require(Result, result) if result else None

    def is_contest(self) -> bool:
        return self.session.started and bool(self.call("is_contest", self.game.is_contest, self.state))

    def deadline(self) -> int | None:
        at = self.call("deadline", self.game.deadline, self.state, self.room)
        return None if at is None else max(0, int(at))

    def view(self) -> View:
        view: View = self.call("view", self.game.view, self.state, self.room)
        session = self.session
        if session.result:
            return View(
                board=view.board, private_boards=view.private_boards, phase=Phase.GAME_FINISHED, order=()
            )
        if not session.started:
            return View(board=view.board, private_boards=view.private_boards, phase=Phase.WAITING_ROOM)
        if view.stage is not None:
            _require(str, view.stage)
        if view.phase == Phase.GAME_FINISHED:  # only a result finishes a game
            return replace(view, phase=Phase.GAME_PLAYING)
        return view


decoder_of: Callable[[Any], Callable[[bytes | Raw], Any]] = cache(
    lambda kind: msgspec.json.Decoder(kind).decode
)


def _require(kind: Any, value: Any) -> Any:
    """The value as a client would read it. Raises if it is of another type, or cannot be sent."""
    return decoder_of(kind)(encode(value))
