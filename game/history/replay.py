"""Runs the core again on a history's entries."""

from random import Random

import msgspec
from msgspec.structs import replace

from game.core.apply import apply, guarded
from game.core.draft import Draft, draft_of, encode
from game.core.loading import load
from game.core.model.inputs import Command, Context, Entrance, Input, Policy
from game.core.model.session import Session, TokenHash
from game.core.model.step import Step
from game.core.views import state_for
from game.history.entries import INPUTS, Entry, view_checksum
from game.history.randomness import StepRandom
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
        self.context = context
        self._random = StepRandom(Random(0))

    def follow(self, entry: Entry) -> Step:
        """Take an entry's step, or go on from its document."""
        if entry.document:
            self._enter(entry)
            step = Step(replace(load(bytes(entry.document), self.context.games), writer=""))
        else:
            step = self.attempt(entry, self.input_of(entry))
        if step.failures or not step.session or step.session.version != entry.version:
            raise RulesChanged(entry) from step.failures[0].error if step.failures else step.refusal
        self.session = step.session
        return step

    def attempt(self, entry: Entry, event: Input) -> Step:
        """What today's rules make of an input at an entry's time. The session stays as it is."""
        self._enter(entry)
        return apply(self.session, event, self.context)

    def input_of(self, entry: Entry) -> Input:
        if entry.kind not in INPUTS:
            claim = self.session.claims.get(entry.user_id or "")
            return Command((claim and claim.holder) or "", entry.kind, encode(entry.input))
        event: Input = msgspec.convert(entry.input, INPUTS[entry.kind])
        return replace(event, token=TokenHash(event.token)) if isinstance(event, Entrance) else event

    def show(self, entry: Entry, user_id: str | None) -> bytes | None:
        """The state for a seat or a watcher, unless the game now shows anyone something else."""

        def show(draft: Draft, _: None) -> Step:
            view = draft.view()
            agrees = view_checksum(self.session, view) == entry.view_checksum
            return Step(None, reply=encode(state_for(draft, view, user_id)) if agrees else None)

        return guarded(draft_of(self.session, self.context), show, None).reply

    def _enter(self, entry: Entry) -> None:
        context = self.context
        if entry.setting:
            game_seconds, grace_seconds, failed_at, jumped_at = entry.setting
            policy = Policy(game_seconds, grace_seconds)
            context = replace(context, policy=policy, store_failed_at=failed_at, clock_jumped_at=jumped_at)
        self._random.restart(entry.seed)
        self.context = replace(
            context,
            now=entry.at_ms,
            random=self._random,
            broker_id="",
            outages=entry.outages,
            down_since=entry.outages.get,
        )


def from_before(version: int, entries: list[Entry]) -> list[Entry]:
    """The entries that it takes to replay this version and the later ones."""
    starts = (place for place, each in enumerate(entries) if each.document and each.version < version)
    return entries[max(starts, default=0) :]
