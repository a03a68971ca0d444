"""What every store promises, checked on all three."""

import asyncio

import pytest

from game.store import store_at
from game.store.errors import StoreError
from game.store.sessions import TALLY_MS, Verdict, Write

NOW = 1_800_000_000_123
STORED, STALE, TAKEN, FULL = Verdict


@pytest.fixture(params=["memory", "sqlite", "redis"])
async def store(request, path):
    address = request.getfixturevalue("engine").url if request.param == "redis" else request.param
    store = store_at(f"sqlite:{path}" if address == "sqlite" else address)
    await store.open(NOW)
    yield store
    await store.close(NOW)


def step(session_id, version, document=b"{}", wake_at=NOW, **rest):
    return Write(session_id, version - 1, version, document, wake_at, **rest)


def deletion(session_id, version, **rest):
    return Write(session_id, version, 0, None, **rest)


async def test_a_new_store_is_empty(store):
    assert await store.load(["a"]) == [None]
    assert await store.due(NOW) == await store.sessions_in("code") == []
    assert await store.find("code", "1") is None
    assert await store.count("code") == 0


async def test_documents_come_back_byte_for_byte_in_the_order_asked(store):
    every_byte = bytes(range(256)) * 1_000
    assert await store.commit([step("a", 1, every_byte), step("b", 1, b"b")]) == [STORED, STORED]
    assert await store.load(["b", "c", "a"]) == [b"b", None, every_byte]


@pytest.mark.parametrize("write", [step("a", 1), step("a", 2), step("a", 4), deletion("a", 1), step("b", 2)])
async def test_a_write_must_follow_the_stored_version(store, write):
    await store.commit([step("a", 1), step("a", 2, b"kept", NOW - 1)])
    assert await store.commit([write]) == [STALE]
    assert await store.load(["a", "b"]) == [b"kept", None]
    assert await store.due(NOW) == [(NOW - 1, "a")]


async def test_of_racing_writes_one_wins(store):
    await store.commit([step("a", 1)])
    verdicts = await asyncio.gather(*(store.commit([step("a", 2, b"%d" % each)]) for each in range(20)))
    assert sorted(verdicts) == [[STORED]] + [[STALE]] * 19
    assert await store.load(["a"]) == [b"%d" % verdicts.index([STORED])]


@pytest.mark.parametrize(
    ("verdict", "write"),
    [
        (STALE, step("b", 3, added=[("code", "2")], removed=[("code", "3")])),
        (TAKEN, step("b", 2, added=[("code", "2"), ("code", "1")], removed=[("code", "3")])),
        (FULL, step("b", 2, added=[("code", "2")], removed=[("code", "3")], caps=[("code", 2)])),
    ],
)
async def test_a_rejected_write_changes_nothing_and_spares_its_batch(store, verdict, write):
    await store.commit([step("b", 1, b"kept", NOW + 5, added=[("code", "3")])])
    assert await store.commit([step("a", 1, added=[("code", "1")]), write, step("c", 1)]) == [
        STORED,
        verdict,
        STORED,
    ]
    assert await store.load(["a", "b", "c"]) == [b"{}", b"kept", b"{}"]
    assert await store.sessions_in("code") == ["a", "b"]
    assert [await store.find("code", "2"), await store.count("code")] == [None, 2]
    assert (NOW + 5, "b") in await store.due(NOW + 5)


async def test_a_cap_admits_keys_until_it_is_reached(store):
    writes = [step(each, 1, added=[("all", each)], caps=[("all", 2)]) for each in "abc"]
    assert await store.commit(writes) == [STORED, STORED, FULL]
    assert await store.commit([deletion("a", 1, removed=[("all", "a")]), writes[2]]) == [STORED, STORED]


async def test_a_key_matches_whole_and_in_its_own_index(store):
    await store.commit([step("a", 1, added=[("code", "12")]), step("b", 1, added=[("token", "12")])])
    found = [await store.find("code", key) for key in ("1", "12", "123", "12!", "", "*")]
    assert found == [None, "a", None, None, None, None]
    assert await store.commit([step("c", 1, added=[("code", "1"), ("code", "123")])]) == [STORED]


