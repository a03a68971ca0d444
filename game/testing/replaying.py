"""Replays an exported history for a game's author, who wants the failures too."""

from collections.abc import Iterator

from game.core.bots import think
from game.core.model.inputs import BotMove
from game.core.model.step import Step, Thought
from game.history.entries import Entry, state_checksum, view_checksum
from game.history.replay import Replay, RulesChanged, from_before


def replayed_steps(replay: Replay, entries: list[Entry], until: int | None) -> Iterator[Step]:
    """Up to a version; or else to the end, trying again each step that failed."""
    if until is not None and not entries[0].version <= until <= entries[-1].version:
        raise ValueError(f"This history has versions {entries[0].version} to {entries[-1].version}.")
    first, *rest = from_before(until or 0, entries)
    yield replay.follow(first)
    thoughts: dict[str, Thought] = {}
    for entry in rest:
        if replay.session.version == until:
            return
        if entry.failed and until is not None:
            replay.follow(entry)
            continue
        event = replay.input_of(entry)
        if entry.failed and isinstance(event, BotMove) and event.bot in thoughts:
            event = think(thoughts[event.bot], replay.context.games)
        step = replay.attempt(entry, event)
        if step.thought:
            thoughts[step.thought.bot] = step.thought
        if step.failures or (entry.failed and entry is rest[-1]):
            replay.session = step.session or replay.session
            yield step
        elif entry.document:
            replay.follow(entry)
            yield Step(None) if entry.failed else step  # the game went on as if the step still failed
        elif step.session and _agrees(step, entry):
            replay.session = step.session
            yield step
        else:
            advice = f"Pass until={replay.session.version} to stop before it."
            raise ValueError(f"{RulesChanged(entry)} {advice}") from step.refusal


def _agrees(step: Step, entry: Entry) -> bool:
    """Either checksum will do, so that a test outlives a new field of the state, or a mended view."""
    if not (session := step.session) or session.version != entry.version:
        return False
    if step.view is None or state_checksum(session) == entry.state_checksum:
        return True
    return view_checksum(session, step.view) == entry.view_checksum
