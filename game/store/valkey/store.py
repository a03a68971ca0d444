"""Sessions on an engine that several brokers share. No broker owns a session."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from game.store.contract import HELD_BY, TALLY_MS, Store, StoreError, Verdict, Write, session_channel
from game.store.valkey.bus import ValkeyBus
from game.store.valkey.engine import PREFIX, Engine

FORMAT = 1
LEASES = f"{PREFIX}leases"
LEASE_MS = 5_000
OUTAGE_KEPT_MS = 25 * 3_600_000  # by then, every session that it touched has stepped or ended


class ValkeyStore(Store):
    bus: ValkeyBus

    def __init__(self, url: str) -> None:
        super().__init__()
        self._engine = Engine(url)
        self.bus = ValkeyBus(self._engine)

    async def open(self, now: int) -> None:
        try:
            await self._engine.call("SETNX", f"{PREFIX}format", FORMAT)
            found = await self._engine.call("GET", f"{PREFIX}format")
            if found != b"%d" % FORMAT:
                found = found.decode(errors="replace")
                raise StoreError(
                    f"the engine holds format {found}, not this release's {FORMAT}: upgrade Turtleship"
                )
            # A step that may not publish would fail halfway, so find that out now.
            await self.bus.publish(session_channel(""), b"")
            await self._renew_lease(now)
        except StoreError:
            await self._engine.close()
            raise
        self.bus.open()

    async def close(self, now: int) -> None:
        # The outage starts when another broker notices, which may be this one's replacement.
        with suppress(StoreError):  # the lease then runs out by itself
            await self._engine.call("ZADD", LEASES, 0, self.broker_id)
        await self.bus.close()
        await self._engine.close()

    async def pulse(self, now: int) -> None:
        await self._renew_lease(now)
        await self.bus.catch_up()

    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        await self._subscribe_first()
        outlines = msgspec.json.encode([_outline(write) for write in writes])
        documents = (write.document or b"" for write in writes)
        verdicts = await self._engine.run(
            "commit", [], PREFIX, self._engine.channel_prefix, outlines, *documents
        )
        return list(map(Verdict, verdicts))

    async def load(self, session_ids: Sequence[str]) -> list[bytes | None]:
        await self._subscribe_first()
        reads: list[tuple[str, ...]] = [
            ("HGET", f"{PREFIX}session:{each}", "document") for each in session_ids
        ]
        documents: list[bytes | None] = await self._engine.call_each(reads)
        await self.bus.catch_up()  # the steps that led to these documents arrive first
        return documents

    async def due(self, until: int) -> list[tuple[int, str]]:
        found = await self._engine.call("ZRANGEBYSCORE", f"{PREFIX}deadlines", "-inf", until, "WITHSCORES")
        return [(at, session_id) for session_id, at in _scored(found)]

    async def find(self, index: str, key: str) -> str | None:
        entries = await self._engine.call("ZRANGEBYLEX", _index(index), f"[{key} ", f"({key}!")
        return _session_of(entries[0]) if entries else None

    async def sessions_in(self, index: str, most: int | None = None) -> list[str]:
        return list(map(_session_of, await self._engine.call("ZRANGE", _index(index), 0, (most or 0) - 1)))

    async def count(self, index: str) -> int:
        return int(await self._engine.call("ZCARD", _index(index)))

    async def tally(self, name: str, add: int, now: int) -> int:
        key = f"{PREFIX}tally:{name}"
        if not add:
            return int(await self._engine.call("GET", key) or 0)
        return int(await self._engine.run("tally", [key], add, TALLY_MS))

    async def _subscribe_first(self) -> None:
        if self.bus.unconfirmed:
            await self.bus.catch_up()

    async def _renew_lease(self, now: int) -> None:
        arguments = self.broker_id, LEASE_MS, now, OUTAGE_KEPT_MS, _index(HELD_BY)
        found = await self._engine.run("lease", [LEASES, f"{PREFIX}outages"], *arguments)
        self.outages = dict(_scored(found))


def _outline(write: Write) -> dict[str, object]:
    return {
        "id": write.session_id,
        "follows": write.follows,
        "version": write.version,
        "wake_at": write.wake_at,
        "added": write.added,
        "removed": write.removed,
        "caps": write.caps,
        "channel": session_channel(write.session_id),
        "notice": (write.notice or b"").decode(),
    }


def _index(name: str) -> str:
    return f"{PREFIX}index:{name}"


def _session_of(entry: bytes) -> str:
    return entry.decode().partition(" ")[2]


def _scored(reply: list[bytes]) -> list[tuple[str, int]]:
    return [
        (member.decode(), int(float(score))) for member, score in zip(reply[::2], reply[1::2], strict=True)
    ]
