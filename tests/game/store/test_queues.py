"""What every store promises of its queues, checked on all three."""

import asyncio
import signal
from random import Random

import pytest

from game.store import store_at
from game.store.base_queues import QueueSummary
from game.store.errors import StoreSilent
from game.store.queues import (
    FOREVER,
    PACING,
    Consumption,
    Declaration,
    Deletion,
    Exchange,
    Held,
    Put,
    QueueLimits,
)
from game.store.sessions import Verdict, Write
from tests.game.store.probes import ask
from tests.support.processes import EngineProcess

NOW = 1_800_000_000_123


@pytest.fixture(params=["memory", "sqlite", "redis"])
async def store(request, path, opened):
    address = request.getfixturevalue("engine").url if request.param == "redis" else request.param
    return await opened(f"sqlite:{path}" if address == "sqlite" else address)


async def exchange(store, now=NOW, **parts):
    return await store.queues.exchange(Exchange(now, **parts))


async def put(store, queue, *payloads, expires_at=None):
    await exchange(store, sends=[[Put(queue, payload, expires_at) for payload in payloads]])


async def take(store, queue, most=100, **parts):
    """What was taken, by payload."""
    result = await exchange(store, wants={queue: most}, **parts)
    return {
        payload: Held(queue, position, len(payload), attempts)
        for position, attempts, payload in result.taken.get(queue, ())
    }


async def purge(store, queue):
    return sum([count async for count in store.queues.purge(queue)])


async def sizes(store, now=NOW):
    return {each.name: each.messages for each in await store.queues.summaries(now)}


async def test_payloads_come_back_whole_in_order_and_once(store):
    every_byte = bytes(range(256)) * 100
    await put(store, "a", b"1", every_byte, b"3")
    await put(store, "b", b"other")
    assert list(await take(store, "a", 2)) == [b"1", every_byte]
    assert [list(await take(store, "a")) for _ in range(2)] == [[b"3"], []]
    assert await store.queues.summaries(NOW) == [QueueSummary("a", 3, 3, 25_602), QueueSummary("b", 1, 0, 5)]


async def test_a_queue_is_drained_only_when_it_gave_less_than_was_wanted(store):
    await put(store, "a", b"1", b"2")
    drained = [(await exchange(store, wants={"a": most})).drained for most in (0, 1, 5)]
    assert drained == [set(), set(), {"a"}]


