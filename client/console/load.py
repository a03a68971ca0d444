"""Real coin games, as fast as a broker answers, to see what it can carry."""

import asyncio
import math
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from itertools import count

from client import Client, ConnectionFailed, Notice, Phase, Refused, Seat
from client.console.app import App
from client.console.messages import Abandoned, printable
from client.console.online.connecting import explaining_failures
from client.console.ui.screen import Screen

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}
SEATED_AT_ONCE = 20
PAUSE_AFTER_REFUSAL = 0.1
BUSY_CORE = 0.9


async def load(app: App, games: int, players: int, seconds: float, pause: float) -> None:
    """Measure your own broker with real coin games."""
    allow_many_sockets()
    app.screen.say(f"Seating {games} × {players} players at {app.broker_url}")
    test = LoadTest(app.screen)
    with explaining_failures(app):
        async with app.connect() as client:
            reporting = asyncio.create_task(test.report_every_second())
            await test.run_all(test.seat_a_table(client, players) for _ in range(games))
            began, cpu_began = time.monotonic(), time.process_time()
            await test.run_all(test.play(table, began + seconds, pause) for table in test.tables)
            reporting.cancel()
            seconds, cpu_seconds = time.monotonic() - began, time.process_time() - cpu_began
            await test.run_all(table[0].send("delete") for table in test.tables)
    test.report(seconds, is_busy=cpu_seconds > BUSY_CORE * seconds)


class LoadTest:
    """Plays many coin games at once, and reports their rate, latency and errors."""

    def __init__(self, screen: Screen) -> None:
        self._say = screen.say
        self.tables: list[list[Seat]] = []  # the president first
        self._seating = asyncio.Semaphore(SEATED_AT_ONCE)
        self._latencies: list[float] = []
        self._errors: Counter[str] = Counter()
        self._watchers: set[asyncio.Task[None]] = set()

    async def run_all(self, tasks: Iterable[Awaitable[object]]) -> None:
        """One table's failure is counted, and the others go on."""
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                self._errors[str(outcome) or repr(outcome)] += 1

    async def seat_a_table(self, client: Client, players: int) -> None:
        async with self._seating:
            seats = [await client.create("load 1", options={"serverCoins": True})]
            for number in range(2, players + 1):
                seats.append(await client.join(seats[0].state.entry_code, f"load {number}"))
            await seats[0].send("start-game")
            for seat in seats:
                await seat.send("register-order")
                self._watchers.add(asyncio.create_task(self._count_notices(seat)))
            await seats[0].send("start-playing")
            self.tables.append(seats)

    async def play(self, table: list[Seat], stop_at: float, pause: float) -> None:
        seats = {seat.user_id: seat for seat in table}
        state = table[0].state
        while state.current_player and (sent_at := time.monotonic()) < stop_at:
            send = seats[state.current_player.user_id].send
            try:
                if state.game_state is Phase.LEE_SOON_SIN:
                    state = await send("continue-lee-soon-sin")
                elif state.second_coin_state:
                    state = await send("next-turn")
                else:
                    state = await send("coin", coinType="second" if state.first_coin_state else "first")
                self._latencies.append(time.monotonic() - sent_at)
            except Refused as refusal:
                self._errors[refusal.code] += 1
                await asyncio.sleep(PAUSE_AFTER_REFUSAL)
                state = table[0].state
            await asyncio.sleep(min(pause, stop_at - time.monotonic()))

    async def report_every_second(self) -> None:
        for seconds in count(1):
            await asyncio.sleep(1)
            progress = f"{len(self._latencies)} commands, {self._errors.total()} errors"
            seating = f"{len(self.tables)} seated"
            self._say(f"  {seconds} s: {progress if self._latencies else seating}", "dim")

    def report(self, seconds: float, *, is_busy: bool) -> None:
        """Raises Abandoned if there were errors."""
        if latencies := sorted(self._latencies):
            total, games = len(latencies), len(self.tables)
            self._say(f"Commands: {total} in {seconds:.1f} s, {total / seconds:.0f} a second. Games: {games}")
            ms = {name: latencies[math.ceil(at * total) - 1] * 1000 for name, at in PERCENTILES.items()}
            self._say("Latency (ms): " + ", ".join(f"{name} {ms[name]:.1f}" for name in ms))
        self._say(f"Errors: {self._errors.total()}", "red" if self._errors else "")
        for error, times in self._errors.most_common():
            self._say(f"  {times} × {printable(error)}")
        if latencies and is_busy:
            self._say("This tool's core was busy, so the broker may be faster. Run several.", "yellow")
        if self._errors:
            raise Abandoned

    async def _count_notices(self, seat: Seat) -> None:
        with suppress(ConnectionFailed, Refused):  # the seat's next command counts it
            async for update in seat:
                if update in (Notice.RECONNECTING, Notice.STALE_STATE):
                    self._errors[update.name] += 1


def allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
