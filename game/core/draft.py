"""A step in progress. It calls the game, and checks what that returns."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec
from msgspec import UNSET, Raw, Struct
from msgspec.structs import replace

from game.core.model.inputs import Context
from game.core.model.seating import Seating, seating_of
from game.core.model.session import Session, broker_of
from game.core.model.step import Close, SessionMessage, Thought, encode_error
from game.rules.contract import Announcement, Event, Game, Move, Outcome, Room, View
from game.wire.dto import GameEventDto, Phase, Result
from game.wire.errors import ErrorType, Refusal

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


class Draft(Struct, gc=False):
    """A session with the changes of one step. The session that it began from stays as it was."""

    before: Session
    session: Session
    context: Context
    game: Game[Any]
    room: Room
    seating: Seating
    state: Any
    state_json: Raw
    requests: dict[str, tuple[str, ...]]
    recovered_at: int  # in real time, as is `context.now`; the times in `room` are the game's
    messages: tuple[SessionMessage, ...] = ()
    closes: tuple[Close, ...] = ()
    caps: tuple[tuple[str, int], ...] = ()  # indexes that must hold fewer keys than this
    actor: str | None = None  # the seat that the step is for
    refuses_in_public: bool = False  # once a command's seat is known
    is_secret: bool = False  # who sent the command
    thought: Thought | None = None
    # For when the game fails:
    method: str = ""  # the last of its methods that was called
    timer: str | None = None  # the timer of its own that is running
    must_take_effect: bool = False
    skips_hooks: bool = False

    def orphans(self) -> dict[str, int]:
        """The seats held through a broker that is gone, and since when."""
        return {
            user_id: since
            for user_id, claim in self.session.claims.items()
            if claim.holder and (since := self.context.down_since(broker_of(claim.holder)))
        }

    def change(self, **fields: Any) -> None:
        session = self.session = replace(self.session, **fields)
        self.seating = seating_of(session)
        self.room = replace(
            self.room,
            members=session.members,
            president=session.president,
            former_members=session.former_members,
            options=session.room_options,
        )

    def wait_ends(self, since: int, seconds: float) -> int:
        """Nobody can resume while the broker or its store is down, so a wait for that starts again after."""
        return max(since, self.recovered_at, self.context.store_failed_at) + round(seconds * 1000)

    def grace_ends(self, user_id: str) -> int | None:
        """When a dropped seat is removed. None while it is kept for its person however long they take."""
        session, dropped_at = self.session, self.session.claims[user_id].dropped_at
        is_kept_alone = session.keep_ms and len(session.claims) == 1
        has_stand_in = any(each.stand_in for each in session.members if each.user_id == user_id)
        if dropped_at is None or session.paused or is_kept_alone or has_stand_in:
            return None
        since = max(dropped_at, session.clock.unpaused_at if session.clock else 0)
        own = self.own_grace_seconds()
        return self.wait_ends(since, self.context.policy.grace_seconds if own is None else own)

    def own_grace_seconds(self) -> float | None:
        """The room's, or the game's. None where the broker's applies."""
        options = self.session.room_options
        if len(self.session.claims) == 1 and options.alone_grace_seconds is not UNSET:
            return options.alone_grace_seconds
        seconds = options.grace_seconds
        return self.game.grace_seconds if seconds is None and self.session.started else seconds

    def announce(self, event: Event, reason: str | None = None, to: tuple[str, ...] | None = None) -> None:
        body = encode_error(event, self.session.id, event.user_id, self.context.policy, reason)
        self.messages += (SessionMessage("errors", body, to),)

    def message_of(self, announcement: Announcement) -> SessionMessage:
        name, to = require(tuple[str, list[str] | None], (announcement.name, announcement.to))
        sender = None if announcement.anonymous else self.actor
        body = encode(GameEventDto(name, sender, announcement.data, private=to is not None))
        if to is None:
            return SessionMessage("events", body)
        holders = {claim.holder for user_id, claim in self.session.claims.items() if user_id in to}
        return SessionMessage("events", body, tuple(sorted(filter(None, holders))))

    def run(self, method: str, rule: Callable[..., Any], *arguments: Any) -> None:
        """Go on with the state that a rule returns."""
        self.method = method
        self.accept(rule(self.state, self.room, *arguments))

    def play(self, verb: str, move: Move[Any], user_id: str, body: object) -> None:
        if move.president_only:
            self.require_president(user_id)
        if not self.session.started:
            raise Refusal(ErrorType(move.too_early), "The game has not started.")
        if self.session.paused:
            raise Refusal(ErrorType.WRONG_GAME_STATE, "The game is paused.", "paused")
        self.method = verb
        self.accept(move.rule(self.state, self.room, user_id, body))

    def require_president(self, user_id: str) -> None:
        if user_id != self.session.president:
            name = self.room.name_of(self.session.president)
            raise Refusal(ErrorType.NOT_PRESIDENT, f"Only {name} can do that.")

    def notify(self, hook: str, *arguments: Any) -> None:
        """Tell a started game of a change that it cannot prevent."""
        self.must_take_effect = True
        if self.session.started and not self.session.result and not self.skips_hooks:
            self.run(hook, getattr(self.game, hook), *arguments)

    def accept(self, outcome: Any) -> None:
        if isinstance(outcome, Outcome):
            for event in outcome.events:
                if isinstance(event, Announcement):
                    self.messages += (self.message_of(event),)
                else:
                    require(tuple[str, str, str | None], (event.error_type, event.message, event.user_id))
                    self.announce(event)
            outcome = outcome.state
        state_json = encode(outcome)
        state = decoder_of(self.game.state_type)(state_json)  # play goes on as it would after a restart
        if state != outcome:
            if self.context.is_strict:
                raise AssertionError(
                    f"The state does not survive storage. It was\n{outcome!r}\nand came back as\n{state!r}"
                )
            state_json = encode(state)
        self.state, self.state_json = state, Raw(state_json)

    def result(self) -> Result | None:
        self.method = "result"
        result = self.game.result(self.state, self.room)
        return require(Result, result) if result else None

    def is_contest(self) -> bool:
        self.method = "is_contest"
        return self.session.started and bool(self.game.is_contest(self.state))

    def deadline(self) -> int | None:
        self.method = "deadline"
        at = self.game.deadline(self.state, self.room)
        return None if at is None else max(0, int(at))

    def view(self) -> View:
        self.method = "view"
        session, view = self.session, self.game.view(self.state, self.room)
        if session.result:
            return View(
                board=view.board, private_boards=view.private_boards, phase=Phase.GAME_FINISHED, order=()
            )
        if not session.started:
            return View(board=view.board, private_boards=view.private_boards, phase=Phase.WAITING_ROOM)
        if view.stage is not None:
            require(str, view.stage)
        if view.phase == Phase.GAME_FINISHED:  # only a result finishes a game
            return replace(view, phase=Phase.GAME_PLAYING)
        return view


