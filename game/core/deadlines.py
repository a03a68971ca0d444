"""What a session does by itself, and when: the game's deadline, bots, lost seats and idleness."""

from collections.abc import Callable
from operator import itemgetter

from game.core import seats, verbs
from game.core.draft import Draft
from game.core.session import Retry
from game.core.step import Close
from game.core.views import state_for
from game.errors import Refusal
from game.rules.contract import View

ORPHAN_MS = 15_000  # how long a seat outlives its broker unchanged
IDLE_MS = 24 * 3_600_000
FINISHED_MS = 600_000
RETRY_MS = (1_000, 5_000, 25_000, 125_000)  # after each failure of one timer; one more ends the session
EXPIRE = "expire"

Timer = tuple[int, str, Callable[[Draft, str], None]]  # when, for whom, and what to do


def next_timer(draft: Draft) -> Timer:
    """The earliest thing that an unfinished session waits for."""
    session = draft.session
    timers: list[Timer] = [(session.stepped_at + IDLE_MS, "", _end_idle)]
    if session.started and (deadline := draft.deadline()) is not None:
        timers.append((deadline, EXPIRE, _expire))
    if draft.context.outages and (orphans := draft.orphans()):
        timers.append((min(orphans.values()) + ORPHAN_MS, "", _drop_orphans))
    for user_id, claim in session.claims.items():
        if claim.dropped_at is not None:
            timers.append((grace_end(draft, claim.dropped_at), user_id, seats.remove))
    for bot, at in session.bot_times.items():
        timers.append((at, bot, _play_bot))
    if session.retries:
        timers = [_after_retry(timer, session.retries) for timer in timers]
    return min(timers, key=itemgetter(0))


def run_next_timer(draft: Draft) -> int:
    """Run the earliest timer if it is due. Returns its time."""
    at, name, run = next_timer(draft)
    if at <= draft.room.now:
        draft.timer = name if run in _GAMES_OWN else None
        run(draft, name)
    return at


def grace_end(draft: Draft, dropped_at: int) -> int:
    own = draft.game.grace_seconds if draft.session.started else None
    seconds = draft.context.policy.grace_seconds if own is None else own
    # Nobody can resume while the broker or its store is down, so a grace starts again after that.
    return max(dropped_at, draft.room.recovered_at, draft.context.store_failed_at) + round(seconds * 1000)


def plan_bots(draft: Draft, view: View) -> dict[str, int]:
    """When each bot moves next. Other players' steps do not postpone a move that is planned."""
    session = draft.session
    if not session.started or session.result or not any(claim.holder for claim in session.claims.values()):
        return {}
    times = {}
    for bot in (member.user_id for member in session.members if member.bot):
        pause = draft.call("bot_pause", draft.game.bot_pause, state_for(draft, view, bot), bot)
        if pause is not None:
            is_planned = bot != draft.actor and bot not in session.retries and view.phase == session.phase
            at = draft.room.now + min(max(1, round(pause * 1000)), IDLE_MS)
            times[bot] = session.bot_times.get(bot, at) if is_planned else at
    return times


def retries_after_step(draft: Draft) -> dict[str, Retry]:
    """A bot starts afresh in a new state. A deadline's failures count for as long as it is overdue."""
    retry = draft.session.retries.get(EXPIRE)
    overdue = retry and (deadline := draft.deadline()) is not None and deadline <= draft.room.now
    return {EXPIRE: retry} if retry and overdue else {}


def _after_retry(timer: Timer, retries: dict[str, Retry]) -> Timer:
    at, name, run = timer
    return (max(at, retries[name].at), name, run) if name in retries and run in _GAMES_OWN else timer


def _end_idle(draft: Draft, _: str) -> None:
    seats.end(draft, "idle")


def _expire(draft: Draft, _: str) -> None:
    deadline = draft.deadline() or 0
    draft.run("expire", draft.game.expire)
    if (later := draft.deadline()) is not None and later <= deadline and not draft.result():
        draft.method = "expire"
        raise ValueError("the state that `expire` returns must have a later deadline, or none")


def _drop_orphans(draft: Draft, _: str) -> None:
    lost = [seat for seat, since in draft.orphans().items() if since + ORPHAN_MS <= draft.room.now]
    holders = {draft.session.claims[seat].holder for seat in lost}
    # Their broker may only have been paused.
    draft.closes += tuple(Close(holder, come_back=True) for holder in holders if holder)
    seats.drop(draft, lost)


def _play_bot(draft: Draft, bot: str) -> None:
    state = state_for(draft, draft.view(), bot)
    verb, body = draft.call("bot_move", draft.game.bot_move, state, bot, draft.context.random)
    draft.actor = bot
    try:
        verbs.perform(draft, bot, verb, body)
    except Refusal as refusal:
        draft.method = "bot_move"
        raise ValueError(f"the bot's {verb!r} was refused") from refusal


_GAMES_OWN = _expire, _play_bot  # the others take effect even if the game fails