async def test_an_index_lists_its_sessions_by_key(store):
    await store.commit([step(each, 1, added=[("queue", key)]) for each, key in ("a3", "b1", "c2")])
    assert await store.sessions_in("queue") == ["b", "c", "a"]
    assert await store.sessions_in("queue", 2) == ["b", "c"]


async def test_a_session_has_one_deadline_which_reading_does_not_remove(store):
    await store.commit([step("a", 1, wake_at=NOW - 5), step("b", 1), step("c", 1, wake_at=NOW + 1)])
    assert await store.due(NOW) == await store.due(NOW) == [(NOW - 5, "a"), (NOW, "b")]
    await store.commit([step("a", 2, wake_at=NOW + 2), step("b", 2, rescheduled=False)])
    assert await store.due(NOW + 2) == [(NOW, "b"), (NOW + 1, "c"), (NOW + 2, "a")]


async def test_a_deadline_can_move_without_a_new_version(store):
    assert await store.commit([step("a", 1), Write("a", 1, 1, b"later", NOW + 9)]) == [STORED, STORED]
    assert await store.due(NOW + 9) == [(NOW + 9, "a")]
    assert await store.commit([step("a", 2)]) == [STORED]


async def test_deleting_frees_the_id_the_keys_and_the_deadline(store):
    await store.commit([step("a", 1, added=[("code", "1")]), deletion("a", 1, removed=[("code", "1")])])
    assert [await store.load(["a"]), await store.due(NOW), await store.count("code")] == [[None], [], 0]
    assert await store.commit([step("a", 2), step("a", 1, added=[("code", "1")])]) == [STALE, STORED]


async def test_a_key_passes_only_from_the_session_named_which_then_cannot_remove_it(store):
    code = [("code", "1")]
    await store.commit([step("a", 1, added=code)])
    heirs = [step("b", 1, added=code, takes_from="z"), step("c", 1, added=code, takes_from="a")]
    assert await store.commit([*heirs, deletion("a", 1, removed=code)]) == [TAKEN, STORED, STORED]
    assert [await store.find("code", "1"), await store.count("code")] == ["c", 1]


async def test_discarding_finds_a_sessions_keys_by_itself(store):
    keys = [("code", "1"), ("token", "2")]
    await store.commit([step("a", 1, added=keys), step("a", 2), step("b", 1, added=[("code", "3")])])
    assert [await store.discard("a"), await store.discard("a")] == [True, False]
    assert [await store.load(["a"]), await store.due(NOW)] == [[None], [(NOW, "b")]]
    assert [await store.sessions_in("code"), await store.count("token")] == [["b"], 0]


@pytest.mark.parametrize("name", ["'; DROP TABLE sessions; --", '"\\', "이순신", "a\0b", "*", "{a}\r\n"])
async def test_any_text_is_only_a_name(store, name):
    assert await store.commit([step(name, 1, added=[("code", "1")]), step("a", 1)]) == [STORED, STORED]
    assert await store.load([name, name + "x"]) == [b"{}", None]
    assert await store.find("code", "1") == name


async def test_tallies_add_up_by_name(store):
    assert [await store.tally("a", add, NOW) for add in (0, 1, 2, 0)] == [0, 1, 3, 3]
    assert await store.tally("b", 1, NOW) == 1


@pytest.mark.parametrize("store", ["memory", "sqlite"], indirect=True)  # an engine keeps its own time
async def test_a_tally_lasts_a_minute_from_its_first_addition(store):
    times = NOW, NOW + TALLY_MS - 1, NOW + TALLY_MS
    assert [await store.tally("a", 1, now) for now in times] == [1, 2, 1]


async def test_a_broker_is_not_down_to_itself(store):
    await store.commit([step("a", 1, added=[(f"held:{store.broker_id}", "a")])])
    await store.pulse(NOW + 1)
    assert store.down_since(store.broker_id) is None


@pytest.mark.parametrize("address", ["sqlite:", "store.sqlite", "postgres://host", "memory:x"])
def test_an_unknown_address_is_told_the_known_ones(address):
    with pytest.raises(StoreError, match="--store must be sqlite:PATH, memory, redis://"):
        store_at(address)
