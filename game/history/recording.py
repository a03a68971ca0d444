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
from game.store.sessions import Write

CHUNK_BYTES = 1_000  # before compression
CHUNKS_PER_DOCUMENT = 64  # how often an entry holds the whole session
DAY_MS = 86_400_000
RUNNING_DAYS = 365  # a running game counts as removed this far ahead, so its history is the last to go

_EMPTY = Raw(b"[]")
_NEW = Trail(0, _EMPTY, None)


def take_step(session: Session | None, event: Input, context: Context) -> Step:
    """The core's `apply`, with the step recorded."""
    random = context.random
    assert isinstance(random, StepRandom)
    random.restart()
    step = apply(session, event, context)
    if context.policy.history_days and (step.write or step.failures):
        record(session, event, context, step, random.step_seed)
    return step


def record(before: Session | None, event: Input, context: Context, step: Step, seed: int = 0) -> None:
    trail = (before and before.history) or _NEW
    if step.failures and not step.write and step.session and trail.failed_version != step.session.version:
        # Stored once for a version, or a player who kept trying would push the game out of its history.
        quiet = stored_unchanged(step.session, context)
        step.session, step.write = quiet.session, quiet.write
    write, after = step.write, step.session
    if write is None:
        return
    if after is None or write.document is None:
        if trail is not _NEW:
            write.history = _chunk(write, trail, context.now)
        return
    trail = _with_entry(trail, before or after, event, context, step, seed)
    if len(trail.entries) >= CHUNK_BYTES or (after.result and (step.ends_game or write.rescheduled)):
        removed_at = after.wake_at if after.result else (context.now // DAY_MS + RUNNING_DAYS) * DAY_MS
        write.history = _chunk(write, trail, removed_at)
        trail = replace(trail, chunks=trail.chunks + 1, entries=_EMPTY)
    force_setattr(after, "history", trail)  # nobody else has seen this copy yet
    write.document = b'%b,"history":%b}' % (write.document[:-1], encode(trail))


def _with_entry(
    trail: Trail, before: Session, event: Input, context: Context, step: Step, seed: int
) -> Trail:
    after, write, policy = step.session, step.write, context.policy
    assert after and write and write.document
    is_first = len(trail.entries) == len(_EMPTY)
    # A replay cannot count on a failure to repeat, so it goes on from the document.
    failed = step.failures[0].method if step.failures else ""
    needs_document = (
        failed or after.game != before.game or (is_first and not trail.chunks % CHUNKS_PER_DOCUMENT)
    )
    setting = policy.game_seconds, policy.grace_seconds, context.store_failed_at, context.clock_jumped_at
    # The fields of an Entry. Most entries need only the first of these two parts.
    usual = (
        after.version,
        context.now,
        state_checksum(after),
        view_checksum(after, step.view) if step.view else 0,
        step.user_id,
        event.verb if isinstance(event, Command) else type(event).__name__,
        _body_of(event, before, context) if isinstance(event, Command) else _fields_of(event),
        seed,
    )
    rare = (
        setting if needs_document or setting != trail.setting else None,
        _outages(before, context) if context.outages or before.writer != context.broker_id else {},
        _first_token(event, after, step.user_id) if isinstance(event, Entrance) else "",
        failed,
    )
    if needs_document:
        entry = encode((*usual, *rare, Raw(write.document)))
    else:
        entry = encode(usual + rare if any(rare) else usual)
    entries = b"[%b]" % entry if is_first else b"%b,%b]" % (bytes(trail.entries)[:-1], entry)
    return Trail(trail.chunks, Raw(entries), setting, after.version if failed else trail.failed_version)


def _body_of(command: Command, session: Session, context: Context) -> dict[str, Any]:
    """Only the fields that the verb takes, since a client may send its token with every command."""
    game = context.games[session.game]
    move = game.moves.get(command.verb)
    fields = read_fields(command.body, context.policy)
    body_type = move.body if move else verbs_of(game).get(command.verb)
    if (known := getattr(body_type, "__struct_encode_fields__", None)) is None:
        known = fields.keys() - {"resumeToken"}
    return {name: value for name, value in fields.items() if name in known or name == "userId"}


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


def _first_token(entrance: Entrance, session: Session, user_id: str | None) -> str:
    claim = session.claims.get(user_id or "")
    return claim.token_hash if claim and claim.token_hash != hash_token(entrance.token) else ""


def stored_unchanged(session: Session, context: Context) -> Step:
    """A write that is only there to carry an entry."""

    def store(draft: Draft, _: None) -> Step:
        draft.change()
        return finish.quietly(draft)

    return guarded(draft_of(session, context), store, None)


def _chunk(write: Write, trail: Trail, removed_at: int) -> Chunk:
    packer = zlib.compressobj(level=1, wbits=11, memLevel=3)  # the default tables take longer to clear
    return Chunk(write.session_id, trail.chunks, packer.compress(trail.entries) + packer.flush(), removed_at)
