"""Turns a draft into what is stored, and what is published once it has been."""

from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr, replace

from game.dto import GameErrorDto
from game.rules.contract import Event
from game.sessions.document import AnySession, encode_session, keys_of
from game.sessions.draft import Draft
from game.sessions.timers import FINISHED_MS, next_timer, plan_bots
from game.sessions.views import States, encode_states, view_of
from game.store.contract import Write


class Notice(Struct, frozen=True, omit_defaults=True):
    """A line that tells the other brokers of a step, with the document after it, or of a refusal."""

    origin: str
    version: int = 0  # 0 for a refusal
    errors: Sequence[GameErrorDto] = ()
    actor: str | None = None

    def encode(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


class Step(Struct, gc=False):
    session: AnySession | None  # None once it is deleted
    write: Write
    errors: Sequence[GameErrorDto] = ()
    states: States | None = None  # None where there is nothing to publish


def seal(before: AnySession | None, draft: Draft, caps: Collection[tuple[str, int]] = ()) -> Step:
    """Finish a step. All that can fail is done here, before anything is stored."""
    session, store = draft.session, draft.world.store
    if session.started and not session.result and (result := draft.game.result(session.state, draft.room)):
        draft.change(result=result)
    view = view_of(draft)
    bot_times = session.bot_times
    if len(session.members) > len(session.claims):
        draft.session.inherit_seating(before)  # the bots' views need it first
        bot_times = plan_bots(draft, view)
    after = draft.session = replace(
        draft.session,
        bot_times=bot_times,
        version=session.version + 1,
        phase=view.phase,
        writer=store.broker_id,
        stepped_at=draft.now,
        recovered_at=draft.room.recovered_at,
    )
    after.inherit_seating(before)
    wake_at = draft.now + FINISHED_MS if after.result else next_timer(draft)[0]
    if rescheduled := wake_at != session.wake_at:
        force_setattr(after, "wake_at", wake_at)  # nobody else has seen this copy yet
    write = Write(after.id, session.version, after.version, encode_session(after), wake_at, rescheduled)
    if before is None or before.claims is not after.claims or before.phase is not after.phase:
        old, new = keys_of(before), keys_of(after)
        write.added, write.removed, write.caps = new - old, old - new, caps
    errors = [event_dto(event, after.id) for event in draft.events] if draft.events else ()
    if store.bus:
        write.notice = Notice(store.broker_id, after.version, errors, draft.actor).encode()
    return Step(after, write, errors, encode_states(draft, view))


def event_dto(event: Event, session_id: str) -> GameErrorDto:
    return GameErrorDto(
        error_type=event.error_type,
        kind="event",
        message=event.message,
        session_id=session_id,
        user_id=event.user_id,
    )


def postponement(session: AnySession, wake_at: int) -> Step:
    """Only the deadline moves: the version stays, and nobody is told."""
    session = replace(session, wake_at=wake_at)
    return Step(
        session, Write(session.id, session.version, session.version, encode_session(session), wake_at)
    )


def deletion(session: AnySession, broker_id: str) -> Step:
    notice = Notice(broker_id, session.version + 1).encode()
    return Step(None, Write(session.id, session.version, 0, None, removed=keys_of(session), notice=notice))
