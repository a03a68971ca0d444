"""The library when the network, the store or the broker fails."""

import asyncio
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from client import (
    ConnectionFailed,
    GameStateDto,
    LoginRefused,
    Notice,
    Refused,
    connect,
)
from client.connection import reconnect, stomp_connection
from game.rules.lee_soon_sin import LeeSoonSin
from game.store.errors import StoreSilent
from game.store.sqlite.store import SqliteStore
from tests.client.seats import coin_game, next_news


async def test_a_command_whose_answer_was_lost_applies_once(cable, remote):
    mina = await remote.create("Mina")
    cable.deaf = True
    adding = asyncio.create_task(mina.send("add-bot"))
    await cable.loses("bot-1")
    cable.cut()
    assert [member.name for member in (await adding).members] == ["Mina", "Bot 1"]
    assert [await next_news(mina), await next_news(mina)] == [Notice.RECONNECTING, Notice.RECONNECTED]


async def test_a_command_that_never_arrived_is_sent_again(cable, remote):
    mina = await remote.create("Mina")
    cable.dead = True
    adding = asyncio.create_task(mina.send("add-bot"))
    await cable.lost.get()
    cable.cut()
    assert len((await adding).members) == 2


async def test_a_join_whose_answer_was_lost_takes_one_seat(cable, remote, client):
    mina = await client.create("Mina")
    cable.deaf = True
    joining = asyncio.create_task(remote.join(mina.state.entry_code, "Jun"))
    await cable.loses("resumeToken")
    cable.cut()
    members = (await joining).state.members
    assert [(member.name, member.connected) for member in members] == [("Mina", True), ("Jun", True)]


@pytest.mark.parametrize("stored", [False, True])
async def test_a_command_that_the_store_left_in_doubt_is_retried_and_applies_once(
    client, monkeypatch, stored
):
    mina = await client.create("Mina")

    async def commit_in_silence(store, writes):
        monkeypatch.undo()
        if stored:
            await store.commit(writes)
        raise StoreSilent

    monkeypatch.setattr(SqliteStore, "commit", commit_in_silence)
    assert len((await mina.send("add-bot")).members) == 2


async def test_a_watcher_catches_up_on_an_ending_that_it_missed(cable, remote, client):
    mina = await client.create("Mina")
    watcher = await remote.watch(mina.state.session_id)
    cable.deaf = True
    await mina.send("delete")
    await cable.loses("deleted")
    cable.cut()
    assert (await watcher.until(lambda state: state.result)).result.reason == "deleted"


async def test_a_message_of_an_unknown_kind_is_passed_over(cable, remote, client):
    mina, jun = await coin_game(remote, client)
    cable.swap = b'"kind":"event"', b'"kind":"novel"'
    await jun.close()
    await mina.until(lambda state: len(state.players) == 1)
    await mina.send("delete")
    assert {type(update) async for update in mina} == {GameStateDto}


async def test_an_unreadable_answer_fails_its_command_and_nothing_else(cable, remote):
    mina = await remote.create("Mina")
    cable.swap = b"WAITING_ROOM", b"DRAWING_ROOM"
    for command in mina.send("add-bot"), remote.create("Jun"):
        with pytest.raises(ConnectionFailed, match=r"unreadable.*DRAWING_ROOM"):
            await command
    assert len((await mina.send("start-game")).members) == 2


async def test_a_finished_seat_gives_its_connection_back(cable, remote):
    mina = await remote.create("Mina")
    await mina.send("delete")
    await asyncio.wait_for(cable.falls_idle(), 30)
    assert (await mina.send("get-state")).result


@pytest.mark.parametrize(
    ("send", "reason"),
    [
        (lambda client, seat: seat.send("x" * 9_000), "header-too-large"),
        (lambda client, seat: client.watch("x" * 9_000), "header-too-large"),
        (lambda client, seat: client.create("x" * 2_000_000), "frame-too-large"),
    ],
)
async def test_a_frame_that_ends_the_connection_is_not_sent_again(client, send, reason):
    mina = await client.create("Mina")
    with pytest.raises(Refused, match="INVALID_REQUEST") as refusal:
        await send(client, mina)
    assert refusal.value.reason == reason
    await mina.send("delete")
    assert [update async for update in mina].count(Notice.RECONNECTING) <= 1


async def test_a_dead_network_is_noticed_at_both_ends(cable, client, turtleship_broker, monkeypatch):
    monkeypatch.setattr(stomp_connection, "HEART_BEAT_MS", 1000)
    async with connect(cable.url) as remote:
        mina, jun = await client.quick_match("Mina"), await remote.quick_match("Jun")
        cable.dead = True
        assert await next_news(jun) is Notice.RECONNECTING
        assert (await next_news(mina)).error_type == "PLAYER_DISCONNECTED"
        turtleship_broker.advance(5)
        result = (await mina.until(lambda state: state.result)).result
        assert (result.reason, result.winner_ids) == ("left", (mina.user_id,))
        cable.cut()
        with pytest.raises(Refused, match="PLAYER_NOT_FOUND"):
            await jun.until(lambda state: state.result)


async def test_a_seat_resumed_elsewhere_is_not_snatched_back(cable, remote, client):
    mina = await remote.create("Mina")
    again = await client.resume(mina.resume_token)
    await next_news(mina)
    cable.cut()
    assert [await next_news(mina), await next_news(mina)] == [Notice.RECONNECTING, Notice.RECONNECTED]
    assert (await again.send("add-bot")).is_president


