"""The library against a broker that stays up."""

import asyncio
import subprocess
import sys

import pytest

from client import ConnectionFailed, GameErrorDto, GameStateDto, Notice, Phase, Refused, connect
from tests.client.seats import coin_game, next_news


async def test_a_command_returns_the_state_after_it_and_everyone_gets_their_own_view(client):
    mina, jun = await coin_game(client, client)
    state = await mina.send("skip-turn")
    assert (state.current_player.name, state.is_my_turn, state.is_president) == ("Jun", False, True)
    seen = await jun.until(lambda seen: seen.version == state.version)
    assert (seen.is_my_turn, seen.is_president) == (True, False)


async def test_a_refusal_is_raised_to_its_sender_and_hidden_from_the_others(client):
    mina, jun = await coin_game(client, client)
    with pytest.raises(Refused, match="NOT_CURRENT_TURN: It is Mina's turn"):
        await jun.send("skip-turn")
    await mina.send("delete")
    for seat in mina, jun:
        assert {type(update) async for update in seat} == {GameStateDto}


@pytest.mark.turtleship(error_prefix=True)
async def test_codes_lose_their_prefix_and_a_move_keeps_its_reason(client):
    mina, jun = await client.quick_match("Mina"), await client.quick_match("Jun")
    with pytest.raises(Refused) as refusal:
        await jun.send("open", x=9, y=0)
    assert (refusal.value.code, refusal.value.reason) == ("INVALID_MOVE", "out-of-range")
    await jun.close()
    assert (await next_news(mina)).error_type == "PLAYER_DISCONNECTED"


async def test_iteration_gives_events_before_their_state_and_ends_with_the_game(client, turtleship_broker):
    mina, jun = await coin_game(client, client)
    turtleship_broker.advance(600)
    await mina.send("delete")
    *_, event, forfeit, final = updates = [update async for update in jun]
    assert event.error_type == "GAME_TIME_EXPIRED"
    assert (forfeit.game_state, final.result.reason) == (Phase.LEE_SOON_SIN, "deleted")
    versions = [update.version for update in updates if isinstance(update, GameStateDto)]
    assert versions == list(range(2, final.version + 1))


async def test_bots_that_wait_for_their_turns_are_never_refused(client):
    async def play(seat):
        played = 0
        async for state in seat.turns():
            if state.version > 200:
                await seat.leave()
            else:  # a whole turn at once, which leaves two states behind in which it is still ours
                for coin in "first", "second":
                    await seat.send("coin", coinType=coin, state="tail")
                await seat.send("next-turn")
                played += 1
        return played

    assert min(await asyncio.gather(*map(play, await coin_game(client, client)))) > 30


async def test_a_watcher_is_told_that_its_turn_will_never_come(client):
    mina = await client.create("Mina")
    with pytest.raises(Refused, match="PLAYER_NOT_FOUND"):
        await anext((await client.watch(mina.state.session_id)).turns())


@pytest.mark.turtleship(rate_limit=0)
async def test_a_slow_reader_is_told_of_the_gap(client):
    mina, jun = await coin_game(client, client)
    for seat in (mina, jun) * 500:
        await seat.send("skip-turn")
    final = await mina.send("delete")
    notice, *states = [update async for update in mina]
    assert notice is Notice.MISSED_UPDATES
    assert [state.version for state in states] == list(range(final.version - 999, final.version + 1))


async def test_each_entrance_can_bring_a_picture(client):
    mina = await client.create("Mina", profile_image_url="https://example.com/mina.png")
    jun = await client.join(mina.state.entry_code, "Jun", profile_image_url="jun.png")
    ara = await client.quick_match("Ara", profile_image_url="ara.png")
    pictures = [member.profile_image_url for member in jun.state.members + ara.state.members]
    assert pictures == ["https://example.com/mina.png", "jun.png", "ara.png"]


async def test_commands_given_at_once_apply_in_order(client):
    mina, _ = await coin_game(client, client)
    coins = (mina.send("coin", coinType=coin, state="tail") for coin in ("first", "second"))
    *_, state = await asyncio.gather(*coins, mina.send("next-turn"))
    assert not state.is_clockwise


async def test_a_finished_seat_still_has_its_state_and_refuses_the_rest(client):
    mina = await client.create("Mina")
    final = await mina.send("delete")
    assert await mina.send("get-state") == await mina.until(lambda _: False) == final
    with pytest.raises(Refused, match="WRONG_GAME_STATE"):
        await mina.send("start-game")
    await mina.leave()


