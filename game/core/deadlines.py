"""What a session does by itself, and when: the game's deadline, bots, lost seats and idleness."""

from collections.abc import Callable, Iterator
from operator import itemgetter

from msgspec import UNSET
from msgspec.structs import replace

from game.core import bots, seats
from game.core.draft import Draft
from game.core.model.session import IDLE_SECONDS, Claim, Retry, Session
from game.core.model.step import Close
from game.core.views import state_for
from game.rules.contract import View

ORPHAN_MS = 15_000  # how long a seat outlives its broker unchanged
CLOCK_SKEW_MS = 2_000  # a step that is later than now by more was taken before the clock was set back
HANDOVER_SECONDS = 15
AWAITED_SECONDS = 600
IDLE_MS = IDLE_SECONDS * 1000
FINISHED_MS = 600_000
RETRY_MS = (1_000, 5_000, 25_000, 125_000)  # after each failure of one timer; one more ends the session
EXPIRE = "expire"

Timer = tuple[int, str, Callable[[Draft, str], None]]  # when, for whom, and what to do


def next_timer(draft: Draft) -> Timer:
    """The earliest thing that an unfinished session waits for."""
    session = draft.session
    keep = session.room_options.keep_seconds
    idle_at = max(session.stepped_at, draft.context.clock_jumped_at) + (
        round(keep * 1000) if keep else IDLE_MS
    )
    timer: Timer = idle_at, "", _end_idle
    deadline = draft.deadline() if session.started and not session.paused else None
    if deadline is not None and (at := _due_at(draft, deadline, EXPIRE)) < timer[0]:
        timer = at, EXPIRE, _expire
    if draft.seating.away or session.bot_times or session.awaited or draft.context.outages:
        return min([timer, *_timers_of_seats(draft)], key=itemgetter(0))
    return timer


def finished_ms(session: Session) -> int:
    """How long a finished session lasts."""
    return round((session.room_options.keep_seconds or 0) * 1000) or FINISHED_MS


def run_due_timer(draft: Draft) -> bool:
    """Run the earliest timer, if it is due."""
    at, name, run = next_timer(draft)
    if at <= draft.context.now:
        draft.timer = name if run in _GAMES_OWN else None
        run(draft, name)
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
    if draft.context.outages and (orphans := draft.orphans()):
        yield min(orphans.values()) + _orphan_ms(draft), "", _drop_orphans
    for user_id, claim in draft.seating.away.items():
        yield from _timers_while_away(draft, user_id, claim)
    if draft.session.awaited:
        yield from _timers_of_awaited(draft)
    if not draft.session.paused:
        for bot, at in draft.session.bot_times.items():
            yield _due_at(draft, at, bot), bot, bots.ask


def _timers_while_away(draft: Draft, user_id: str, claim: Claim) -> Iterator[Timer]:
    session, grace = draft.session, draft.own_grace_seconds()
    if claim.lost_at is not None:
        yield draft.wait_ends(claim.lost_at, session.room_options.drop_delay_seconds), user_id, _drop_lost
    if claim.dropped_at is not None:
        if at := draft.grace_ends(user_id, draft.context.policy.grace_seconds if grace is None else grace):
            yield at, user_id, _time_out
        if user_id == session.president and seats.hands_over(session) and (heir := seats.heir(draft)):
            yield draft.wait_ends(claim.dropped_at, HANDOVER_SECONDS), heir, _hand_over


def _timers_of_awaited(draft: Draft) -> Iterator[Timer]:
    session = draft.session
    yield draft.wait_ends(session.created_at, AWAITED_SECONDS), "", _stop_awaiting
    if (
        session.president not in session.claims
        and session.room_options.handover
        and (heir := seats.heir(draft))
    ):
        yield draft.wait_ends(session.created_at, HANDOVER_SECONDS), heir, _hand_over


def _orphan_ms(draft: Draft) -> int:
    return max(ORPHAN_MS, round(draft.session.room_options.drop_delay_seconds * 1000))


def _due_at(draft: Draft, at: int, name: str) -> int:
    """The real time for one of the game's own timers."""
    retries = draft.session.retries
    return (max(at, retries[name].at) if name in retries else at) + draft.context.now - draft.room.now


def _end_idle(draft: Draft, _: str) -> None:
    seats.end(draft, "idle")
    # A kept room's time is up too, so it does not last as long again.
    draft.change(room_options=replace(draft.session.room_options, keep_seconds=UNSET), quota="")


def _stop_awaiting(draft: Draft, _: str) -> None:
    seats.stop_awaiting(draft, draft.session.people)


def _expire(draft: Draft, _: str) -> None:
    deadline = draft.deadline() or 0
    draft.run("expire", draft.game.expire)
    if (later := draft.deadline()) is not None and later <= deadline and not draft.result():
        draft.method = "expire"
        raise ValueError("the state that `expire` returns must have a later deadline, or none")


def _drop_orphans(draft: Draft, _: str) -> None:
    lost = [seat for seat, since in draft.orphans().items() if since + _orphan_ms(draft) <= draft.context.now]
    holders = {draft.session.claims[seat].holder for seat in lost}
    # Their broker may only have been paused.
    draft.closes += tuple(Close(holder, come_back=True) for holder in holders if holder)
    seats.drop(draft, lost)


def _drop_lost(draft: Draft, user_id: str) -> None:
    claims = draft.session.claims
    seats.drop(draft, [seat for seat, claim in claims.items() if claim.lost_at == claims[user_id].lost_at])


def _time_out(draft: Draft, user_id: str) -> None:
    seats.remove(draft, user_id, "timed-out")


def _hand_over(draft: Draft, heir: str) -> None:
    draft.change(president=heir)


_GAMES_OWN = _expire, bots.ask  # these are retried if the game fails; the others take effect anyway
