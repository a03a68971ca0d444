"""Sessions on an engine that several brokers share. No broker owns a session."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from game.store.bus import session_channel
from game.store.contract import FORMAT, Store, Warn
from game.store.errors import LeaseLost, StoreError, StoreFull, StoreSilent
from game.store.sessions import HELD_BY, TALLY_MS, Key, Verdict, Write
from game.store.valkey.bus import ValkeyBus
from game.store.valkey.engine import FULL, PREFIX, Engine
from game.store.valkey.history import ValkeyHistoryLog, arguments_of
from game.store.valkey.queues import ValkeyQueues

FORMAT_KEY = f"{PREFIX}format"
RESTORING = b"restoring"  # in place of a format
BEING_RESTORED = "a restore of the engine has not finished: wait for it, or run it again with --replace"
LEASES = f"{PREFIX}leases"
LEASE_MS = 5_000
OUTAGE_KEPT_MS = 25 * 3_600_000  # by then, every session that it touched has stepped or ended
# WAITAOF is no substitute for these: it waits for the engine's next sync, up to a second away, and by then
# the other brokers have published the step.
SYNCED = {"appendfsync": "always", "no-appendfsync-on-rewrite": "no"}


class ValkeyStore(Store):
    """One broker's use of an engine."""

    queues: ValkeyQueues
    bus: ValkeyBus
    topic_bus: ValkeyBus

    def __init__(self, url: str, warn: Warn, *, fsync: bool) -> None:
        super().__init__()
        self._fsync = fsync
        self.engine = Engine(url, self.broker_id)
        self.engine.register("commit", "shared", "messages", "history", "commit")
        self.engine.register("lease", "shared", "lease")
        self.engine.register("tally", "tally")
        self.queues = ValkeyQueues(self.engine)
        self.history = ValkeyHistoryLog(self.engine)
        self.bus = ValkeyBus(self.engine, warn)
        self.bus.listen_for_gaps(self.queues.announce)
        self._topic_engine = Engine(url, self.broker_id)
        self.topic_bus = ValkeyBus(self._topic_engine, warn)
        self._has_lease = False
        self._is_being_restored = False
        self._pulse_failed = False

    async def open(self, now: int) -> None:
        try:
            await self.stored_format()
            await self._require_safe_settings()
            # A step that may not publish would fail halfway, so find that out now.
            await self.bus.publish(session_channel(""), b"")
            self.bus.listen(f"broker:{self.broker_id}", self._hear)
            await self.bus.catch_up()
            # A broker must start on a full engine too, since it is brokers that free room.
            with suppress(StoreFull):
                await self.pulse(now)
        except StoreError:
            await self.bus.close()
            raise

    async def stored_format(self) -> int | None:
        """None for an engine that no broker has used. Raises unless this release can read the keys."""
        found = await self.engine.call("GET", FORMAT_KEY)
        if found == RESTORING:
            raise StoreError(BEING_RESTORED)
        if found and not (found.isdigit() and int(found) <= FORMAT):
            found = found.decode(errors="replace")
            raise StoreError(
                f"the engine holds format {found}, not this release's {FORMAT}: upgrade Turtleship"
            )
        return int(found) if found else None

    async def time(self) -> int:
        seconds, microseconds = await self.engine.call("TIME")
        return int(seconds * 1000 + microseconds // 1000)

    async def close(self, now: int) -> None:
        # The outage starts when another broker notices, which may be this one's replacement.
        with suppress(StoreError):  # the lease then runs out by itself
            await self.engine.call("ZADD", LEASES, "XX", 0, self.broker_id)
        await self.topic_bus.close()
        await self.bus.close()

    async def pulse(self, now: int) -> None:
        failed_before, self._pulse_failed = self._pulse_failed, True
        is_full, is_heard = await self._renew_lease(now)
        await self.bus.catch_up()
        # Ask twice, since the first answer may be from before the bus had subscribed.
        if not is_heard and not (await self._renew_lease(now))[1]:
            self.bus.dial_again()
            self.topic_bus.dial_again()
            await self.engine.dial_again()
            raise StoreSilent("cannot reach the engine: its pub/sub connection is on another server")
        self._pulse_failed = False
        if failed_before:  # an old primary takes a PUBLISH without complaint, and nobody hears it
            await self._topic_engine.dial_again(even_in_use=True)
        if is_full:
            raise StoreFull(FULL)

    async def commit(self, writes: Sequence[Write]) -> list[Verdict]:
        await self._subscribe_first()
        outlines = msgspec.json.encode([_outline(write) for write in writes])
        payloads = []
        for write in writes:
            payloads += [write.document or b"", *(put.payload for put in write.messages)]
            payloads += arguments_of(write.history) if write.history else ()
        return list(map(Verdict, await self.engine.run("commit", outlines, *payloads)))

    async def load(self, session_ids: Sequence[str]) -> list[bytes | None]:
        self._require_whole()
        await self._subscribe_first()
        reads: list[tuple[str, ...]] = [
            ("HGET", f"{PREFIX}session:{each}", "document") for each in session_ids
        ]
        documents: list[bytes | None] = await self.engine.call_each(reads)
        await self.bus.catch_up()  # the steps that led to these documents arrive first
        return documents

    async def due(self, until: int) -> list[tuple[int, str]]:
        found = await self.engine.call("ZRANGEBYSCORE", f"{PREFIX}deadlines", "-inf", until, "WITHSCORES")
        return [(at, session_id) for session_id, at in _scored(found)]

    async def find(self, index: str, key: str) -> str | None:
        self._require_whole()
        entries = await self.engine.call("ZRANGEBYLEX", index_key(index), f"[{key} ", f"({key}!")
        return _session_of(entries[0]) if entries else None

    async def sessions_in(self, index: str, most: int | None = None) -> list[str]:
        return list(map(_session_of, await self.engine.call("ZRANGE", index_key(index), 0, (most or 0) - 1)))

    async def count(self, index: str) -> int:
        return int(await self.engine.call("ZCARD", index_key(index)))

    async def tally(self, name: str, add: int, now: int) -> int:
        key = f"{PREFIX}tally:{name}"
        if not add:
            return int(await self.engine.call("GET", key) or 0)
        return int(await self.engine.run("tally", key, add, TALLY_MS))

    async def index_entries(self) -> AsyncIterator[tuple[Key, str]]:
        """Every key of every index, with its session. One may come twice."""
        async for names in self.engine.keys("index:*"):
            for name in names:
                index = name.decode().removeprefix(index_key(""))
                async for entries in self.engine.scan("ZSCAN", name):
                    for entry, _ in entries:
                        key, _, session_id = entry.decode().partition(" ")
                        yield (index, key), session_id

    async def _deletion_of(self, session_id: str) -> Write | None:
        if (version := await self.engine.call("HGET", f"{PREFIX}session:{session_id}", "version")) is None:
            return None
        keys = [key async for key, owner in self.index_entries() if owner == session_id]
        return Write(session_id, int(version), 0, None, removed=keys)

    def _require_whole(self) -> None:
        """A player who is told that a session is gone gives up the seat."""
        if self._is_being_restored:
            raise StoreError(BEING_RESTORED)

    async def _subscribe_first(self) -> None:
        if self.bus.unconfirmed:
            await self.bus.catch_up()

    def _hear(self, queue: bytes) -> None:
        if queue:
            self.queues.announce(queue.decode(errors="replace"))

    async def _renew_lease(self, now: int) -> tuple[bool, bool]:
        """Says whether the engine is full, and whether the bus is connected to it."""
        kind = "renewal" if self._has_lease else "new"
        arguments = LEASE_MS, now, OUTAGE_KEPT_MS, index_key(HELD_BY), kind, FORMAT
        try:
            answer = await self.engine.run("lease", *arguments)
        except LeaseLost:
            self._has_lease = False
            raise
        self._is_being_restored = answer is None
        self._require_whole()
        found, is_full, listeners = answer
        outages = dict(_scored(found))
        if outages.keys() - self.outages.keys() or not self._has_lease:
            self.queues.announce()  # what a dead broker held can be taken
        self.outages, self._has_lease = outages, True
        return bool(is_full), bool(listeners)

    async def _require_safe_settings(self) -> None:
        """An engine that will not say is trusted."""
        found: dict[str, Any] = {}
        for question in ("INFO",), *(("CONFIG GET", name) for name in SYNCED):
            with suppress(StoreError):
                found |= await self.engine.call(*question)
        # The volatile policies evict only keys that expire, and no game or message is one.
        if (policy := found.get("maxmemory_policy", "")).startswith("allkeys"):
            raise StoreError(
                f"a full engine deletes games under maxmemory-policy {policy}: set it to noeviction"
            )
        changes = ["`appendonly yes`"] if found.get("aof_enabled") == 0 else []
        changes += [f"`{name} {safe}`" for name, safe in SYNCED.items() if found.get(name, safe) != safe]
        if changes and self._fsync:
            raise StoreError(
                f"the engine confirms writes before they are on its disk: set {' and '.join(changes)} "
                "in its configuration, or accept the risk with --no-fsync"
            )


def _outline(write: Write) -> dict[str, object]:
    """The write without its payloads, which are not JSON."""
    return msgspec.structs.asdict(write) | {
        "document": None,
        "history": write.history is not None,
        "messages": [(put.queue, put.expires_at) for put in write.messages],
        "channel": session_channel(write.session_id),
        "notice": (write.notice or b"").decode(),
        "frees_room": write.frees_room,
    }


def index_key(name: str) -> str:
    return f"{PREFIX}index:{name}"


def _session_of(entry: bytes) -> str:
    return entry.decode().partition(" ")[2]


def _scored(reply: list[bytes]) -> list[tuple[str, int]]:
    return [
        (member.decode(), int(float(score))) for member, score in zip(reply[::2], reply[1::2], strict=True)
    ]
