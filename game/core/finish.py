"""Turns a draft into a step. All that can fail is done here, before anything is stored."""

from operator import attrgetter

from msgspec.structs import force_setattr, replace

from game.core import deadlines, seats
from game.core.draft import Draft, encode
from game.core.model.seating import document_start
from game.core.model.session import Progress, Session, keys_of
from game.core.model.step import Step
from game.core.views import encode_states
from game.store.queues import QueuedMessage
from game.store.sessions import Key, Write
from game.wire.dto import Phase

DISTANT_MS = 10_000

_progress_of = attrgetter(*Progress.__struct_fields__)


def next_version(draft: Draft) -> Step:
    before, now = draft.before, draft.context.now
    if draft.session.started and not draft.session.result:
        if result := draft.result():
            seats.finish(draft, result)
        elif draft.is_contest() != draft.session.is_contest:
            draft.change(is_contest=not draft.session.is_contest)
    session, view = draft.session, draft.view()
    after = draft.session = replace(
        session,
        stored_keys=None,
        history=None,
        seating=draft.seating,
        state=draft.state_json,
        live_state=draft.state,
        requests=draft.requests,
        is_listed=session.room_options.listed and seats.is_open(draft) and seats.is_attended(draft),
        bot_times=deadlines.plan_bots(draft, view) if draft.seating.has_bots else {},
        retries=session.retries and deadlines.retries_after_step(draft),
        version=before.version + 1,
        phase=view.phase if type(view.phase) is Phase else Phase(view.phase),
        writer=draft.context.broker_id,
        stepped_at=before.stepped_at if before.result else now,
        recovered_at=draft.recovered_at,
    )
    wake_at = (
        now + (after.keep_ms or deadlines.FINISHED_MS) if after.result else deadlines.next_timer(draft)[0]
    )
    if now + DISTANT_MS < before.wake_at < wake_at and not after.result:
        wake_at = before.wake_at  # one early wake costs the store less than moving the deadline at every step
    states = encode_states(draft, view)
    keys_may_differ = session is not before or before.phase is not after.phase or bool(before.stored_keys)
    write = _write(draft, wake_at, keys_may_differ)
    if ends_game := after.result is not before.result:
        write.final = True
        if queue := draft.context.policy.results:
            write.messages = [_result_message(after).put_on(queue)]
    return Step(
        after, write, draft.messages, states, draft.closes, draft.actor, draft.is_secret, ends_game, view
    )


def quietly(draft: Draft) -> Step:
    """Store a change that no state shows, if there is one. The version stays."""
    before = draft.before
    wake_at = before.wake_at if before.result else deadlines.next_timer(draft)[0]
    if wake_at == before.wake_at and draft.session is before:
        return Step(before, user_id=draft.actor)
    draft.session = replace(
        draft.session,
        stored_keys=None,
        history=None,
        seating=draft.seating,
        quiet_steps=before.quiet_steps + 1,
    )
    return Step(draft.session, _write(draft, wake_at, True), user_id=draft.actor, thought=draft.thought)


def deletion(session: Session) -> Step:
    return Step(None, Write(session.id, session.revision, 0, None, removed=_stored_keys(session)))


def _write(draft: Draft, wake_at: int, keys_may_differ: bool) -> Write:
    before, after = draft.before, draft.session
    force_setattr(after, "wake_at", wake_at)  # nobody else has seen this copy yet
    document = document_start(after) + encode(Progress(*_progress_of(after)))[1:]
    revision = before.version + before.quiet_steps
    write = Write(after.id, revision, revision + 1, document, wake_at, wake_at != before.wake_at)
    if keys_may_differ:
        old, new = _stored_keys(before), keys_of(after)
        write.added, write.removed, write.caps = new - old, old - new, draft.caps
    return write


def _result_message(session: Session) -> QueuedMessage:
    body = {
        "sessionId": session.id,
        "game": session.game,
        "result": session.result,
        "members": session.members,
        "finishedAtMs": session.stepped_at,
    }
    return QueuedMessage(f"result-{session.id}", {"content-type": "application/json"}, encode(body))


def _stored_keys(session: Session) -> set[Key]:
    return session.stored_keys or keys_of(session)
