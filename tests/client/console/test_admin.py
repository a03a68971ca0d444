"""`python -m client admin`, and the broker's handler behind it."""

import asyncio
import json

import pytest
from click.testing import CliRunner

from client import Refused, connect
from client.__main__ import main
from game.testing import Table
from tests.client.seats import coin_game, next_news
from tests.support.processes import BrokerProcess, EngineProcess

TOKEN = "the-admin-token-of-these-tests"
with_token = pytest.mark.turtleship(admin_token=TOKEN)


async def admin(broker, *arguments, token=TOKEN):
    environment = {"TURTLESHIP_ADMIN_TOKEN": token, "TURTLESHIP_URL": broker.url}
    return await asyncio.to_thread(CliRunner(env=environment).invoke, main, ["admin", *arguments])


async def answer(broker, *arguments):
    ended = await admin(broker, *arguments, "--json")
    assert ended.exit_code == 0, ended.output
    return json.loads(ended.stdout)


@with_token
async def test_sessions_are_listed_and_shown_without_their_secrets(client, turtleship_broker):
    assert (await admin(turtleship_broker, "sessions")).stdout == "No sessions.\n"
    mina = await client.create("[red]미나", user_id="미나")
    await client.quick_match("Jun", user_id="jun")
    state = mina.state
    header, row = (await admin(turtleship_broker, "sessions", "--game", "lee-soon-sin")).stdout.splitlines()
    listed = dict(zip(header.split(), row.split(), strict=True))
    assert (listed["sessionId"], listed["presidentId"], listed["seats"]) == (state.session_id, "미나", "1")
    assert len((await answer(turtleship_broker, "sessions", "--limit", "1"))["sessions"]) == 1
    for name in state.session_id, f"{state.entry_code[:3]} {state.entry_code[3:]}":
        shown = (await admin(turtleship_broker, "show", name)).stdout
        assert "[red]미나" in shown
    shown = await answer(turtleship_broker, "show", state.session_id)
    assert (shown["version"], "resumeToken" in shown) == (state.version, False)


@with_token
async def test_a_contest_can_be_ended_and_a_duellist_kicked(client, turtleship_broker):
    mina, jun, ara, bo = [
        await client.quick_match(name, user_id=name) for name in ("mina", "jun", "ara", "bo")
    ]
    await answer(turtleship_broker, "end", mina.state.session_id)
    assert (await jun.until(lambda state: state.result)).result.winner_ids == ()
    await answer(turtleship_broker, "kick", ara.state.session_id, "bo")
    assert (await ara.until(lambda state: state.result)).result.winner_ids == ("ara",)
    assert "kicked" in [getattr(update, "reason", None) async for update in bo]


@with_token
async def test_queues_are_listed_and_purged(client, turtleship_broker):
    for number in range(3):
        await client.publish("/queue/jobs", str(number))
    async with client.subscribe("/queue/jobs", ack=True, prefetch=1) as jobs:
        await anext(jobs)
        (queue,) = (await answer(turtleship_broker, "queues"))["queues"]
        assert (queue["name"], queue["messages"], queue["unacknowledged"]) == ("/queue/jobs", 3, 1)
        purged = [
            (await answer(turtleship_broker, "purge", name))["purged"] for name in ("jobs", "/queue/jobs")
        ]
    assert purged == [2, 0]


@with_token
@pytest.mark.parametrize(
    ("arguments", "token", "code", "complaint"),
    [
        (["sessions"], "wrong", 1, "refused the admin token"),
        (["sessions"], "", 2, "TURTLESHIP_ADMIN_TOKEN"),
        (["sessions"], "two\nlines", 2, "one line"),
        (["sessions", "--game", "chess"], TOKEN, 1, "lee-soon-sin"),
        (["show", "no-such-session"], TOKEN, 1, "SESSION_NOT_FOUND"),
        (["end", "123456"], f"{TOKEN}\n", 1, "INVALID_ENTRY_CODE"),
        (["purge", "/queue/"], TOKEN, 1, "`queue`"),
        (["purge", "/topic/a"], TOKEN, 1, "`queue`"),
    ],
)
async def test_a_refusal_is_explained_and_fails(turtleship_broker, arguments, token, code, complaint):
    ended = await admin(turtleship_broker, *arguments, token=token)
    assert (ended.exit_code, ended.stdout) == (code, "")
    assert complaint in ended.stderr


