"""The core's entry: an input gives a step, whatever the game does."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec import EncodeError
from msgspec.structs import replace

from game.core import bots, commands, deadlines, entrances, finish, seats
from game.core.draft import GAME_ERROR, NO_GAME, Draft, decoder_of, draft_of, encode, require
from game.core.model import inputs
from game.core.model.session import Retry, Session
from game.core.model.step import GameFailure, SessionMessage, Step, encode_error
from game.core.room import door
from game.core.views import encode_state
from game.plugins.budget import budgeted
from game.wire.dto import Result
from game.wire.errors import ErrorType, Refusal


def apply(session: Session | None, event: inputs.Input, context: inputs.Context) -> Step:
    """What to store, if anything, and what to send to whom, already encoded."""
    if isinstance(event, inputs.Create):
        session = entrances.empty_session(event, context)
    if session is None:
        return Step(None, refusal=_no_session(event))
    draft = draft_of(session, context)
    step = guarded(draft, _decide, event)
    return _recover(draft, event, step) if step.failures else step


def guarded(draft: Draft, decide: Callable[[Draft, Any], Step], argument: object) -> Step:
    """The guard around a game: whatever it raises costs this step only."""
    try:
        try:
            return budgeted(draft.before.game, decide, draft, argument)
        except Refusal as refusal:
            return _refused(draft, refusal)
    except BaseException as error:  # SystemExit too
        bug = Refusal(
            ErrorType.INTERNAL_SERVER_ERROR, "The game has a bug. Nothing has changed.", "game-failed"
        )
        failures = [GameFailure(draft.before.game, draft.method, error)]
        return Step(
            _as_stored(draft), user_id=draft.actor, is_secret=draft.is_secret, refusal=bug, failures=failures
        )


def _refused(draft: Draft, refusal: Refusal) -> Step:
    if draft.must_take_effect:
        raise TypeError(f"{draft.method} cannot raise a Refusal here")
    if not isinstance(refusal.error_type, ErrorType):
        raise TypeError("a Refusal's code must be a game.ErrorType")
    require(tuple[str, str | None], (refusal.message, refusal.reason))
    refusal.__traceback__ = refusal.__context__ = None  # its frames would lead back to the step, in a cycle
    step = Step(_as_stored(draft), user_id=draft.actor, is_secret=draft.is_secret, refusal=refusal)
    if draft.refuses_in_public:
        body = encode_error(refusal, draft.before.id, draft.actor, draft.context.policy, refusal.reason)
        step.messages = [SessionMessage("errors", body, is_refusal=True)]
    return step


def _decide(draft: Draft, event: inputs.Input) -> Step:
    if isinstance(event, inputs.Command):
        return commands.run(draft, event)
    if isinstance(event, inputs.Entrance):
        return entrances.enter(draft, event)
    session = draft.before
    if isinstance(event, inputs.Watch):
        if event.is_outsider:
            door.require_may_watch(session, event.identity)
        return Step(session, reply=encode_state(draft, None))
    if isinstance(event, inputs.Delete) and (session.result or not event.only_if_finished):
        return finish.deletion(session)
    if isinstance(event, inputs.Decline) and event.user_id in session.people - session.claims.keys():
        seats.stop_awaiting(draft, [event.user_id])
        return finish.next_version(draft)
    return _after_the_end(draft, event) if session.result else _before_the_end(draft, event)


def _before_the_end(draft: Draft, event: inputs.Input) -> Step:
    draft.must_take_effect = isinstance(event, inputs.Wake | inputs.BotMove | inputs.ConnectionEnded)
    match event:
        case inputs.Wake():
            if not deadlines.run_due_timer(draft) or draft.thought:
                return finish.quietly(draft)
        case inputs.BotMove() if draft.session.bot_times.get(event.bot) == event.due:
            if not bots.play(draft, event):
                draft = draft_of(draft.before, draft.context)
                bots.ask_again(draft, event.bot)
                return finish.quietly(draft)
        case inputs.ConnectionEnded() if held := draft.session.seats_of(event.connection):
            if draft.session.room_options.drop_delay_seconds:
                seats.note_lost_connection(draft, held)
                return finish.quietly(draft)
            seats.drop(draft, held)
        case inputs.Kick():
            seats.kick(draft, event.user_id)
        case inputs.End():
            seats.end(draft, "deleted")
        case _:
            return Step(draft.before)
    return finish.next_version(draft)


def _after_the_end(draft: Draft, event: inputs.Input) -> Step:
    match event:
        case inputs.Wake() if draft.before.wake_at <= draft.room.now:
            return finish.deletion(draft.before)
        case inputs.LinkRematch() if event.rematch != draft.before.rematch:
            draft.change(rematch=event.rematch)
            return finish.next_version(draft)
        case inputs.Kick() | inputs.End():
            raise commands.game_over()
    return Step(draft.before)


def _no_session(event: inputs.Input) -> Refusal | None:
    match event:
        case inputs.Command() | inputs.Watch() | inputs.Kick() | inputs.End():
            return Refusal(ErrorType.SESSION_NOT_FOUND, "There is no such session.")
        case inputs.Entrance():
            return entrances.not_found(event)
    return None


def _as_stored(draft: Draft) -> Session | None:
    """The session before the step, even if a rule has changed its state in place."""
    session = draft.before
    if not session.version:
        return None
    with suppress(EncodeError, TypeError, ValueError, RecursionError):
        if encode(session.live_state) == bytes(session.state):
            return session
    game = draft.context.games[session.game]  # the step may have been changing to another
    return replace(session, live_state=decoder_of(game.state_type)(session.state))


def _recover(failed: Draft, event: inputs.Input, refused: Step) -> Step:
    """A failed move is refused. A timer of the game's own is retried later, and a change of seats is made
    without the game's hooks. If that fails too, the session ends."""
    session, context = refused.session, failed.context
    if session is None or not failed.must_take_effect:
        return refused
    draft, failures = draft_of(session, context), [*refused.failures]
    draft.skips_hooks = draft.must_take_effect = True
    step = guarded(draft, _retry_later, failed.timer) if failed.timer else guarded(draft, _decide, event)
    if step.failures:
        failures += step.failures
        step = guarded(draft_of(step.session or session, context), _end_without_game, event)
    step.failures = [*failures, *step.failures]
    return step


def _retry_later(draft: Draft, timer: str) -> Step:
    retries = draft.session.retries
    failures = retries[timer].failures + 1 if timer in retries else 1
    if failures > len(deadlines.RETRY_MS):
        return _end_without_game(draft, inputs.Wake())
    retry = Retry(draft.room.now + deadlines.RETRY_MS[failures - 1], failures)
    draft.change(retries=retries | {timer: retry})
    bots.ask_again(draft, timer)  # if it is a bot's
    return finish.quietly(draft)


def _end_without_game(draft: Draft, event: inputs.Input) -> Step:
    draft.game = NO_GAME
    if isinstance(event, inputs.ConnectionEnded):
        seats.drop(draft, draft.session.seats_of(event.connection))
    seats.finish(draft, Result(GAME_ERROR))
    step = finish.next_version(draft)
    if isinstance(event, inputs.Resume):
        step.reply = encode_state(draft, None, event.token)
    return step
