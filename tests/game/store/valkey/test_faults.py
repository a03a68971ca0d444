"""An engine that is full, unsafe or restricted, and a broker that has lost its lease."""

import asyncio
from contextlib import nullcontext

import pytest

from game.store.errors import LeaseLost, StoreError, StoreFull
from game.store.queues import Exchange, Held, Put
from game.store.sessions import Verdict, Write
from tests.game.store.probes import ask
from tests.support.clocks import WrongClock
from tests.support.players import coin_table

FIRST = [Write("a", 0, 1, b"{}")]


def let_lease_run_out(engine, *stores):
    for store in stores:
        ask(engine, "ZADD", "turtleship:leases", 1, store.broker_id)


@pytest.mark.parametrize("noticed", [False, True])
async def test_a_broker_past_its_lease_writes_nothing_until_its_pulse_has_said_so(engine, opened, noticed):
    paused, other = await opened(engine.url), await opened(engine.url)
    let_lease_run_out(engine, paused)
    if noticed:
        await other.pulse(0)
    for attempt in paused.commit(FIRST), paused.queues.exchange(Exchange(0)), paused.pulse(0):
        with pytest.raises(LeaseLost):
            await attempt
    assert await other.load(["a"]) == [None]
    await paused.pulse(0)
    assert await paused.commit(FIRST) == [Verdict.STORED]


async def test_an_outage_of_the_engine_costs_no_broker_its_lease(engine, opened):
    stores = [await opened(engine.url) for _ in range(2)]
    let_lease_run_out(engine, *stores)
    assert await stores[1].commit(FIRST) == [Verdict.STORED]
    for store in stores:
        await store.pulse(0)
        assert not store.outages


async def test_a_full_engine_takes_only_what_frees_room(engine, opened):
    first = await opened(engine.url)
    await first.commit(FIRST)
    await first.queues.exchange(Exchange(0, sends=[[Put("q", b"1")]]))
    ask(engine, "CONFIG", "SET", "maxmemory", 1)
    store = await opened(engine.url)
    for attempt in store.pulse(0), store.commit([Write("a", 1, 2, b"{}")]):
        with pytest.raises(StoreFull, match="maxmemory"):
            await attempt
    assert await store.due(0) == [(0, "a")]
    for write in Write("a", 1, 2, b"{}", final=True), Write("a", 2, 0, None):
        assert await store.commit([write]) == [Verdict.STORED]
    result = await store.queues.exchange(Exchange(0, sends=[[Put("q", b"2")]], wants={"q": 5}))
    assert result.refusals == {0: (0, "maxmemory")}
    await store.queues.exchange(Exchange(0, removals=[Held("q", result.taken["q"][0][0], 1, 0)]))
    assert await store.queues.summaries(0) == []


@pytest.mark.parametrize(
    ("setting", "value", "advice", "is_about_sync"),
    [
        ("appendonly", "no", "`appendonly yes`", True),
        ("appendfsync", "everysec", "`appendfsync always`", True),
        ("no-appendfsync-on-rewrite", "yes", "`no-appendfsync-on-rewrite no`", True),
        ("maxmemory-policy", "allkeys-lfu", "allkeys-lfu: set it to noeviction", False),
    ],
)
async def test_an_engine_that_says_it_can_lose_writes_is_refused(
    engine, opened, setting, value, advice, is_about_sync
):
    ask(engine, "CONFIG", "SET", setting, value)
    with pytest.raises(StoreError, match=advice):
        await opened(engine.url)
    assert ask(engine, "KEYS", "*") == []
    with nullcontext() if is_about_sync else pytest.raises(StoreError, match=advice):
        await opened(engine.url, fsync=False)
    ask(engine, "ACL", "SETUSER", "games", "on", ">secret", "+@all", "-@dangerous", "~*", "&*")
    silent = await opened(f"redis://games:secret@127.0.0.1:{engine.port}")
    assert await silent.commit(FIRST) == [Verdict.STORED]


async def test_an_account_must_be_allowed_to_subscribe(engine, opened):
    ask(engine, "ACL", "SETUSER", "games", "on", ">secret", "+@all", "-subscribe", "-@dangerous", "~*", "&*")
    address = f"redis://games:secret@127.0.0.1:{engine.port}"
    with pytest.raises(StoreError, match=r"the engine refused: .*subscribe"):
        await opened(address)
    assert ask(engine, "KEYS", "*") == []
    ask(engine, "ACL", "SETUSER", "games", "+subscribe")
    assert await (await opened(address)).commit(FIRST) == [Verdict.STORED]


async def test_an_account_that_may_not_use_patterns_loses_only_wildcards(engine, opened, warned):
    ask(engine, "ACL", "SETUSER", "games", "on", ">secret", "+@all", "-psubscribe", "~*", "&*")
    bus, heard = (await opened(f"redis://games:secret@127.0.0.1:{engine.port}")).topic_bus, []
    bus.listen_prefix("/topic/", lambda *_: None)
    bus.listen("/topic/a", heard.append)
    await bus.catch_up()
    await bus.publish("/topic/a", b"hello")
    await bus.catch_up()
    (warning,) = warned
    assert heard == [b"hello"]
    assert warning.startswith("store-refuses-wildcards") and "psubscribe" in warning


async def test_an_address_copied_from_another_program_works(engine, opened):
    options = "decode_responses=true&protocol=3&socket_timeout=0.001"
    store = await opened(f"valkey://127.0.0.1:{engine.port}/0?{options}")
    await store.commit(FIRST)
    assert await store.load(["a"]) == [b"{}"]


async def test_large_topic_messages_cost_no_connection(engine, opened):
    ask(engine, "CONFIG", "SET", "client-output-buffer-limit", "pubsub 3mb 0 0")
    store, heard, gaps = await opened(engine.url), [], []
    for bus in (store.bus, store.topic_bus):
        bus.listen_for_gaps(lambda: gaps.append(1))
    store.topic_bus.listen("/topic/a", lambda message: heard.append(len(message)))
    await store.topic_bus.catch_up()
    sends = (store.topic_bus.publish("/topic/a", b"x" * 1_000_000) for _ in range(20))
    *_, verdicts = await asyncio.gather(*sends, store.commit(FIRST))
    assert (verdicts, heard, gaps) == ([Verdict.STORED], [1_000_000] * 20, [])


def test_a_broker_whose_own_clock_is_wrong_keeps_the_engines_time(engine, broker_on, clocks, running):
    ann, _ = coin_table(running(broker_on(engine.url)).url, "ann", "bob")
    clocks[0] = WrongClock(error=3_600_000)
    running(broker_on(engine.url)).advance(0)
    assert ann.state()["remainingMs"] > 500_000
    assert abs(clocks[-1].now() - clocks[-2].now()) < 60_000