async def test_without_the_flag_there_is_no_admin(client, turtleship_broker):
    mina = await client.create("Mina")
    ended = await admin(turtleship_broker, "end", mina.state.session_id)
    assert (ended.exit_code, "without --admin-token" in ended.stderr) == (1, True)
    with pytest.raises(Refused):
        await client.publish("/app/admin/end", json.dumps({"sessionId": mina.state.session_id}))
    assert not (await mina.send("get-state")).result


@with_token
async def test_a_connection_without_the_token_can_do_nothing(client):
    mina = await client.create("Mina")
    with pytest.raises(Refused, match="Only the admin"):
        await client.publish("/app/admin/end", json.dumps({"sessionId": mina.state.session_id}))
    with pytest.raises(Refused, match="Only the admin"):
        async with client.subscribe("/app/admin/replies"):
            pass
    assert not (await mina.send("get-state")).result


async def test_any_broker_of_an_engine_will_do_and_each_action_is_logged(tmp_path):
    with (
        EngineProcess(tmp_path) as engine,
        BrokerProcess("--store", engine.url) as playing,
        BrokerProcess("--store", engine.url, "--admin-token", TOKEN, "--login", "crew:secret") as other,
    ):
        async with connect(playing.url) as client:
            mina, jun = await coin_game(client, client)
            await client.publish("/queue/jobs", "1")
            session_id = mina.state.session_id
            assert (await admin(other, "kick", session_id, "nobody")).exit_code == 1
            await answer(other, "kick", session_id, "jun")
            while (await next_news(jun)).reason != "kicked":
                pass
            assert (await answer(other, "purge", "jobs"))["purged"] == 1
        other.stop()
    assert [(each["verb"], each["outcome"], each["arguments"]) for each in other.logged("admin")] == [
        ("kick", "PLAYER_NOT_FOUND", {"sessionId": session_id, "userId": "nobody"}),
        ("kick", "ok", {"sessionId": session_id, "userId": "jun"}),
        ("purge", "ok", {"queue": "jobs"}),
    ]
    assert TOKEN not in "".join(other.logs)


@with_token
async def test_a_queue_and_a_durable_subscription_are_peeked_at_as_text(client, turtleship_broker):
    async with client.subscribe("/topic/news", durable="reader"):
        pass
    for body in "안녕\x1b[2J", b"\xff", "third":
        await client.publish("/queue/jobs", body, headers={"room": "7"})
    _, first, second = (await admin(turtleship_broker, "peek", "jobs", "--limit", "2")).stdout.splitlines()
    assert first.startswith("안녕\ufffd[2J") and '"room": "7"' in first and second.startswith("\\xff")
    await client.publish("/topic/news", "missed")
    jobs, durable = sorted((await answer(turtleship_broker, "queues"))["queues"], key=lambda row: row["name"])
    assert (jobs["messages"], durable["messages"]) == (3, 1)
    assert (await answer(turtleship_broker, "peek", durable["name"]))["messages"][0]["body"] == "missed"
    assert (await admin(turtleship_broker, "unsubscribe", durable["name"])).stdout.startswith("Removed")
    assert (await answer(turtleship_broker, "queues"))["queues"] == [jobs]
    assert "/nowhere" in (await admin(turtleship_broker, "peek", "/nowhere")).output


@pytest.mark.turtleship(admin_token=TOKEN, rate_limit=0)
async def test_a_history_of_many_pages_replays_as_it_was_played(
    client, turtleship_broker, tmp_path, monkeypatch
):
    monkeypatch.setattr("game.service.archive.PAGE_BYTES", 8_000)
    mina, jun = await coin_game(client, client)
    played = [await seat.send("skip-turn") for seat in (mina, jun) * 60]
    (tmp_path / "game.jsonl").write_text(
        (await admin(turtleship_broker, "history", mina.state.entry_code)).stdout
    )
    assert Table.replay(tmp_path / "game.jsonl").view().version == played[-1].version
    final = await mina.send("delete")
    steps = [step async for step in client.history(final.session_id, resume_token=mina.resume_token)]
    assert [step.version for step in steps] == list(range(1, final.version + 1))
    assert steps[played[0].version - 1].state == played[0]
