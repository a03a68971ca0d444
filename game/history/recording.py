"""Adds each step's entry to the write that stores the step.

The newest entries ride in the session's document, which is written anyway. Only a chunk's worth of them costs
the store another row.
"""

import zlib
from typing import Any

from msgspec import Raw
from msgspec.structs import force_setattr, replace

from game.core import finish
from game.core.apply import apply, guarded
from game.core.bodies import read_fields
from game.core.draft import Draft, draft_of, encode
from game.core.model.inputs import BotMove, Command, Context, Create, Entrance, Input
from game.core.model.session import Session, Trail, broker_of, hash_token
from game.core.model.step import Step
from game.core.verbs import verbs_of
from game.history.entries import state_checksum, view_checksum
from game.history.randomness import StepRandom
from game.store.history import Chunk

CHUNK_BYTES = 1_000  # before compression
CHUNKS_PER_DOCUMENT = 64  # how often an entry holds the whole session
SHORT_BODY_BYTES = 100
DAY_MS = 86_400_000
RUNNING_DAYS = 365  # a running game counts as removed this far ahead, so its history is the last to go

_EMPTY = Raw(b"[]")
_NEW = Trail(0, _EMPTY, None)

Fields = tuple[Any, ...]


def take_step(session: Session | None, event: Input, context: Context) -> Step:
    """The core's `apply`, with the step recorded."""
    step = seeded_step(session, event, context)
    record(session, event, context, step)
    return step


def seeded_step(session: Session | None, event: Input, context: Context) -> Step:
    """The core's `apply`, with the step ready for `record`."""
    random = context.random
    assert isinstance(random, StepRandom)
    random.restart()
    step = apply(session, event, context)
    step.seed = random.step_seed
    if step.failures and not step.write and step.session and context.policy.history_days:
        # Stored once for a version, or a player who kept trying would push the game out of its history.
        is_stored = (step.session.history or _NEW).failed_version == step.session.version
        quiet = step if is_stored else guarded(draft_of(step.session, context), _store_unchanged, None)
        step.session, step.write = quiet.session, quiet.write
    return step


def record(before: Session | None, event: Input, context: Context, step: Step) -> None:
    trail = (before and before.history) or _NEW
    write, after = step.write, step.session
    if write is None or not context.policy.history_days:
        return
    if after is None or write.document is None:
        if trail is not _NEW:
            write.history = _chunk(write.session_id, trail.chunks, trail.entries, context.now)
        return
    policy, is_first = context.policy, trail.entries == _EMPTY
    setting = policy.game_seconds, policy.grace_seconds, context.store_failed_at, context.clock_jumped_at
    before = before or after
    # A replay cannot count on a failure to repeat, so it goes on from the document.
    needs_document = (
        step.failures or after.game != before.game or (is_first and not trail.chunks % CHUNKS_PER_DOCUMENT)
    )
    if isinstance(event, Command):
        kind, fields = event.verb, _body_of(event, before, context)
    else:
        kind, fields = type(event).__name__, _fields_of(event)
    # An Entry's fields, in order. Those after the seed are left out where they have their defaults.
    checksums = state_checksum(after), view_checksum(after, step.view) if step.view else 0
    entry: Fields = after.version, context.now, *checksums, step.user_id, kind, fields, step.seed
    new_setting = setting if needs_document or setting != trail.setting else None
    if new_setting or context.outages or context.down_since(before.writer) or isinstance(event, Entrance):
        entry += new_setting, _outages(before, context), _first_token(event, after, step.user_id)
    if needs_document:
        entry += step.failures[0].method if step.failures else "", Raw(write.document)
    start = b"[" if is_first else bytes(trail.entries)[:-1] + b","
    chunks, entries = trail.chunks, Raw(start + encode(entry) + b"]")
    if len(entries) >= CHUNK_BYTES or (after.result and (step.ends_game or write.rescheduled)):
        removed_at = after.wake_at if after.result else (context.now // DAY_MS + RUNNING_DAYS) * DAY_MS
        write.history = _chunk(after.id, chunks, entries, removed_at)
        chunks, entries = chunks + 1, _EMPTY
    trail = Trail(chunks, entries, setting, after.version if step.failures else trail.failed_version)
    force_setattr(after, "history", trail)  # nobody else has seen this copy yet
    write.document = b"".join((write.document[:-1], b',"history":', encode(trail), b"}"))


def _body_of(command: Command, session: Session, context: Context) -> object:
    """A client may send its token with every command. A long body keeps only what the verb takes."""
    body = command.body or b"{}"
    if len(body) <= SHORT_BODY_BYTES and body[:1] + body[-1:] == b"{}" and body.find(b"oken") < 0:
        return Raw(body)
    fields = read_fields(body, context.policy)
    body_type = verbs_of(context.games[session.game]).get(command.verb)
    kept = {*getattr(body_type, "__struct_encode_fields__", fields), "userId"} - {"resumeToken"}
    return {name: value for name, value in fields.items() if name in kept}


def _fields_of(event: Input) -> object:
    if isinstance(event, Create):
        return {}  # its entry has the document
    if isinstance(event, Entrance):
        return replace(event, token=hash_token(event.token))
    return replace(event, error=None) if isinstance(event, BotMove) else event


def _outages(session: Session, context: Context) -> dict[str, int]:
    brokers = {broker_of(claim.holder) for claim in session.claims.values() if claim.holder}
    outages = {"": context.down_since(session.writer)} | {each: context.down_since(each) for each in brokers}
    return {broker: since for broker, since in outages.items() if since}


def _first_token(event: Input, session: Session, user_id: str | None) -> str:
    if isinstance(event, Entrance) and (claim := session.claims.get(user_id or "")):
        return "" if claim.token_hash == hash_token(event.token) else claim.token_hash
    return ""


def _store_unchanged(draft: Draft, _: None) -> Step:
    draft.change()
    return finish.quietly(draft)


def _chunk(session_id: str, number: int, entries: Raw, removed_at: int) -> Chunk:
    packer = zlib.compressobj(level=1, wbits=11, memLevel=3)  # the default tables take longer to clear
    return Chunk(session_id, number, packer.compress(entries) + packer.flush(), removed_at)
