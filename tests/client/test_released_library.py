"""The first release's library, taken from the repository's history, plays on today's broker."""

import asyncio
import subprocess
import sys
from pathlib import Path

RELEASE = "57f2e80"
PROGRAM = """
import asyncio, sys
import client

async def main(url, code):
    assert not hasattr(client.Seat, "rematch"), "this is today's library"
    async with client.connect(url) as connection:
        seat = await connection.join(code, "Old", user_id="old")
        await seat.until(lambda state: state.is_president)
        await seat.send("delete")
        async for update in seat:
            if not isinstance(update, client.GameStateDto):
                print(getattr(update, "error_type", update), getattr(update, "reason", ""))
        print(seat.state.result.reason, *(member.user_id for member in seat.state.members))

asyncio.run(main(*sys.argv[1:]))
"""


def unpack_the_release(folder):
    repository = Path(__file__).parents[2]
    archive = subprocess.check_output(["git", "archive", RELEASE, "client", "game"], cwd=repository)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)


async def test_it_plays_while_others_use_every_new_feature(client, turtleship_broker, tmp_path):
    unpack_the_release(tmp_path)
    room = {"handover": True, "lateJoin": True, "listed": True, "graceSeconds": 900}
    mina = await client.create("Mina", user_id="mina", room_options=room)
    code = mina.state.entry_code
    old = await asyncio.create_subprocess_exec(
        sys.executable, "-c", PROGRAM, turtleship_broker.url, code, cwd=tmp_path, stdout=subprocess.PIPE
    )
    await mina.until(lambda state: len(state.members) == 2)
    await mina.send("start-game")
    await mina.send("start-playing", force=True)
    jun, pest = await client.join(code, "Jun", user_id="jun"), await client.join(code, "Pest", user_id="pest")
    await pest.say("hello")
    await pest.close()
    await mina.until(lambda state: state.grace_remaining_ms)
    await mina.send("kick", targetId="pest")
    await mina.leave()
    await jun.until(lambda state: state.result)
    await jun.rematch()
    *events, ending = (await old.communicate())[0].decode().splitlines()
    assert (old.returncode, ending) == (0, "deleted old jun")
    assert not [event for event in events if event.startswith("Notice")]
    assert "PLAYER_DISCONNECTED left" in events
