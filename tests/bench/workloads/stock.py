"""Fills a store with games in play whose players are away, as a busy evening leaves it."""

from tests.bench.load.crowd import Crowd, in_batches
from tests.bench.load.table import read_state, seat_request
from tests.bench.load.wire import frame

GAMES_PER_CONNECTION = 50  # two seats each, and a connection may hold a hundred


async def stock(server, sessions):
    async def abandon_games(_):
        async with Crowd(server) as crowd:
            return await start_games(await crowd.connect())

    batches = await in_batches(abandon_games, range(sessions // GAMES_PER_CONNECTION))
    async with Crowd(server) as crowd:
        for session_ids in batches:
            await until_deserted(await crowd.connect(), session_ids[-1])


async def start_games(wire):
    """Start two-player games, with this connection in every seat."""
    await wire.subscribe("/topic/session-created", "/topic/session-joined")
    wire.write(seat_request(0) * GAMES_PER_CONNECTION)
    created = [await read_state(wire) for _ in range(GAMES_PER_CONNECTION)]
    wire.write(b"".join(seat_request(1, state["entryCode"]) for state in created))
    session_ids = [(await read_state(wire))["sessionId"] for _ in created]
    for session_id in session_ids:
        for verb in ("start-game", "start-playing"):
            headers = {"destination": f"/app/session/{session_id}/{verb}"}
            await wire.confirm("SEND", headers, b'{"userId":"user-0","force":true}')
    return session_ids


async def until_deserted(watcher, session_id):
    await watcher.subscribe(f"/topic/session/{session_id}")
    watcher.write(frame("SEND", {"destination": f"/app/session/{session_id}/get-state"}))
    while (await read_state(watcher))["players"]:
        pass
