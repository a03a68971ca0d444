"""The engine's settings under which a confirmed write can be lost. An engine that will not say is trusted."""

from typing import Any

from game.store.errors import StoreError, StoreSilent
from game.store.valkey.engine import Engine

# WAITAOF is no substitute for these: it waits for the engine's next sync, up to a second away, and by then
# the other brokers have published the step.
SYNCED = {"appendfsync": "always", "no-appendfsync-on-rewrite": "no"}


async def eviction_risk(engine: Engine) -> str | None:
    policy = (await _ask(engine, "INFO", "memory")).get("maxmemory_policy", "")
    # The volatile policies evict only keys that expire, and no game or message is one.
    if policy.startswith("allkeys"):
        return f"a full engine deletes games under maxmemory-policy {policy}: set it to noeviction"
    return None


async def sync_risk(engine: Engine) -> str | None:
    changes = []
    if (await _ask(engine, "INFO", "persistence")).get("aof_enabled") == 0:
        changes.append("`appendonly yes`")
    for name, safe in SYNCED.items():
        if (await _ask(engine, "CONFIG GET", name)).get(name, safe) != safe:
            changes.append(f"`{name} {safe}`")
    if changes:
        return (
            f"the engine confirms writes before they are on its disk: set {' and '.join(changes)} "
            "in its configuration, or accept the risk with --no-fsync"
        )
    return None


async def _ask(engine: Engine, *command: str) -> dict[str, Any]:
    try:
        return dict(await engine.call(*command))
    except StoreSilent:
        raise
    except StoreError:
        return {}