async def test_a_seat_that_moved_on_during_an_outage_is_not_taken_back(cable, remote, client):
    mina = await remote.create("Mina")
    cable.dead = True
    again = await client.resume(mina.resume_token)
    await cable.loses("CONNECTION_LOST")
    cable.cut()
    assert await next_news(mina) is Notice.RECONNECTING
    assert ((await next_news(mina)).error_type, mina.resume_token) == ("CONNECTION_LOST", None)
    assert (await again.send("add-bot")).is_president


async def test_a_restart_costs_no_turn_and_a_command_waits_it_out(broker_on_one_port, tmp_path):
    store = f"sqlite:{tmp_path}/games.db"
    first = broker_on_one_port(store).__enter__()
    async with connect(first.url) as client:
        mina, jun = await coin_game(client, client)
        await asyncio.to_thread(first.__exit__)
        tossing = asyncio.create_task(mina.send("coin", coinType="first", state="head"))
        with broker_on_one_port(store):
            assert (await tossing).is_my_turn
            await jun.until(lambda state: state.first_coin_state == "head")
            await asyncio.gather(mina.close(), jun.close())


@pytest.mark.parametrize(
    ("successor", "failure"),
    [({}, Refused), ({"login": "crew:new"}, LoginRefused)],
    ids=["the game is gone", "the login has changed"],
)
async def test_trying_stops_when_it_cannot_help(broker_on_one_port, successor, failure):
    first = broker_on_one_port().__enter__()
    async with connect(first.url) as client:
        mina = await client.create("Mina")
        await asyncio.to_thread(first.__exit__)
        with broker_on_one_port(**successor), pytest.raises(failure):
            await mina.until(lambda _: False)


async def test_resuming_a_game_that_is_no_longer_installed_fails_at_once(tmp_path):
    settings = Settings(port=0, store=f"sqlite:{tmp_path}/games.db")
    with ThreadedBroker(settings) as broker:
        async with connect(broker.url) as client:
            token = (await client.create("Mina", game="2048")).resume_token
    with ThreadedBroker(settings, games={"lee-soon-sin": LeeSoonSin()}) as broker:
        async with connect(broker.url) as client:
            with pytest.raises(Refused, match="2048, is not installed"):
                await client.resume(token)


async def test_trying_stops_after_retry_seconds(broker_on_one_port):
    broker = broker_on_one_port().__enter__()
    async with connect(broker.url, retry_seconds=0.2) as client:
        mina = await client.create("Mina")
        await asyncio.to_thread(broker.__exit__)
        with pytest.raises(ConnectionFailed, match="nothing is listening"):
            await mina.send("add-bot")


async def test_a_seat_and_a_watcher_follow_a_store_that_went_back(broker_on_one_port, tmp_path):
    live, backup = f"sqlite:{tmp_path}/games.db", f"sqlite:{tmp_path}/backup.db"
    broker = broker_on_one_port(live).__enter__()
    async with connect(broker.url) as client:
        mina, _ = await coin_game(client, client)
        watcher, turns = await client.watch(mina.state.session_id), mina.turns()
        with closing(sqlite3.connect(tmp_path / "games.db")) as source:
            source.execute("VACUUM INTO ?", [str(tmp_path / "backup.db")])
        for verb in ["pause", "unpause"] * 2:  # more steps than the seats' return will add
            await mina.send(verb)
        newest = await mina.send("coin", coinType="first", state="tail")
        await watcher.until(lambda state: state.version == newest.version)
        assert await anext(turns) == newest
        await asyncio.to_thread(broker.__exit__)
        with broker_on_one_port(backup):
            assert [await next_news(mina), await next_news(mina)] == [Notice.RECONNECTING, Notice.STALE_STATE]
            assert (await anext(turns)).first_coin_state is None
            await mina.send("coin", coinType="first", state="head")
            await watcher.until(lambda state: state.first_coin_state == "head")


async def test_pauses_double_up_to_a_ceiling_and_no_two_are_alike(monkeypatch):
    pauses = []

    async def note(seconds):
        pauses.append(seconds)

    monkeypatch.setattr(reconnect.asyncio, "sleep", note)
    retrying = reconnect.Backoff(600)
    for _ in range(10):
        assert await retrying.wait()
    assert all(earlier <= later for earlier, later in pairwise(pauses[:5]))
    assert pauses[0] <= 0.1 and all(1 <= pause <= 2 for pause in pauses[5:])
    assert len(set(pauses)) == 10


async def test_a_resume_that_arrives_after_the_next_one_does_not_take_the_seat(cable, remote, client):
    mina = await remote.create("Mina")
    jun = await client.join(mina.state.entry_code, "Jun")
    cable.delays = b"resume-session"
    cable.cut()
    await jun.until(lambda state: state.version == 4)  # dropped, and resumed on the third connection
    await cable.deliver_late()
    assert (await mina.send("add-bot")).version == 5
    assert mina.resume_token


async def test_a_join_that_arrives_after_its_repeat_does_not_take_the_seat(cable, remote, client):
    mina = await client.create("Mina")
    cable.delays = b"join-session"
    jun = await remote.join(mina.state.entry_code, "Jun")
    await cable.deliver_late()
    assert (await jun.send("get-state")).version == 2
    assert jun.resume_token