async def test_a_watcher_sees_the_game_and_cannot_play(client):
    mina, _ = await coin_game(client, client)
    watcher = await client.watch(mina.state.session_id)
    assert (watcher.user_id, watcher.resume_token) == (None, None)
    with pytest.raises(Refused, match="PLAYER_NOT_FOUND"):
        await watcher.send("skip-turn")
    await mina.send("skip-turn")
    assert not (await watcher.until(lambda state: state.current_player.name == "Jun")).is_my_turn


@pytest.mark.parametrize(
    ("enter", "code"),
    [
        (lambda client: client.join("123456", "Jun"), "INVALID_ENTRY_CODE"),
        (lambda client: client.create(""), "INVALID_REQUEST"),
        (lambda client: client.create("Mina", game="chess"), "INVALID_REQUEST"),
        (lambda client: client.resume("x" * 32), "PLAYER_NOT_FOUND"),
        (lambda client: client.watch("no-such-session"), "SESSION_NOT_FOUND"),
        (lambda client: client.watch("a\nreceipt:1"), "SESSION_NOT_FOUND"),
    ],
)
async def test_a_refused_entrance_leaves_the_client_usable(client, enter, code):
    with pytest.raises(Refused, match=code):
        await enter(client)
    assert (await client.create("Mina")).state.is_president


@pytest.mark.parametrize("verb", ["dance", "get-state\nreceipt:1", "../x", ""])
async def test_an_unknown_verb_is_refused_and_cannot_become_a_header(client, verb):
    mina = await client.create("Mina")
    with pytest.raises(Refused, match="INVALID_MESSAGE_TYPE"):
        await mina.send(verb)


async def test_any_name_survives_the_wire(client):
    name = '이순신 🐢 "a:b" \\n  [x]'
    assert (await client.create(name)).state.players[0].name == name


@pytest.mark.turtleship(max_frame_bytes=20_000)
async def test_a_frame_that_is_too_large_is_refused_rather_than_resent_for_ever(client):
    mina = await client.create("Mina")
    with pytest.raises(Refused, match="INVALID_REQUEST"):
        await mina.send("add-bot", padding="x" * 20_000)
    assert len((await mina.send("add-bot")).members) == 2


async def test_closing_keeps_the_seat_and_leaving_gives_it_up(client):
    mina = await client.create("Mina")
    jun = await client.join(int(mina.state.entry_code), "Jun")
    await jun.close()
    with pytest.raises(ConnectionFailed, match="closed"):
        await jun.send("get-state")
    await mina.until(lambda state: [member.connected for member in state.members] == [True, False])
    jun = await client.resume(jun.resume_token)
    assert len(jun.state.players) == 2
    await jun.leave()
    await mina.until(lambda state: len(state.members) == 1)


async def test_a_seat_resumed_elsewhere_becomes_a_watcher(client):
    mina, jun = await coin_game(client, client)
    again = await client.resume(mina.resume_token, user_id="mina")
    assert (await next_news(mina)).error_type == "CONNECTION_LOST"
    assert mina.resume_token is None
    await mina.leave()
    await again.send("skip-turn")
    assert (await jun.until(lambda state: state.is_my_turn)).result is None


async def test_on_receive_sees_other_players_refusals_too(client, turtleship_broker):
    received = []
    async with connect(turtleship_broker.url, on_receive=received.append) as observed:
        mina, jun = await coin_game(observed, client)
        with pytest.raises(Refused):
            await jun.send("skip-turn")
        await mina.send("skip-turn")
        assert [each.user_id for each in received if isinstance(each, GameErrorDto)] == ["jun"]


async def test_leaving_the_block_leaves_no_task_behind(turtleship_broker):
    before = asyncio.all_tasks()
    async with connect(turtleship_broker.url) as client:
        await coin_game(client, client)
    await asyncio.sleep(0)  # the heart-beats, just cancelled, end
    assert asyncio.all_tasks() == before
    with pytest.raises(ConnectionFailed, match="closed"):
        await client.create("Mina")


def test_the_library_loads_neither_the_console_nor_the_broker():
    check = "import sys, client; print({'rich', 'prompt_toolkit', 'click', 'broker'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
