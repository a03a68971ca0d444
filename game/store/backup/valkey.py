"""An engine as the source or the target of a backup, while brokers may be using it."""

from asyncio import sleep
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from game.store.backup import NOT_EMPTY, SESSIONS_PER_PAGE, SessionPage, Source
from game.store.contract import FORMAT, Store
from game.store.errors import StoreError
from game.store.queues import SUBSCRIPTIONS_CHANNEL
from game.store.sessions import HELD_BY, Key
from game.store.valkey.engine import PREFIX
from game.store.valkey.store import FORMAT_KEY, LEASES, RESTORING, ValkeyStore, index_key

BEFORE = f"{PREFIX}before-backup"  # while it exists, commit.lua keeps in it what each change replaced
BEFORE_KEPT_MS = 60_000  # after the last sign of its backup
NOTICE_SECONDS = 2  # for running brokers to stop reading, before their keys go


@asynccontextmanager
async def source(store: ValkeyStore, scratch: object) -> AsyncIterator[Source]:
    try:
        found = await store.stored_format()
        if found is None:
            raise StoreError("the engine holds no store: give the broker's own --store")
        if found < FORMAT and await _is_in_use(store):
            raise StoreError("brokers of an earlier release are running on the engine: stop them first")
        yield store, _sessions(store)
    finally:
        await store.engine.close()


@asynccontextmanager
async def target(store: ValkeyStore, *, replace: bool) -> AsyncIterator[Store]:
    engine = store.engine
    try:
        is_in_use = await _is_in_use(store)
        if not replace:
            await store.stored_format()
            if is_in_use:
                raise StoreError("the engine is in use by a broker: stop it, or give --replace")
            if not await store.is_empty():
                raise StoreError(f"the engine {NOT_EMPTY}")
        await engine.call("SET", FORMAT_KEY, RESTORING)  # no broker starts, or keeps its lease
        await engine.call("DEL", LEASES)
        await sleep(NOTICE_SECONDS if is_in_use else 0)
        async for keys in engine.keys("*"):
            if others := set(keys) - {FORMAT_KEY.encode()}:
                await engine.call("UNLINK", *others)
        await engine.call("ZADD", LEASES, "+inf", store.broker_id)
        yield store
        # The brokers that held seats count as just stopped, so those seats wait for their players.
        async for keys in engine.keys(f"index:{HELD_BY}*"):
            for key in keys:
                await engine.call("ZADD", LEASES, 0, key.decode().removeprefix(index_key(HELD_BY)))
        await store.bus.publish(SUBSCRIPTIONS_CHANNEL, b"")
        await engine.call("ZREM", LEASES, store.broker_id)
        await engine.call("SET", FORMAT_KEY, FORMAT)
    finally:
        await engine.close()


async def _is_in_use(store: ValkeyStore) -> bool:
    return bool(await store.engine.call("ZCOUNT", LEASES, await store.time(), "(+inf"))


async def _sessions(store: ValkeyStore) -> AsyncIterator[SessionPage]:
    """As they were at the start. Each thing is read first, and then what it replaced, if it has changed."""
    engine = store.engine
    engine.register("start-backup", "shared", "start_backup")
    if not await engine.run("start-backup", BEFORE, BEFORE_KEPT_MS):
        raise StoreError("another backup of the engine is running, or was cut short less than a minute ago")
    try:
        deadlines, keys = await _outline(store)
        session_ids = list(deadlines)
        for start in range(0, len(session_ids), SESSIONS_PER_PAGE):
            some = session_ids[start : start + SESSIONS_PER_PAGE]
            now = await engine.call_each(
                [("HMGET", f"{PREFIX}session:{each}", "version", "document") for each in some]
            )
            before = await engine.call("HMGET", BEFORE, *(f"session {each}" for each in some))
            if not await engine.call("PEXPIRE", BEFORE, BEFORE_KEPT_MS):
                raise StoreError(
                    "the backup was held up for a minute, or the engine lost its keys: try again"
                )
            page = []
            for each, (version, document), old in zip(some, now, before, strict=True):
                wake_at = deadlines[each]
                if old:
                    version, wake_at, document = old.split(b" ", 2)
                if old != b"" and document:
                    page.append((each, int(version), document, int(float(wake_at)), [*keys[each]]))
            yield page
    finally:
        with suppress(StoreError):  # it then expires
            await engine.call("UNLINK", BEFORE)


async def _outline(store: ValkeyStore) -> tuple[dict[str, float], dict[str, set[Key]]]:
    """Every session that may have been there at the start, with its deadline, and the keys that it had."""
    engine = store.engine
    deadlines: dict[str, float] = {}
    async for page in engine.scan("ZSCAN", f"{PREFIX}deadlines"):
        deadlines |= {session_id.decode(): at for session_id, at in page}
    keys: dict[str, set[Key]] = defaultdict(set)
    async for key, session_id in store.index_entries():
        keys[session_id].add(key)
    async for page in engine.scan("HSCAN", BEFORE):
        for field, old in page.items():
            match field.decode().split(" ", 3):
                case ["session", session_id]:
                    deadlines.setdefault(session_id, 0)
                case ["key", index, name, session_id] if old:
                    keys[session_id].add((index, name))
                case ["key", index, name, session_id]:
                    keys[session_id].discard((index, name))
    return deadlines, keys
