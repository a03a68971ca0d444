"""Room options, chat, kicks and rematches through the library."""

import asyncio

import jwt
import pytest

from client import ConnectionFailed, GameEventDto, GameStateDto, Notice, Refused, connect
from tests.client.seats import coin_game, next_news

SECRET = "a secret that is long enough for HS256"


async def finished_game(host, guest):
    mina, jun = await coin_game(host, guest)
    await mina.send("delete")
    await jun.until(lambda state: state.result)
    return mina, jun


async def first(updates, condition):
    async for update in updates:
        if condition(update):
            return update
    raise AssertionError("the updates ended")


async def next_chat(updates):
    event = await first(updates, lambda update: isinstance(update, GameEventDto))
    return event.user_id, event.data["text"]


def who_is_there(state):
    return [(member.user_id, member.connected) for member in state.members]


async def test_a_listed_room_is_found_and_watched_by_its_code(client):
    await client.create("Hidden")
    mina = await client.create("Mina", room_options={"listed": True})
    (room,) = await client.list_sessions()
    assert (room.host, room.entry_code) == ("Mina", mina.state.entry_code)
    assert await client.list_sessions("2048") == []
    for code in int(room.entry_code), f" {room.entry_code[:3]} {room.entry_code[3:]}":
        watcher = await client.watch(code)
        state = await mina.send("add-bot")
        assert (await watcher.until(lambda seen: seen.version == state.version)).members == state.members  # noqa: B023
        assert watcher.resume_token is None


@pytest.mark.parametrize(
    ("ask", "complaint"),
    [
        (lambda client: client.create("Mina", room_options={"lateJoni": True}), "lateJoni"),
        (lambda client: client.quick_match("Mina", room_options={"listed": 3}), "listed"),
        (lambda client: client.watch("123456"), "INVALID_ENTRY_CODE"),
        (lambda client: client.list_sessions("chess"), "INVALID_REQUEST"),
    ],
)
async def test_a_mistake_is_refused_by_name(client, ask, complaint):
    with pytest.raises(Refused, match=complaint):
        await ask(client)


@pytest.mark.turtleship(jwt_secret=SECRET)
async def test_a_jwt_and_a_code_bring_a_seat_to_another_device(turtleship_broker):
    token = jwt.encode({"sub": "mina"}, SECRET)
    async with connect(turtleship_broker.url, token=token) as client:
        phone = await client.create("Mina")
        laptop = await client.resume_by_code(phone.state.entry_code)
        assert (laptop.user_id, (await laptop.send("add-bot")).is_president) == ("mina", True)
        assert (await next_news(phone)).error_type == "CONNECTION_LOST"


async def test_chat_goes_on_after_the_game_and_stays_out_of_plain_iteration(client):
    mina, jun = await coin_game(client, client)
    updates = jun.updates()
    await mina.say("안녕")
    await mina.send("delete")
    await mina.say("gg")  # her connection had been given back
    assert [await next_chat(updates), await next_chat(updates)] == [("mina", "안녕"), ("mina", "gg")]
    assert {type(update) async for update in mina} == {GameStateDto}
    await jun.close()
    assert [update async for update in updates] == []


async def test_chat_whose_echo_was_lost_is_sent_again_and_said_once(cable, remote, client):
    mina, jun = await coin_game(remote, client)
    updates = jun.updates()
    cable.deaf = True
    saying = asyncio.create_task(mina.say("one"))
    await cable.loses("one")
    cable.cut()
    await saying
    await mina.say("two")
    assert [await next_chat(updates), await next_chat(updates)] == [("mina", "one"), ("mina", "two")]
    assert [line.data["text"] for line in await jun.chat()] == ["one", "two"]
    own = mina.updates()
    assert [await next_chat(own), await next_chat(own)] == [("mina", "one"), ("mina", "two")]


@pytest.mark.parametrize("away", [False, True])
async def test_a_kicked_player_is_told_why(cable, remote, client, away):
    mina = await client.create("Mina")
    jun = await remote.join(mina.state.entry_code, "Jun", user_id="jun")
    token, cable.deaf = jun.resume_token, away
    await mina.send("kick", targetId="jun")
    if away:
        await cable.loses("CONNECTION_LOST")
        cable.cut()
    event = await first(jun, lambda update: getattr(update, "error_type", None) == "CONNECTION_LOST")
    assert (event.reason, jun.resume_token) == ("kicked", None)
    for attempt in (
        jun.send("leave"),
        jun.say("why?"),
        anext(jun.turns()),
        jun.until(lambda _: False),
        client.resume(token),
    ):
        with pytest.raises(Refused, match="PLAYER_NOT_FOUND") as refusal:
            await attempt
        assert refusal.value.reason == "kicked"
    assert Notice.RECONNECTING not in [update async for update in jun]  # it ends, though the game goes on


