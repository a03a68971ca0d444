"""Answers for stored histories: a player's replay, the admin's export, and the clean-up."""

import asyncio
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import dropwhile
from time import perf_counter
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from game.core.bodies import convert, read_fields
from game.core.draft import decoder_of, encode
from game.core.entrances import no_seat
from game.core.loading import Unreadable
from game.core.model.inputs import Context
from game.core.model.session import Session, Trail, hash_token
from game.core.model.step import Step
from game.history.entries import INPUTS, Entry, entries_in
from game.history.export import header_of, line_of
from game.history.recording import DAY_MS, RUNNING_DAYS
from game.history.replay import Replay, RulesChanged, from_before
from game.service.requests import Request
from game.store.contract import Store
from game.store.errors import StoreError
from game.wire.dto import HistoryDto, HistoryStepDto
from game.wire.errors import ErrorType, Refusal

GET_HISTORY = "get-history"
PAGE_BYTES = 256 * 1024
PRUNE_SECONDS, PRUNED_CHUNKS = 0.5, 1_000
NEVER = 2**52
SLICE_SECONDS = 0.001  # of replaying, before the loop gets as long for everything else


class GetHistory(Struct, frozen=True, rename="camel"):
    """A page of a finished game, from this version on."""

    start: Annotated[int, Meta(ge=0)] = msgspec.field(default=0, name="from")
    limit: Annotated[int, Meta(ge=1)] = 50
    resume_token: str | None = None


class _WithTrail(Struct):
    history: Trail | None = None


class Archive:
    """Replays one request at a time, in slices."""

    def __init__(self, store: Store, context: Callable[[], Context]) -> None:
        self._store = store
        self._context = context
        self._turn = asyncio.Lock()
        self._rest_at = 0.0

    async def answer(self, request: Request, session: Session | None) -> Step:
        """`session` is None once it has been removed."""
        body = convert(read_fields(request.body, self._context().policy), GetHistory)
        if session and not session.result:
            raise Refusal(ErrorType.GAME_IN_PROGRESS, "A game has a history once it is over.")
        async with self._turn:
            session_id = request.session_id or ""
            entries = await self._entries(session_id)
            tokens = _tokens_of(request, body.resume_token, session, entries)
            steps, next_version = await self._replay(entries, body, tokens, request.caller.identity)
        return Step(session, reply=encode(HistoryDto(session_id, steps, next_version)))

    async def export(self, session_id: str, start: int) -> dict[str, object]:
        """A page of the lines of an exported history. It ends with a whole version."""
        async with self._turn:
            entries = await self._entries(session_id)
        lines = [] if start else [Raw(encode(header_of(entries)))]
        size, version = 0, 0
        for entry in dropwhile(lambda each: each.version < start, entries):
            if size > PAGE_BYTES and entry.version > version:
                return {"sessionId": session_id, "lines": lines, "next": entry.version}
            lines.append(Raw(line_of(entry)))
            size, version = size + len(lines[-1]), entry.version
        return {"sessionId": session_id, "lines": lines, "next": None}

    async def keep_pruning(self, store_is_full: Callable[[], bool]) -> None:
        while True:
            await asyncio.sleep(PRUNE_SECONDS)
            now, policy = self._context().now, self._context().policy
            # On a full store, finished games make room for play.
            days = 2 - RUNNING_DAYS if store_is_full() else policy.history_days
            before = now - round(days * DAY_MS) if policy.history_days else NEVER
            with suppress(StoreError):  # the scheduler reports it
                await self._store.history.prune(before, policy.max_history_bytes or NEVER, PRUNED_CHUNKS)

    async def _replay(
        self, entries: list[Entry], body: GetHistory, tokens: set[str], identity: str | None
    ) -> tuple[list[HistoryStepDto], int | None]:
        replay, size = Replay(self._context()), 0
        steps: list[HistoryStepDto] = []
        for entry in from_before(body.start, entries):
            is_wanted = entry.view_checksum and entry.version >= body.start
            if is_wanted and (len(steps) == body.limit or size > PAGE_BYTES):
                return steps, entry.version
            await self._pace()
            replay.follow(entry)
            if is_wanted:
                seat = _seat_of(tokens, replay.session)
                if seat and identity not in (None, seat):
                    raise no_seat()
                if (state := replay.show(entry, seat)) is None:
                    raise RulesChanged(entry)
                verb = entry.input.get("verb") if entry.kind in INPUTS else entry.kind
                is_public = verb and replay.context.games[replay.session.game].public_refusals
                move = (entry.user_id, verb) if is_public else ()
                steps.append(HistoryStepDto(entry.version, entry.at_ms, Raw(state), *move))  # type: ignore[arg-type]
                size += len(state)
        return steps, None

    async def _entries(self, session_id: str) -> list[Entry]:
        """All that are kept, from the first at which a replay can start."""
        [document] = await self._store.load([session_id])
        chunks = await self._store.history.read(session_id)
        entries: list[Entry] = []
        try:
            trail: Trail | None = decoder_of(_WithTrail)(document).history if document else None
            for chunk in chunks:
                if not trail or chunk.number < trail.chunks:  # or it was written after the document was
                    entries += entries_in(zlib.decompress(chunk.data))
                    await self._pace()
            entries += entries_in(trail.entries) if trail else []
        except (zlib.error, msgspec.DecodeError) as error:
            raise Unreadable("its history is damaged") from error
        entries = list(dropwhile(lambda each: not each.document, entries))
        if not (entries and self._context().policy.history_days):
            raise Refusal(ErrorType.SESSION_NOT_FOUND, "There is no history of that session.", "no-history")
        return entries

    async def _pace(self) -> None:
        if perf_counter() > self._rest_at:
            await asyncio.sleep(SLICE_SECONDS)
            self._rest_at = perf_counter() + SLICE_SECONDS


def _tokens_of(
    request: Request, token: str | None, session: Session | None, entries: list[Entry]
) -> set[str]:
    """The hashes that mark the asker's seat. Its `userId` would not do, since another may have had it."""
    claims = session.claims.values() if session else ()
    if token is None:
        held = (each for each in claims if request.caller.id in each.holders)
        return set(next((each.token_hashes for each in held), ()))
    own = hash_token(token)
    uses = [each for each in entries if each.kind in INPUTS and each.input.get("token") == own]
    if not uses and not any(own.encode() in bytes(each.document) for each in entries if each.document):
        raise no_seat()
    return {own, *(each.first_token for each in uses)}


def _seat_of(tokens: set[str], session: Session) -> str | None:
    return next((seat for seat, claim in session.claims.items() if tokens & {*claim.token_hashes}), None)
