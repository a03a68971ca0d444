"""250 coin games of four, each with one command in flight: on our broker, and on the game servers."""

import asyncio
import sqlite3
from contextlib import closing, suppress
from subprocess import PIPE

from tests.bench.installation import node_command
from tests.bench.load.crowd import Crowd, in_batches
from tests.bench.load.ledger import RunFailed
from tests.bench.load.meter import closed_loop_cost, cost
from tests.bench.load.table import seat_four

GAMES = 250


class EagerPlayers:
    """They move as soon as all four have seen the last move."""

    done = 0
    running = False

    async def sit_down(self, crowd):
        self.table = await seat_four(crowd, self._delivered)
        self.ledger = self.table.ledger
        return self

    def start(self):
        self.running = True
        self.table.start_playing()

    def _delivered(self, _):
        self.done += 1
        if self.running:
            self.table.play()


async def games(server, seconds):
    async with Crowd(server) as crowd:
        groups = await in_batches(lambda _: EagerPlayers().sit_down(crowd), range(GAMES))
        return await closed_loop_cost(server, groups, seconds)


async def history_bytes(server, seconds):
    """What the store keeps for each step of those games, once they have ended."""
    async with Crowd(server) as crowd:
        groups = await in_batches(lambda _: EagerPlayers().sit_down(crowd), range(GAMES))
        await closed_loop_cost(server, groups, seconds)
        for group in groups:
            await group.table.end()
    with closing(sqlite3.connect(f"file:{server.folder / 'sessions.db'}?mode=ro", uri=True)) as store:
        (size,) = store.execute("SELECT bytes FROM history_size").fetchone()
    return {"history_bytes": size / sum(group.table.version for group in groups)}


async def games_on_peer(peer, server, seconds):
    """The same through a peer's own client library, which `play.js` drives and checks."""
    command = node_command("play.js", peer, server.ports[0], GAMES)
    players = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)

    async def ask(word):
        players.stdin.write(f"{word}\n".encode())
        answer = (await asyncio.wait_for(players.stdout.readline(), 120)).decode().strip()
        if not answer.isdigit():
            raise RunFailed(answer or "the players' process ended")
        return int(answer)

    try:
        await ask("start")
        figures = await cost(server, lambda: ask("count"), seconds)
        await ask("settle")
        return figures
    finally:
        with suppress(ProcessLookupError):
            players.kill()
        await players.wait()
