"""Turns a draft into a step. All that can fail is done here, before anything is stored."""

from msgspec.structs import force_setattr, replace

from game.core import deadlines
from game.core.draft import Draft, encode
from game.core.session import Session, keys_of
from game.core.step import Step
from game.core.views import encode_states
from game.dto import Phase
from game.store.contract import Write


def next_version(draft: Draft, caps: tuple[tuple[str, int], ...] = ()) -> Step:
    before, session, now = draft.before, draft.session, draft.room.now
    if session.started and not session.result and (result := draft.result()):
        draft.change(result=result)
    view = draft.view()
    has_bots = len(session.members) > len(session.claims)
    after = draft.session = replace(
        draft.session,
        state=draft.state_json,
        live_state=None,
        bot_times=deadlines.plan_bots(draft, view) if has_bots else {},
        retries=session.retries and deadlines.retries_after_step(draft),
        version=before.version + 1,
        phase=view.phase if type(view.phase) is Phase else Phase(view.phase),
        writer=draft.context.broker_id,
        stepped_at=now,
        recovered_at=draft.room.recovered_at,
    )
    write = _write(draft, now + deadlines.FINISHED_MS if after.result else deadlines.next_timer(draft)[0])
    if before.claims is not after.claims or before.phase is not after.phase or after.result:
        old, new = keys_of(before), keys_of(after)
        write.added, write.removed, write.caps = new - old, old - new, caps
    return Step(after, write, draft.messages, encode_states(draft, view), draft.closes, draft.actor)


def reschedule(draft: Draft, wake_at: int) -> Step:
    """Only the timers change: the version stays, and nobody is told."""
    if wake_at == draft.before.wake_at and draft.session is draft.before:
        return Step(draft.before)
    draft.session = replace(draft.session, live_state=None)
    return Step(draft.session, _write(draft, wake_at))


def deletion(session: Session) -> Step:
    return Step(None, Write(session.id, session.version, 0, None, removed=keys_of(session)))


def _write(draft: Draft, wake_at: int) -> Write:
    before, after = draft.before, draft.session
    force_setattr(after, "wake_at", wake_at)  # nobody else has seen this copy yet
    document = encode(after)
    force_setattr(after, "live_state", draft.state)
    return Write(after.id, before.version, after.version, document, wake_at, wake_at != before.wake_at)
