"""What a session does by itself, and when: the game's deadline, bots, lost seats and idleness."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter

from msgspec import UNSET
from msgspec.structs import replace

from game.core import bots, seats
from game.core.draft import Draft
from game.core.model.session import IDLE_SECONDS, Retry
from game.core.model.step import Close
from game.core.views import state_for
from game.rules.contract import View

ORPHAN_MS = 15_000  # how long a seat outlives its broker unchanged
CLOCK_SKEW_MS = 2_000  # a step that is later than now by more was taken before the clock was set back
AWAITED_SECONDS = 600
IDLE_MS = IDLE_SECONDS * 1000
FINISHED_MS = 600_000
RETRY_MS = (1_000, 5_000, 25_000, 125_000)  # after each failure of one timer; one more ends the session
EXPIRE = "expire"

# When, and what to do. One of the game's own has a name, under which it is retried if the game fails.
Timer = tuple[int, Callable[[Draft], None], str | None]


def next_timer(draft: Draft) -> Timer:
    """The earliest thing that an unfinished session waits for."""
    session = draft.session
    idle_ms = session.keep_ms if session.room_options.keep_seconds else IDLE_MS
    timer: Timer = max(session.stepped_at, draft.context.clock_jumped_at) + idle_ms, _end_idle, None
    if session.started and not session.paused and (at := draft.deadline()) is not None:
        if session.retries or session.clock:
            at = _due_at(draft, at, EXPIRE)
        if at < timer[0]:
            timer = at, _expire, EXPIRE
    if draft.seating.away or session.bot_times or session.awaited or draft.context.outages:
        return min([timer, *_timers_of_seats(draft)], key=itemgetter(0))
    return timer


def run_due_timer(draft: Draft) -> bool:
    """Run the earliest timer, if it is due."""
    at, run, name = next_timer(draft)
    if at <= draft.context.now:
        draft.timer = name
        run(draft)
    return at <= draft.context.now


def plan_bots(draft: Draft, view: View) -> dict[str, int]:
    """When each bot moves next. Other players' steps do not postpone a move that is planned."""
    session = draft.session
    if not session.started or session.result or not seats.is_attended(draft):
        return {}
    times = {}
    keeps_plans = view.phase == session.phase and draft.context.now > session.stepped_at - CLOCK_SKEW_MS
    for bot in (member.user_id for member in session.members if member.bot):
        state = state_for(draft, view, bot)
        draft.method = "bot_pause"
        pause = draft.game.bot_pause(state, bot)
        if pause is not None:
            is_planned = keeps_plans and bot != draft.actor and bot not in session.retries
            at = draft.room.now + min(max(1, round(pause * 1000)), IDLE_MS)
            times[bot] = session.bot_times.get(bot, at) if is_planned else at
    return times


def retries_after_step(draft: Draft) -> dict[str, Retry]:
    """A new state resets a bot's failures. A deadline's failures count for as long as it is overdue."""
    retry = draft.session.retries.get(EXPIRE)
    overdue = retry and (deadline := draft.deadline()) is not None and deadline <= draft.room.now
    return {EXPIRE: retry} if retry and overdue else {}


def _timers_of_seats(draft: Draft) -> Iterator[Timer]:
    session = draft.session
    if draft.context.outages and (orphans := draft.orphans()):
        yield min(orphans.values()) + _orphan_ms(draft), _drop_orphans, None
    for user_id, claim in draft.seating.away.items():
        if claim.lost_at is not None:
            lost = [seat for seat, other in session.claims.items() if other.lost_at == claim.lost_at]
            at = draft.wait_ends(claim.lost_at, session.room_options.drop_delay_seconds)
            yield at, partial(seats.drop, user_ids=lost), None
        if removed_at := draft.grace_ends(user_id):
            yield removed_at, partial(seats.remove, user_id=user_id, reason="timed-out"), None
    presidents = session.claims.get(session.president)
    missed_since = presidents.dropped_at if presidents else session.awaited and session.created_at
    if missed_since and (seconds := seats.handover_seconds(session)) and seats.heir(draft):
        yield draft.wait_ends(missed_since, seconds), seats.pass_presidency, None
    if session.awaited:
        at = draft.wait_ends(session.created_at, AWAITED_SECONDS)
        yield at, partial(seats.stop_awaiting, user_ids=session.people), None
    for bot, at in () if session.paused else session.bot_times.items():
        yield _due_at(draft, at, bot), partial(bots.ask, bot=bot), bot


def _orphan_ms(draft: Draft) -> int:
    return max(ORPHAN_MS, round(draft.session.room_options.drop_delay_seconds * 1000))


def _due_at(draft: Draft, at: int, name: str) -> int:
    """The real time for one of the game's own timers."""
    retries = draft.session.retries
    return (max(at, retries[name].at) if name in retries else at) + draft.context.now - draft.room.now


def _end_idle(draft: Draft) -> None:
    seats.end(draft, "idle")
    # A kept room's time is up too, so it does not last as long again.
    draft.change(room_options=replace(draft.session.room_options, keep_seconds=UNSET), quota="")


def _expire(draft: Draft) -> None:
    deadline = draft.deadline() or 0
    draft.run("expire", draft.game.expire)
    if (later := draft.deadline()) is not None and later <= deadline and not draft.result():
        draft.method = "expire"
        raise ValueError("the state that `expire` returns must have a later deadline, or none")


def _drop_orphans(draft: Draft) -> None:
    lost = [seat for seat, since in draft.orphans().items() if since + _orphan_ms(draft) <= draft.context.now]
    holders = {draft.session.claims[seat].holder for seat in lost}
    # Their broker may only have been paused.
    draft.closes += tuple(Close(holder, come_back=True) for holder in holders if holder)
    seats.drop(draft, lost)
