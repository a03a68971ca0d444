"""Runs the core again on a history's entries."""

from random import Random

import msgspec
from msgspec.structs import replace

from game.core.apply import apply, guarded
from game.core.bots import think
from game.core.draft import Draft, draft_of, encode
from game.core.loading import load
from game.core.model.inputs import BotMove, Command, Context, Entrance, Input, Policy
from game.core.model.session import Session, TokenHash
from game.core.model.step import Step, Thought
from game.core.views import state_for
from game.history.entries import INPUTS, Entry, state_checksum, view_checksum
from game.history.randomness import StepRandom
from game.rules.contract import View
from game.wire.errors import ErrorType, Refusal


class RulesChanged(Refusal):
    """A replay has stopped agreeing with its history."""

    def __init__(self, entry: Entry) -> None:
        message = f"The rules have changed since this game was played: version {entry.version} differs."
        super().__init__(ErrorType.INTERNAL_SERVER_ERROR, message, "rules-changed")


class Replay:
    """A session, as of the last entry. The first entry must hold a document."""

    session: Session

    def __init__(self, context: Context) -> None:
        self._random = StepRandom(Random(0))
        self.context = replace(context, random=self._random, broker_id="")
        self._thoughts: dict[str, Thought] = {}

    def follow(self, entry: Entry) -> None:
        """Take an entry's step, or go on from its document."""
        self._enter(entry)
        if entry.document:
            self.session = replace(load(bytes(entry.document), self.context.games), writer="")
            return
        step = apply(self.session, self._input_of(entry), self.context)
        if step.failures or not step.session or not _agrees(step.session, step.view, entry):
            raise RulesChanged(entry) from step.failures[0].error if step.failures else step.refusal
        self.session = step.session
        if step.thought:
            self._thoughts[step.thought.bot] = step.thought

    def try_again(self, entry: Entry) -> Step:
        """What today's rules make of a step that failed. The session stays as it is."""
        self._enter(entry)
        event = self._input_of(entry)
        if isinstance(event, BotMove):
            if event.bot not in self._thoughts:
                return Step(self.session)
            event = think(self._thoughts.pop(event.bot), self.context.games)
        return apply(self.session, event, self.context)

    def show(self, entry: Entry, user_id: str | None) -> bytes | None:
        """The state for a seat or a watcher, unless the game now shows anyone something else."""

        def show(draft: Draft, _: None) -> Step:
            view = draft.view()
            agrees = view_checksum(self.session, view) == entry.view_checksum
            return Step(None, reply=encode(state_for(draft, view, user_id)) if agrees else None)

        return guarded(draft_of(self.session, self.context), show, None).reply

    def _input_of(self, entry: Entry) -> Input:
        if entry.kind not in INPUTS:
            claim = self.session.claims.get(entry.user_id or "")
            return Command((claim and claim.holder) or "", entry.kind, encode(entry.input))
        event: Input = msgspec.convert(entry.input, INPUTS[entry.kind])
        return replace(event, token=TokenHash(event.token)) if isinstance(event, Entrance) else event

    def _enter(self, entry: Entry) -> None:
        context = self.context
        if entry.setting:
            game_seconds, grace_seconds, failed_at, jumped_at = entry.setting
            policy = Policy(game_seconds, grace_seconds)
            context = replace(context, policy=policy, store_failed_at=failed_at, clock_jumped_at=jumped_at)
        self._random.restart(entry.seed)
        self.context = replace(context, now=entry.at_ms, outages=entry.outages, down_since=entry.outages.get)


def _agrees(session: Session, view: View | None, entry: Entry) -> bool:
    """Either checksum will do, so that a history outlives a new field of the state, or a mended view."""
    if view is None or state_checksum(session) == entry.state_checksum:
        return session.version == entry.version
    return view_checksum(session, view) == entry.view_checksum


def from_before(version: int, entries: list[Entry]) -> list[Entry]:
    """The entries that it takes to replay this version and the later ones."""
    starts = (place for place, each in enumerate(entries) if each.document and each.version < version)
    return entries[max(starts, default=0) :]