async def test_a_kick_that_follows_a_rematch_at_once_is_heard(cable, remote, client):
    mina, jun = await finished_game(client, remote)
    jun.updates()
    await jun.say("again?")
    mina = await mina.rematch()
    cable.on_send[b"/rematch"] = cable.hearing.clear
    asking = asyncio.create_task(jun.rematch())
    await mina.until(lambda state: len(state.members) == 2)
    await mina.send("kick", targetId="jun")
    cable.hearing.set()
    jun = await asking
    assert ((await next_news(jun)).reason, jun.resume_token) == ("kicked", None)


async def test_two_rematches_at_once_make_one_game_with_no_drop(client):
    old = await finished_game(client, client)
    mina, jun = await asyncio.gather(*(seat.rematch() for seat in old))
    assert mina.state.session_id == jun.state.session_id != old[0].state.session_id
    for seat in old:
        await seat.close()
        with pytest.raises(ConnectionFailed, match="closed"):
            await seat.rematch()
    state = await mina.send("get-state")
    assert (state.version, sorted(who_is_there(state))) == (2, [("jun", True), ("mina", True)])


async def test_a_rematch_whose_answer_was_lost_takes_one_seat_and_survives_the_next_cut(
    cable, remote, client
):
    mina, _ = await coin_game(remote, client)
    mina.updates()
    await mina.send("delete")
    cable.on_send[b"/rematch"] = lambda: setattr(cable, "deaf", True)
    asking = asyncio.create_task(mina.rematch())
    await cable.loses("resumeToken")
    cable.cut()
    mina = await asking
    cable.cut()
    assert [await next_news(mina), await next_news(mina)] == [Notice.RECONNECTING, Notice.RECONNECTED]
    assert who_is_there(await mina.send("add-bot")) == [("mina", True), ("bot-1", True)]


async def test_a_rematch_reaches_a_watcher_and_someone_who_was_offline(cable, remote, client):
    mina, jun = await finished_game(client, remote)
    watcher = await client.watch(mina.state.session_id)
    with pytest.raises(Refused, match="Only a player"):
        await watcher.rematch()
    cable.dead = True
    updates = jun.updates()
    mina = await mina.rematch()
    cable.cut()
    await first(updates, lambda update: getattr(update, "rematch", None))
    jun, watcher = await jun.rematch(), await watcher.rematch()
    assert (jun.user_id, watcher.resume_token) == ("jun", None)
    assert who_is_there(watcher.state) == [("mina", True), ("jun", True)]


async def test_a_saved_token_is_enough_for_a_rematch(client):
    _, jun = await finished_game(client, client)
    await jun.close()
    again = await (await client.resume(jun.resume_token)).rematch()
    assert who_is_there(again.state) == [("jun", True)]


async def test_a_refused_rematch_leaves_the_seat_as_it_was(client):
    mina = await client.create("Mina")
    with pytest.raises(Refused, match="WRONG_GAME_STATE"):
        await mina.rematch()
    assert len((await mina.send("add-bot")).members) == 2


async def test_a_duel_that_the_broker_hung_up_on_can_still_be_replayed(client):
    mina, jun = await client.quick_match("Mina"), await client.quick_match("Jun")
    updates = mina.updates()
    await jun.leave()
    await mina.until(lambda state: state.result)
    assert (await mina.rematch()).state.game == "minesweeper"
    assert not [update async for update in updates if isinstance(update, Notice)]


async def test_a_kept_room_takes_its_verbs_between_games_and_goes_on_to_another(client):
    mina = await client.create("Mina", user_id="mina", room_options={"keepSeconds": 3600})
    code = mina.state.entry_code
    jun = await client.join(code, "Jun")
    await mina.send("delete")
    await jun.until(lambda state: state.result)
    await jun.leave()
    assert (await mina.send("set-options", roomOptions={"locked": True})).room_options.locked
    state = (await mina.rematch(game="minesweeper-solo", options={"difficulty": "hard"})).state
    assert (state.entry_code, state.board["difficulty"], state.awaited_players) == (code, "hard", ())
