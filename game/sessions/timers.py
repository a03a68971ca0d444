"""What a session does by itself, and when: lost seats, the game's deadline, bots, old age."""

from collections.abc import Callable

from game.rules.contract import View
from game.sessions import seats, verbs
from game.sessions.draft import Draft
from game.sessions.views import state_for, view_of

ORPHAN_MS = 15_000  # how long a seat outlives its broker, as it was
IDLE_MS = 24 * 3_600_000
FINISHED_MS = 600_000

Timer = tuple[int, Callable[[Draft], None]]


def next_timer(draft: Draft) -> Timer:
    """The earliest thing that an unfinished session waits for."""
    session = draft.session
    timer: Timer = session.stepped_at + IDLE_MS, _end_idle
    if session.started and (deadline := draft.game.deadline(session.state, draft.room)) is not None:
        timer = _earlier(timer, int(deadline), _expire)
    if draft.world.store.outages and (orphans := draft.orphans()):
        timer = _earlier(timer, min(orphans.values()) + ORPHAN_MS, _drop_orphans)
    if session.seating.anyone_dropped:
        timer = _earlier(timer, min(_grace_ends(draft).values()), _give_up_seat)
    if session.bot_times:
        timer = _earlier(timer, min(session.bot_times.values()), _play_bot)
    return timer


def _earlier(timer: Timer, at: int, fire: Callable[[Draft], None]) -> Timer:
    return (at, fire) if at < timer[0] else timer


def plan_bots(draft: Draft, view: View) -> dict[str, int]:
    """When each bot moves next. Other players' steps do not put off a move that is planned."""
    session = draft.session
    if not session.started or session.result or not session.seating.held:
        return {}
    times = {}
    for bot in (member.user_id for member in session.members if member.bot):
        pause = draft.game.bot_pause(state_for(draft, view, bot), bot)
        if pause is not None:
            planned = (
                session.bot_times.get(bot) if bot != draft.actor and view.phase is session.phase else None
            )
            times[bot] = planned or draft.now + max(1, round(pause * 1000))
    return times


def _grace_ends(draft: Draft) -> dict[str, int]:
    ends = {}
    for user_id, claim in draft.session.claims.items():
        if claim.dropped_at is not None:
            own = draft.game.grace_seconds if draft.session.started else None
            seconds = draft.world.policy.grace_seconds if own is None else own
            # Nobody can resume while the broker or its store is down, so a grace starts afresh after that.
            since = max(claim.dropped_at, draft.room.recovered_at, draft.world.store_failed_at)
            ends[user_id] = since + round(seconds * 1000)
    return ends


def _end_idle(draft: Draft) -> None:
    seats.finish(draft, "idle")


def _expire(draft: Draft) -> None:
    game, room = draft.game, draft.room
    deadline = game.deadline(draft.session.state, room)
    draft.accept(game.expire(draft.session.state, room))
    if game.deadline(draft.session.state, room) == deadline and not game.result(draft.session.state, room):
        raise RuntimeError("the game's `expire` left its deadline where it was")


def _drop_orphans(draft: Draft) -> None:
    seats.drop(draft, [seat for seat, since in draft.orphans().items() if since + ORPHAN_MS <= draft.now])


def _give_up_seat(draft: Draft) -> None:
    ends = _grace_ends(draft)
    seats.give_up(draft, min(ends, key=ends.__getitem__))


def _play_bot(draft: Draft) -> None:
    times = draft.session.bot_times
    bot = min(times, key=times.__getitem__)
    verb, body = draft.game.bot_move(state_for(draft, view_of(draft), bot), bot, draft.world.random)
    verbs.perform(draft, bot, verb, body)