def draft_of(session: Session, context: Context) -> Draft:
    is_broken = session.result and session.result.reason == GAME_ERROR
    game = NO_GAME if is_broken else context.games[session.game]
    room = Room(
        session.members,
        session.president,
        context.now,
        context.random,
        round(context.policy.game_seconds * 1000),
        session.recovered_at,
        session.former_members,
        session.room_options,
    )
    seating = session.seating or seating_of(session)
    draft = Draft(
        session,
        session,
        context,
        game,
        room,
        seating,
        session.live_state,
        session.state,
        session.requests,
        session.recovered_at,
    )
    if context.outages or context.clock_jumped_at or session.writer != context.broker_id:
        orphaned = draft.orphans().values() if context.outages else ()
        outages = context.clock_jumped_at, context.down_since(session.writer) or 0, *orphaned
        draft.recovered_at = max(session.recovered_at, *outages)
        draft.room = replace(room, recovered_at=draft.recovered_at)
    if session.clock:
        draft.room = session.clock.applied_to(draft.room)
    return draft


decoder_of: Callable[[Any], Callable[[bytes | Raw], Any]] = cache(
    lambda kind: msgspec.json.Decoder(kind).decode
)


def require(kind: Any, value: Any) -> Any:
    """The value as a client would read it. Raises if it is of another type, or cannot be sent."""
    return decoder_of(kind)(encode(value))
