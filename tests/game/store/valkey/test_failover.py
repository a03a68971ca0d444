"""The engine's address comes to lead to another server, while the old one stays up."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from game.store.errors import StoreError
from tests.game.store.probes import ask, resumed
from tests.support.players import Player, seat_table
from tests.support.processes import EngineProcess


@asynccontextmanager
async def name_for(primary):
    """An address that leads each new connection to `primary()`."""

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def forward(reader, writer):
        engine_reader, engine_writer = await asyncio.open_connection("127.0.0.1", primary().port)
        await asyncio.gather(pipe(reader, engine_writer), pipe(engine_reader, writer))

    server = await asyncio.start_server(forward, "127.0.0.1")
    yield f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    server.close()


@pytest.mark.parametrize("is_planned", [True, False])
async def test_games_and_topics_follow_the_new_primary(engine, tmp_path, running, opened, is_planned):
    async def publish():
        while True:
            with suppress(StoreError):
                await store.pulse(0)
                await store.topic_bus.catch_up()
                break
            await asyncio.sleep(0.02)
        for bus, channel in (store.bus, "game"), (store.topic_bus, "topic"):
            await bus.publish(channel, channel.encode())
            await bus.catch_up()

    (folder := tmp_path / "new").mkdir()
    primary, heard = engine, []
    async with name_for(lambda: primary) as address:
        store = await opened(address)
        for bus, channel in (store.bus, "game"), (store.topic_bus, "topic"):
            bus.listen(channel, heard.append)
        await publish()
        primary = running(EngineProcess(folder))
        if is_planned:  # as FAILOVER leaves it: read-only, with every connection open
            ask(engine, "REPLICAOF", "127.0.0.1", primary.port)
        else:  # as Sentinel's failover can, sparing the subscribers
            ask(engine, "CLIENT", "KILL", "TYPE", "normal")
        await publish()
    assert heard == [b"game", b"topic"] * 2


@pytest.mark.parametrize("lost", ["a step", "the session"])
def test_those_who_follow_a_game_that_went_back_are_made_to_come_again(engine, broker_on, running, lost):
    broker = running(broker_on(engine.url))
    ann, bob = seat_table(broker.url, "ann", "bob", game="minesweeper")
    watcher, (other,) = Player(broker.url).watch(ann.session_id), seat_table(broker.url, "cy")
    key = f"turtleship:session:{ann.session_id}"
    version, document = ask(engine, "HMGET", key, "version", "document")
    shown = ann.do("flag", x=0, y=0)["version"]
    if lost == "a step":
        ask(engine, "HSET", key, "version", version, "document", document)
    else:
        ask(engine, "DEL", key)
    ask(engine, "CLIENT", "KILL", "TYPE", "pubsub")
    for player in ann, bob, watcher:
        while player.wire.frame():
            pass
        assert player.wire.close_code == 1012
    assert other.state()["version"] == 1
    if lost == "a step":
        state = Player(broker.url).watch(ann.session_id).state()
        assert (state["version"], state["result"]) == (shown - 1, None)
        assert resumed(broker, ann, bob)[0].do("flag", x=1, y=1)["board"]["flagsLeft"] == 9
