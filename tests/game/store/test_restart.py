"""A broker stops, by SIGTERM or SIGKILL, and another carries its games on."""

import asyncio
import hashlib
import signal

import pytest

from client import GameErrorDto, Notice, connect
from tests.game.store.probes import events, resumed, turn_of
from tests.support.players import Player, coin_table, seat_table
from tests.support.processes import BrokerProcess


@pytest.mark.parametrize(("stop", "close_code"), [(signal.SIGTERM, 1012), (signal.SIGKILL, 1006)])
def test_games_seats_request_ids_and_deadlines_are_there_afterwards(
    address, broker_on, running, stop, close_code
):
    with BrokerProcess("--store", address) as old:
        ann, bob = coin_table(old.url, "ann", "bob")
        duel = seat_table(old.url, "cy", "di", game="minesweeper")
        (host,) = seat_table(old.url, "ed", game="2048")
        board = duel[0].do("flag", x=1, y=1)["board"]
        tossed = ann.do("coin", request_id="toss", coinType="first", state="tail")
        assert old.stop(stop) == (0 if stop is signal.SIGTERM else -stop)
    assert (ann.wire.frame(), ann.wire.close_code) == (None, close_code)

    new = running(broker_on(address))
    ann, bob = resumed(new, ann, bob)
    state = ann.do("coin", request_id="toss", coinType="first", state="tail")
    assert state | {"remainingMs": 0} == tossed | {"remainingMs": 0, "version": tossed["version"] + 2}
    assert resumed(new, *duel)[0].state()["board"]["rows"] == board["rows"]
    assert len(Player(new.url, "flo").join(host.code)["members"]) == 2
    new.advance(600)
    assert events(bob.news()) == ["GAME_TIME_EXPIRED"]


def test_seats_wait_fifteen_seconds_from_the_restart_however_late_it_is(
    address, broker_on, running, move_clock
):
    with broker_on(address, game_seconds=7_200) as old:
        _, bob = coin_table(old.url, "ann", "bob")
    move_clock(3_600)
    new = running(broker_on(address))
    (bob,) = resumed(new, bob)
    new.advance(10)
    assert (events(bob.news()), turn_of(bob.state())) == ([], "ann")
    new.advance(5)
    assert events(bob.news()) == ["TURN_SKIPPED", "PLAYER_DISCONNECTED"]


def test_turn_and_grace_timers_start_afresh(address, broker_on, running, move_clock):
    with broker_on(address) as old:
        ann, bob = coin_table(old.url, "ann", "bob", turnSeconds=10)
        cy, di = seat_table(old.url, "cy", "di", game="minesweeper")
        di.wire.cut()
        cy.next_step()
    move_clock(60)
    new = running(broker_on(address))
    new.advance(1)
    ann, bob, cy, di = resumed(new, ann, bob, cy, di)
    assert (turn_of(ann.state()), cy.state()["result"]) == ("ann", None)
    new.advance(9)
    assert events(bob.news()) == ["TURN_SKIPPED", "PLAYER_TIMEOUT"]


def test_a_deadline_that_passed_while_no_broker_ran_fires_once(address, broker_on, running, move_clock):
    with broker_on(address) as old:
        ann, bob = coin_table(old.url, "ann", "bob")
    move_clock(3_600)
    new = running(broker_on(address))
    new.advance(1)
    state = resumed(new, ann, bob)[0].state()
    assert (state["gameState"], state["board"]["losses"]) == ("LEE_SOON_SIN", {"ann": 1})


async def test_sigterm_among_moves_skips_no_turn_and_ends_no_duel(address):
    with BrokerProcess("--store", address) as broker:
        heard = []
        async with connect(broker.url, on_receive=heard.append) as client:
            first = await client.create("Ann", game="minesweeper")
            second = await client.join(first.state.entry_code, "Bob")
            flags = 0

            async def flag_until_both_are_back():
                nonlocal flags
                while not returns.done():
                    await second.send("flag", x=0, y=0)
                    flags += 1

            returns = asyncio.gather(comes_back(first), comes_back(second))
            flagging = asyncio.create_task(flag_until_both_are_back())
            await first.until(lambda state: state.version > 20)
            assert await asyncio.to_thread(broker.stop) == 0
            await asyncio.to_thread(broker.start)
            await flagging
            state = await first.send("get-state")
            errors = [each for each in heard if isinstance(each, GameErrorDto)]  # before closing drops them
    assert state.version == 2 + flags + 2  # the entrances, each flag once, and the resumes
    assert (state.result, errors) == (None, [])


async def comes_back(seat):
    async for update in seat:
        if update is Notice.RECONNECTED:
            return


def test_only_the_hash_of_a_token_is_stored(address, broker_on, tmp_path):
    with broker_on(address) as broker:
        players = seat_table(broker.url, "ann", "bob")
        players += resumed(broker, *players)
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    for player in players:
        assert hashlib.sha256(player.token.encode()).hexdigest()[:32].encode() in stored
        assert player.token.encode() not in stored