async def test_one_exchange_takes_a_bounded_number_of_bytes(store):
    for queue in "ab":
        await put(store, queue, *[b"x" * (PACING.take_bytes // 2)] * 5)
    result = await exchange(store, wants={"a": 5, "b": 5})
    assert ({queue: len(taken) for queue, taken in result.taken.items()}, result.drained) == ({"a": 2}, set())


async def test_a_late_removal_never_hits_a_newer_message(store):
    await put(store, "a", b"old")
    removals = list((await take(store, "a")).values())
    await exchange(store, removals=removals)
    await put(store, "a", b"new")
    assert list(await take(store, "a", removals=removals, returns=removals)) == [b"new"]


@pytest.mark.parametrize(
    ("limit", "most", "stored"),
    [
        ("max_queue_messages", 2, 2),
        ("max_queue_bytes", 5, 2),
        ("max_queued_messages", 2, 1),
        ("max_queued_bytes", 7, 2),
        ("max_queues", 2, 3),
    ],
)
async def test_a_limit_refuses_the_rest_of_a_senders_puts_and_drops_nothing(store, limit, most, stored):
    await put(store, "other", b"..")
    puts = [Put("a", b"a1"), Put("a", b"a2"), Put("a", b"a3"), Put("b", b"b1"), Put("other", b"")]
    result = await exchange(store, limits=QueueLimits(**{limit: most}), sends=[[], puts])
    assert result.refusals == {1: (stored, limit)}
    assert await sizes(store) == {"a": stored, "other": 1}


async def test_a_message_lasts_through_its_time_and_then_makes_room(store):
    await put(store, "a", b"1", expires_at=NOW + 5)
    full = {"limits": QueueLimits(max_queued_messages=1), "sends": [[Put("b", b"2")]]}
    assert (await exchange(store, NOW + 5, **full)).refusals
    assert not (await exchange(store, NOW + 6, **full)).refusals
    assert await sizes(store) == {"b": 1}


async def test_no_expired_message_is_taken_however_many_there_are(store):
    await put(store, "a", *[b"stale"] * (PACING.upkeep + 6), expires_at=NOW)
    await put(store, "a", b"fresh")
    first = await exchange(store, NOW + 1, wants={"a": 5})
    assert (first.taken, first.drained, first.unfinished) == ({"a": []}, set(), True)
    assert list(await take(store, "a", now=NOW + 1)) == [b"fresh"]


async def test_no_queue_waits_for_the_expiry_of_anothers_messages(store):
    await put(store, "flood", *[b"x"] * 3 * PACING.upkeep, expires_at=NOW - 1)
    await put(store, "a", b"stale", expires_at=NOW)
    assert list(await take(store, "a", now=NOW + 1, sends=[[Put("a", b"fresh")]])) == [b"fresh"]


async def test_sqlite_deletes_only_so_many_expired_bytes_at_once(opened):
    store = await opened("memory")
    await put(store, "a", *[bytes(PACING.upkeep_bytes // 2)] * 3, expires_at=NOW)
    assert [(await exchange(store, NOW + 1)).unfinished for _ in range(2)] == [True, False]
    assert await sizes(store, NOW + 1) == {}


async def test_a_moved_message_passes_the_limits_and_stops_expiring(store):
    await put(store, "DLQ", b"0")
    await put(store, "a", b"1", expires_at=NOW)
    dead = (await take(store, "a"))[b"1"]
    dead.is_dead = True
    await exchange(store, limits=QueueLimits(max_queue_messages=1), returns=[dead] * 2)
    assert await sizes(store, NOW + 1) == {"DLQ": 2}
    assert list(await take(store, "DLQ")) == [b"0", b"1"]


async def test_purging_leaves_what_is_held_and_other_queues(store):
    await put(store, "a", b"held", *[b"x"] * (PACING.upkeep + 1))
    await put(store, "b", b"x")
    await take(store, "a", 1)
    assert [await purge(store, each) for each in ("a", "a", "none")] == [PACING.upkeep + 1, 0, 0]
    assert await store.queues.summaries(NOW) == [QueueSummary("a", 1, 1, 4), QueueSummary("b", 1, 0, 1)]


async def test_a_step_queues_its_messages_only_if_it_is_stored(store):
    ready = asyncio.Queue()
    await take(store, "results")
    store.queues.listener = ready.put_nowait
    writes = [Write("s", 0, 1, b"{}", messages=[Put("results", b"%d" % each)]) for each in range(2)]
    writes.append(Write("s", 1, 2, b"[]", rescheduled=False, messages=[Put("results", b"2")]))
    assert await store.commit(writes) == [Verdict.STORED, Verdict.STALE, Verdict.STORED]
    assert await ready.get() == "results"
    assert (list(await take(store, "results")), await store.load(["s"])) == ([b"0", b"2"], [b"[]"])


async def test_any_text_is_only_a_name(store):
    names = ["'; DROP TABLE messages; --", '"\\', "이순신", "*", "{a}\r\n", "1 2 three", "a", "a:b", "A"]
    for name in names:
        await put(store, name, name.encode(), expires_at=NOW)
    for name in names:
        assert list(await take(store, name)) == [name.encode()]
    assert list(await sizes(store)) == sorted(names)
    assert await sizes(store, NOW + 1) == {}


async def test_any_run_of_exchanges_agrees_with_a_list(store):
    random = Random(7)
    waiting, held = {"a": {}, "b": {}}, {}  # payloads sort in the order that they were sent
    for number in range(300):
        settled = {each: held.pop(each) for each in random.sample(sorted(held), random.randint(0, len(held)))}
        returned = {payload: each for payload, each in settled.items() if random.random() < 0.4}
        for payload, each in returned.items():
            each.attempts = waiting[each.queue][payload] = random.randint(0, 3)
        puts = [Put(random.choice("ab"), b"%03d.%d" % (number, at)) for at in range(random.randint(0, 3))]
        for each in puts:
            waiting[each.queue][each.payload] = 0
        wants = {queue: random.randint(0, 4) for queue in "ab"}
        removals = [each for payload, each in settled.items() if payload not in returned]
        result = await exchange(
            store, removals=removals, returns=[*returned.values()], sends=[puts], wants=wants
        )
        for queue, most in wants.items():
            taken = result.taken.get(queue, [])
            assert [(payload, count) for _, count, payload in taken] == sorted(waiting[queue].items())[:most]
            for position, _, payload in taken:
                held[payload] = Held(queue, position, len(payload), waiting[queue].pop(payload))
    summaries = await store.queues.summaries(NOW)
    assert sum(each.size for each in summaries) == 5 * (len(held) + len(waiting["a"]) + len(waiting["b"]))
    assert sum(each.unacknowledged for each in summaries) == len(held)


async def test_what_a_broker_held_waits_for_the_next_one_as_a_failed_delivery(address, opened):
    first = store_at(address)
    await first.open(NOW)
    await put(first, "a", b"1", b"2", b"3")
    failed = (await take(first, "a", 1))[b"1"]
    failed.attempts = 3
    await take(first, "a", 2, returns=[failed])
    await first.close(NOW)
    second = await opened(address)
    assert await second.queues.summaries(NOW) == [QueueSummary("a", 3, 0, 3)]
    await put(second, "a", b"4")
    attempts = [(payload, each.attempts) for payload, each in (await take(second, "a")).items()]
    assert attempts == [(b"1", 4), (b"2", 1), (b"3", 0), (b"4", 0)]


async def test_emptied_queues_leave_nothing_on_an_engine(engine, opened):
    store = await opened(engine.url)
    await put(store, "a", b"1", expires_at=NOW + 9)
    await take(store, "a", 0, removals=list((await take(store, "a")).values()))
    kept = {key.split(":")[1] for key in ask(engine, "KEYS", "*")}
    assert kept == {"format", "leases", "queued", "exchange"}
    assert ask(engine, "HMGET", "turtleship:queued", "messages", "bytes") == ["0", "0"]


async def test_what_an_unanswered_exchange_took_is_given_again(engine, opened, monkeypatch):
    store = await opened(engine.url)
    await put(store, "a", b"1", b"2")
    with monkeypatch.context() as impatient:
        impatient.setattr("game.store.valkey.engine.PATIENCE_SECONDS", 0.1)
        engine.process.send_signal(signal.SIGSTOP)
        with pytest.raises(StoreSilent):
            await take(store, "a")
    engine.process.send_signal(signal.SIGCONT)
    assert {payload: each.attempts for payload, each in (await take(store, "a")).items()} == {
        b"1": 0,
        b"2": 0,
    }


@pytest.mark.parametrize("purges", [False, True])
async def test_much_that_a_broker_held_is_recovered_in_parts_before_any_is_taken(address, opened, purges):
    payloads = [b"%d" % number for number in range(PACING.upkeep + 1)]
    old = store_at(address)
    await old.open(0)
    await put(old, "a", *payloads)
    assert len(await take(old, "a", len(payloads))) == len(payloads)
    await old.close(0)
    new = await opened(address)
    if purges:
        assert await purge(new, "a") == len(payloads)
        return
    first = await exchange(new, wants={"a": 5})
    assert (first.taken, first.drained, first.unfinished) == ({}, set(), True)
    again = await take(new, "a", len(payloads))
    assert (list(again), {held.attempts for held in again.values()}) == (payloads, {1})


async def test_a_delayed_message_joins_the_end_of_its_queue_at_its_time(store):
    fed = []
    store.queues.listener = fed.append
    puts = [Put("a", b"last", None, NOW + 9), Put("a", b"next", None, NOW + 5), Put("a", b"retried")]
    assert (await exchange(store, sends=[puts])).next_due == NOW + 5
    retried = (await take(store, "a"))[b"retried"]
    retried.attempts, retried.not_before = 3, NOW + 7
    assert await take(store, "a", now=NOW + 4, returns=[retried] * 2) == {}
    assert await store.queues.summaries(NOW + 4) == [QueueSummary("a", 3, 0, 15, delayed=3)]
    await put(store, "a", b"first")
    due = await take(store, "a", now=NOW + 9)
    assert [(payload, held.attempts) for payload, held in due.items()] == [
        (b"first", 0), (b"next", 0), (b"retried", 3), (b"last", 0),
    ]  # fmt: skip
    assert "a" in fed
    assert (await exchange(store, removals=list(due.values()))).next_due == FOREVER
    assert await sizes(store) == {}


async def test_a_retry_keeps_its_expiry_and_a_purge_takes_the_delayed_too(store):
    await put(store, "a", b"1", expires_at=NOW + 5)
    held = (await take(store, "a"))[b"1"]
    held.not_before = NOW + 3
    await exchange(store, returns=[held], sends=[[Put("b", b"2", None, NOW + 60), Put("b", b"3")]])
    assert await take(store, "a", now=NOW + 6) == {}
    assert (await purge(store, "b"), await sizes(store, NOW + 99)) == (2, {})


async def test_a_purge_that_is_cut_short_strands_nothing(store):
    await put(store, "a", *[b"%d" % number for number in range(PACING.upkeep + 2)])
    parts = store.queues.purge("a")
    assert await anext(parts) == PACING.upkeep
    await parts.aclose()
    assert list(await take(store, "a")) == [b"%d" % (PACING.upkeep + each) for each in (0, 1)]


async def test_a_queue_outlasts_its_last_consumer_by_its_idle_time(store):
    await exchange(store, changes=[Consumption("a", True), Declaration("a", 50, NOW + 50)])
    await put(store, "a", b"1")
    later = NOW + 2 * PACING.in_use_check_ms
    await exchange(store, later, changes=[Deletion("a"), Consumption("a", False)])
    assert [await sizes(store, later + each) for each in (49, 50)] == [{"a": 1}, {}]
    assert await store.queues.declarations() == []


async def test_a_deleted_backlog_never_shows_and_takes_no_later_message_with_it(store):
    await put(store, "a", *[b"old"] * (2 * PACING.upkeep + 1))
    await exchange(store, sends=[[Put("a", b"old and delayed", None, NOW + 1)]])
    await exchange(store, changes=[Deletion("a")], sends=[[Put("a", b"new")]])
    assert [put.payload for *_, put in (await store.queues.read("a", 0))[0]] == [b"new"]
    assert list(await take(store, "a", now=NOW + 1)) == [b"new"]
    assert await store.queues.summaries(NOW + 1) == [QueueSummary("a", 1, 1, 3)]


async def test_a_dead_brokers_consumers_keep_no_queue_for_long(address, opened):
    first = store_at(address)
    await first.open(NOW)
    await exchange(first, changes=[Consumption("a", True), Declaration("a", 0)], sends=[[Put("a", b"1")]])
    await first.close(NOW)
    assert await sizes(await opened(address), NOW + PACING.in_use_check_ms) == {}


async def test_an_empty_abandoned_queue_is_forgotten_but_a_subscription_is_not(store):
    await exchange(store, changes=[Declaration("a", 10**12), Declaration("/subscription/b")])
    assert await sizes(store, NOW + PACING.abandoned_ms) == {"/subscription/b": 0}
    assert await store.queues.declarations() == [Declaration("/subscription/b")]


async def test_max_queues_refuses_no_consumed_queue_and_counts_no_abandoned_one(store):
    async def is_stored(queue, now):
        limits = QueueLimits(max_queues=2)
        return not (await exchange(store, now, limits=limits, sends=[[Put(queue, b"1")]])).refusals

    await exchange(store, changes=[Consumption("live", True)])
    assert [await is_stored(each, NOW) for each in ("a", "b", "c", "live")] == [True, True, False, True]
    assert [await is_stored(each, NOW + PACING.quiet_ms) for each in "cde"] == [True, True, False]
    assert list(await sizes(store)) == ["a", "b", "c", "d", "live"]


async def test_many_new_queues_in_one_exchange_cost_sqlite_linear_work(opened):
    async def steps_for(count):
        store, steps = await opened("memory"), []
        await put(store, "backlog", *[b""] * 1_000)
        store.database._connection.set_progress_handler(lambda: steps.append(1), 100)
        puts = [Put(f"q{number}", b"") for number in range(count)]
        assert not (await exchange(store, limits=QueueLimits(max_queues=1_000), sends=[puts])).refusals
        return len(steps)

    assert await steps_for(900) < 11 * await steps_for(90)


async def test_an_offer_is_dropped_and_counted_if_its_queue_is_full_or_dropped_if_it_is_gone(store):
    name, gone = "/subscription/a", "/subscription/b"
    offers = [Put(name, b"1"), Put(gone, b"2"), Put(name, b"3"), Put(name, b"4")]
    limits = QueueLimits(max_queue_messages=1)
    result = await exchange(store, limits=limits, changes=[Declaration(name)], offers=offers)
    assert result.has_lost_subscription and await sizes(store) == {name: 1}
    result = await exchange(store, changes=[Declaration(name)], wants={name: 5})
    assert ([payload for *_, payload in result.taken[name]], result.dropped) == ([b"1"], {name: 2})


@pytest.mark.parametrize("limit", ["max_queued_messages", "max_queued_bytes"])
async def test_abandoned_subscriptions_leave_room_for_queues_and_for_a_new_one(store, limit):
    limits, names = QueueLimits(**{limit: 100}), [f"/subscription/{each}" for each in "abcd"]
    offers = [Put(name, b"x") for name in names[:3]] * 50 + [Put(names[3], b"x")] * 5
    parts = {"changes": list(map(Declaration, names)), "offers": offers, "sends": [[Put("q", b"x")] * 25]}
    assert not (await exchange(store, limits=limits, **parts)).refusals
    assert list((await sizes(store)).values()) == [19, 19, 19, 5, 25]


async def test_what_is_taken_as_it_arrives_follows_what_waited_and_is_held(store):
    await put(store, "a", b"1")
    puts = [Put("a", b"delayed", None, NOW + 9), Put("a", b"2"), Put("b", b"other"), Put("a", b"3")]
    assert list(await take(store, "a", 2, sends=[puts])) == [b"1", b"2"]
    assert [list(await take(store, queue)) for queue in "aab"] == [[b"3"], [], [b"other"]]


@pytest.mark.parametrize("target", ["memory", "redis"])
async def test_an_export_restores_whole_on_any_store(store, target, opened, running, tmp_path):
    name, large = "/subscription/s", [bytes([number]) * (PACING.take_bytes // 3) for number in range(7)]
    await exchange(store, changes=[Declaration(name, 5, NOW + 99, 2), Declaration("/subscription/empty")])
    await put(store, "a", b"held", b"dead", *large)
    await exchange(store, sends=[[Put("a", b"later", NOW + 9, NOW + 5), Put("a", b"brief", NOW + 1)]])
    await exchange(store, offers=[Put(name, b"kept")])
    dead = (await take(store, "a", 2))[b"dead"]
    dead.is_dead = True
    export = store.queues.export()
    pages = [await anext(export)]
    await exchange(store, returns=[dead])  # while the export runs
    pages += [page async for page in export]
    assert len(pages) > 3 and max(map(len, pages)) < 2 * PACING.take_bytes

    (tmp_path / "copy").mkdir()
    copy = await opened(running(EngineProcess(tmp_path / "copy")).url if target == "redis" else target)
    for page in pages:
        await copy.queues.restore(page)
    assert await sizes(copy) == await sizes(store) == {"/subscription/empty": 0, name: 1, "DLQ": 1, "a": 10}
    assert {*map(repr, await copy.queues.declarations())} == {*map(repr, await store.queues.declarations())}
    result = await exchange(copy, NOW + 5, wants={"a": 99}, take_bytes=9 * PACING.take_bytes)
    assert [each[1:] for each in result.taken["a"]] == [
        (1, b"held"),
        *((0, each) for each in [*large, b"later"]),
    ]
    assert await sizes(copy, NOW + 99) == {"/subscription/empty": 0, "DLQ": 1, "a": 8}


async def test_a_message_that_expires_at_once_has_time_to_reach_another_broker(engine, opened):
    here, there = await opened(engine.url), await opened(engine.url)
    await exchange(there, changes=[Consumption("a", True)])
    await exchange(here, sends=[[Put("a", b"1", NOW), Put("unconsumed", b"2", NOW)]])
    assert [await sizes(there, NOW + each) for each in (100, 1_000)] == [{"a": 1}, {}]


async def test_a_message_that_expires_at_once_outlasts_the_expiry_of_many_others(store):
    await put(store, "stale", *[b"x"] * PACING.upkeep, expires_at=NOW - 1)
    parts = {"changes": [Consumption("a", True)], "sends": [[Put("a", b"1", NOW)]], "wants": {"a": 1}}
    result = await exchange(store, **parts)
    assert result.unfinished and [payload for *_, payload in result.taken["a"]] == [b"1"]
