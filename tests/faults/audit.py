"""Judges a game by what its clients saw. Each check yields the ways in which its promise was broken."""

from collections import Counter
from itertools import pairwise

from msgspec.structs import replace

from client import GameStateDto, Phase
from tests.faults.traffic.scripts import CLOCK_SECONDS, CoinScript, losses
from tests.faults.traffic.table import READER


def game_played_out(history):
    if history.failure:
        yield history.failure
    elif (last := history.states[-1]).result.reason not in history.script.endings:
        yield f"it ended with {last.result.reason}"
    elif len(last.members) != history.script.players:
        yield f"it ended with {len(last.members)} seats"


def states_kept(history):
    progress = history.script.progress
    for earlier, later in pairwise(history.states):
        had, has = progress(earlier), progress(later)
        if any(has.get(name, 0) < count for name, count in had.items()):
            yield f"version {earlier.version} had {had}, and version {later.version} only {has}"
    if not history.failure and history.states_of(READER)[-1].version != history.states[-1].version:
        yield f"the final version, {history.states[-1].version}, was not there afterwards"


def versions_rise(history):
    for user_id in history.received:
        for earlier, later in pairwise(history.states_of(user_id)):
            if later.version < earlier.version:
                yield f"{user_id} got version {later.version} after {earlier.version}"


def commands_applied_once(history):
    for command in history.commands:
        named = f"{command.user_id}'s {command.verb} after version {command.before.version}"
        if command.after and not history.script.applied_once(command):
            yield f"{named} was not applied exactly once"
        # A repeat that goes unrecognised is often refused, as a second try would be.
        may_race = command.verb == "start-game" and command.refusal == "INSUFFICIENT_PLAYERS"
        if command.refusal and command.refusal not in history.script.races and not may_race:
            yield f"{named} was refused with {command.refusal}"


def players_agree(history):
    for one, other in pairwise(history.states):
        if one.version == other.version and _shared_part(one) != _shared_part(other):
            yield f"there were two versions {one.version}: {_shared_part(one)} and {_shared_part(other)}"


def deadlines_fired_once(history):
    if not isinstance(history.script, CoinScript):
        return
    expiries = [state for state in history.states if state.game_state is Phase.LEE_SOON_SIN]
    firings = Counter(deadline for deadline, _ in {(each.game_end_time, losses(each)) for each in expiries})
    yield from (f"the deadline {at} fired {times} times" for at, times in firings.items() if times > 1)
    yield from (f"a deadline fired {state.remaining_ms} ms early" for state in expiries if state.remaining_ms)
    if not history.failure and losses(history.states[-1]) * CLOCK_SECONDS > history.seconds:
        yield f"{losses(history.states[-1])} deadlines fired in {history.seconds:.1f} s"
    for user_id, received in history.received.items():
        if unexplained := _unexplained_expiries(received):
            yield f"{user_id} was told of {unexplained} more deadlines than fired"


CHECKS = (
    game_played_out,
    states_kept,
    versions_rise,
    commands_applied_once,
    players_agree,
    deadlines_fired_once,
)


def audit(history):
    """Pairs of a check's name and what it found."""
    return [(check.__name__, finding) for check in CHECKS for finding in check(history)]


def _shared_part(state):
    """A state without what depends on who reads it, and when."""
    return replace(
        state,
        is_my_turn=False,
        is_president=False,
        resume_token=None,
        remaining_ms=state.remaining_ms if state.paused else None,
        grace_remaining_ms=sorted(state.grace_remaining_ms or ()),
        available_moves=None,
        game_end_time=state.game_end_time if state.current_player and not state.paused else None,
        board=state.board | {"elapsedMs": None},
    )


def _unexplained_expiries(received):
    """Events beyond the losses that the next state adds."""
    unexplained = announced = known = 0
    for each in received:
        if isinstance(each, GameStateDto):
            unexplained += max(0, announced - max(0, losses(each) - known))
            announced, known = 0, max(known, losses(each))
        else:
            announced += each.error_type == "GAME_TIME_EXPIRED"
    return unexplained
