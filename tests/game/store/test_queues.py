"""What every store promises of its queues, checked on all three."""

import asyncio
import signal
from random import Random

import pytest

from game.store import store_at
from game.store.base_queues import PURGE_MESSAGES
from game.store.errors import StoreSilent
from game.store.queues import (
    EXPIRE_BYTES,
    EXPIRE_MESSAGES,
    RECOVER_MESSAGES,
    TAKE_BYTES,
    Exchange,
    Held,
    Put,
    QueueLimits,
    QueueSummary,
)
from game.store.sessions import Verdict, Write
from tests.game.store.probes import ask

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
        payload: Held(queue, position, len(payload), failures)
        for position, failures, payload in result.taken.get(queue, ())
    }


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
        await put(store, queue, *[b"x" * (TAKE_BYTES // 2)] * 5)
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
    await put(store, "a", *[b"stale"] * (EXPIRE_MESSAGES + 1), expires_at=NOW)
    await put(store, "a", b"fresh")
    first = await exchange(store, NOW + 1, wants={"a": 5})
    assert (first.taken, first.drained, first.unfinished) == ({}, set(), True)
    assert list(await take(store, "a", now=NOW + 1)) == [b"fresh"]


async def test_sqlite_deletes_only_so_many_expired_bytes_at_once(opened):
    store = await opened("memory")
    await put(store, "a", *[bytes(EXPIRE_BYTES // 2)] * 3, expires_at=NOW)
    assert [(await exchange(store, NOW + 1)).unfinished for _ in range(2)] == [True, False]
    assert await sizes(store, NOW + 1) == {}


async def test_a_moved_message_passes_the_limits_and_stops_expiring(store):
    await put(store, "dead", b"0")
    await put(store, "a", b"1", expires_at=NOW)
    moves = [((await take(store, "a"))[b"1"], "dead")]
    await exchange(store, limits=QueueLimits(max_queue_messages=1), moves=moves * 2)
    assert await sizes(store, NOW + 1) == {"dead": 2}
    assert list(await take(store, "dead")) == [b"0", b"1"]


async def test_purging_leaves_what_is_held_and_other_queues(store):
    await put(store, "a", b"held", *[b"x"] * (PURGE_MESSAGES + 1))
    await put(store, "b", b"x")
    await take(store, "a", 1)
    assert [await store.queues.purge(each) for each in ("a", "a", "none")] == [PURGE_MESSAGES + 1, 0, 0]
    assert await store.queues.summaries(NOW) == [QueueSummary("a", 1, 1, 4), QueueSummary("b", 1, 0, 1)]


async def test_a_step_queues_its_messages_only_if_it_is_stored(store):
    ready = asyncio.Queue()
    await take(store, "results")
    store.queues.listen(ready.put_nowait)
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
            each.failures = waiting[each.queue][payload] = random.randint(0, 3)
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
    failed.failures = 3
    await take(first, "a", 2, returns=[failed])
    await first.close(NOW)
    second = await opened(address)
    assert await second.queues.summaries(NOW) == [QueueSummary("a", 3, 0, 3)]
    await put(second, "a", b"4")
    failures = [(payload, each.failures) for payload, each in (await take(second, "a")).items()]
    assert failures == [(b"1", 3), (b"2", 1), (b"3", 0), (b"4", 0)]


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
    assert {payload: each.failures for payload, each in (await take(store, "a")).items()} == {
        b"1": 0,
        b"2": 0,
    }


@pytest.mark.parametrize("purges", [False, True])
async def test_much_that_a_broker_held_is_recovered_in_parts_before_any_is_taken(address, opened, purges):
    payloads = [b"%d" % number for number in range(RECOVER_MESSAGES + 1)]
    old = store_at(address)
    await old.open(0)
    await put(old, "a", *payloads)
    assert len(await take(old, "a", len(payloads))) == len(payloads)
    await old.close(0)
    new = await opened(address)
    if purges:
        assert await new.queues.purge("a") == len(payloads)
        return
    first = await exchange(new, wants={"a": 5})
    assert (first.taken, first.drained, first.unfinished) == ({}, set(), True)
    again = await take(new, "a", len(payloads))
    assert (list(again), {held.failures for held in again.values()}) == (payloads, {1})
