"""The store's side of a history, on each store."""

from game.store.history import KEPT_CHUNKS, Chunk
from game.store.sessions import Verdict, Write
from tests.game.store.conftest import address, engine, opened, path, running, warned  # noqa: F401


async def append(store, *chunks):
    for chunk in chunks:
        [document] = await store.load([chunk.session_id])
        version = int(document or 0)
        write = Write(chunk.session_id, version, version + 1, b"%d" % (version + 1), history=chunk)
        assert await store.commit([write]) == [Verdict.STORED]


async def test_a_chunk_is_stored_only_with_its_write_and_replaces_later_ones(opened, address):  # noqa: F811
    store = await opened(address)
    first, second, third = (Chunk("a", number, b"same", 5) for number in range(3))
    await append(store, first, second, third)
    stale = Write("a", 1, 2, b"2", history=Chunk("a", 3, b"stale", 5))
    fresh = Write("b", 0, 1, b"1", history=Chunk("b", 0, b"fresh", 5))
    assert await store.commit([stale, fresh]) == [Verdict.STALE, Verdict.STORED]
    assert [await store.history.read(each) for each in "ab"] == [[first, second, third], [fresh.history]]
    await append(store, again := Chunk("a", 1, b"played again", 5))
    assert await store.history.read("a") == [first, again]
    await append(store, late := Chunk("a", KEPT_CHUNKS, b"late", 5))
    assert await store.history.read("a") == [again, late]


async def test_pruning_goes_by_time_and_then_by_size(opened, address):  # noqa: F811
    store = await opened(address)
    await append(
        store, *(Chunk(name, 0, b"x" * 1_000, at) for name, at in zip("abcd", (4, 1, 3, 2), strict=True))
    )

    async def kept_after(*limits):
        await store.history.prune(*limits, 100)
        return [name for name in "abcd" if await store.history.read(name)]

    assert await kept_after(1, 5_000) == ["a", "b", "c", "d"]
    assert await kept_after(2, 5_000) == ["a", "c", "d"]
    assert await kept_after(0, 1_500) == ["a"]


async def test_histories_move_between_stores_in_pages(opened, address):  # noqa: F811
    chunks = [Chunk(name, number, bytes([number]) * 300_000, 7) for name in "ab" for number in range(3)]
    stores = [await opened(each) for each in ("memory", address, "memory")]
    await append(stores[0], *chunks)
    for source, target in (stores[:2], stores[1:]):
        pages = [page async for page in source.history.export()]
        assert len(pages) == 2
        for page in pages:
            await target.history.restore(page)
    assert [*await stores[2].history.read("a"), *await stores[2].history.read("b")] == chunks
