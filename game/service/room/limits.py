"""Limits on entering: guesses at a code, and how many sessions an address, or everyone, may open."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from game.core.entrances import too_many_kept
from game.core.loading import Unreadable
from game.core.model.inputs import Context, Create, Delete
from game.core.model.session import EVERY_SESSION, FINISHED
from game.service.jobs import JobQueue
from game.service.pipeline import Collision
from game.service.requests import Caller
from game.service.room.listing import read_sessions
from game.store.contract import Store
from game.store.sessions import Verdict
from game.wire.errors import ErrorType, OverLimit, Refusal

SLOW_ANSWER_SECONDS = 1.0
EVICTION_CANDIDATES = 100


class Limits:
    """Counted in the store, so that they hold across brokers."""

    def __init__(self, jobs: JobQueue, store: Store, context: Callable[[], Context]) -> None:
        self._jobs = jobs
        self._store = store
        self._context = context
        self._policy = context().policy

    async def count_guess(self, caller: Caller, wrong: int) -> None:
        """A whole room may share the address, so the connection that keeps guessing is stopped first."""
        if caller.wrong_codes.wait(self._context().now / 1000):
            message = "This connection has tried too many wrong codes"
            raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "max-wrong-codes", message)
        caller.wrong_codes.spend(wrong)
        # Counted after the look-up and in one call, so that guesses in parallel gain nothing.
        earlier = await self._tally(f"wrong-codes:{caller.address}", wrong) - wrong
        if earlier >= (most := self._policy.max_wrong_codes):
            message = f"This address has tried {most} wrong codes in a minute"
            raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "max-wrong-codes", message)
        if wrong and earlier >= most / 3:  # so that one who reconnects is still too slow to use up the rest
            await asyncio.sleep(SLOW_ANSWER_SECONDS)

    @asynccontextmanager
    async def opening(self, caller: Caller, create: Create) -> AsyncIterator[Create]:
        """Gives the input its caps. If it meets one, this makes room for the next try."""
        policy, counter = self._policy, f"new-sessions:{caller.address}"
        most = 0 if caller.is_local else policy.max_new_sessions
        if most and await self._tally(counter, 1) > most:
            message = f"This address has opened {most} sessions in a minute"
            raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "max-new-sessions", message)
        caps = (*create.caps, (EVERY_SESSION, policy.max_sessions)) if policy.max_sessions else create.caps
        quota = caller.quota if create.room_options.keep_seconds else ""
        try:
            yield replace(create, caps=caps, quota=quota)
        except (Collision, Refusal) as error:
            if most:
                await self._tally(counter, -1)  # nothing was opened
            if isinstance(error, Collision) and error.verdict is Verdict.FULL:
                await self._make_room(quota)
            raise

    async def _make_room(self, quota: str) -> None:
        store, most, most_kept = self._store, self._policy.max_sessions, self._policy.max_kept_sessions
        if quota and await store.count(quota) >= most_kept > 0:
            # Not in the order of expiry, or a month of solo games would cost a party its room.
            kept = await read_sessions(store, await store.sessions_in(quota, EVICTION_CANDIDATES))
            oldest_first = sorted(kept, key=lambda each: each.stepped_at)
            if not await self._evict([each.id for each in oldest_first if each.result]):
                raise too_many_kept(self._policy)
        is_full = await store.count(EVERY_SESSION) >= most > 0
        if is_full and not await self._evict(await store.sessions_in(FINISHED, EVICTION_CANDIDATES)):
            raise OverLimit(ErrorType.SESSION_CREATION_FAILED, "max-sessions", f"{most} sessions are in play")

    async def _evict(self, finished_ids: list[str]) -> bool:
        for session_id in finished_ids:
            with suppress(Unreadable):  # it is left as it is, and the next oldest goes
                return (await self._jobs.run(session_id, Delete())).session is None
        return False

    async def _tally(self, name: str, add: int) -> int:
        return await self._store.tally(name, add, self._context().now)
