"""Real coin games, as fast as a broker answers, to see what it can carry."""

import asyncio
import math
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from client import Client, ConnectionFailed, Notice, Refused, Seat
from client.console.messages import load as messages
from client.console.messages import printable
from client.console.online.connecting import explaining_failures
from client.console.settings import ConsoleSettings
from client.console.ui.prompts import Abandoned
from client.console.ui.screen import Screen
from game import GameStateDto, Phase

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}
SEATED_AT_ONCE = 20
RETRY_SECONDS = 5
PAUSE_AFTER_REFUSAL = 0.1
BUSY_CORE = 0.9


class LoadTest:
    """Plays many coin games at once, and reports their rate, latency and errors."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._games: list[list[Seat]] = []  # the president first
        self._latencies: list[float] = []
        self._errors: Counter[str] = Counter()
        self._watchers: set[asyncio.Task[None]] = set()

    async def run(
        self, settings: ConsoleSettings, games: int, players: int, seconds: float, pause: float
    ) -> None:
        allow_many_sockets()
        self._screen.say(messages.SEATING(games=games, players=players, url=settings.broker_url))
        async with explaining_failures(settings), settings.connect(RETRY_SECONDS) as client:
            limit = asyncio.Semaphore(SEATED_AT_ONCE)
            await self._with_progress(
                asyncio.gather(*(self._start_game(client, players, limit) for _ in range(games))),
                lambda _: messages.SEATED(ready=len(self._games), games=games),
            )
            began, cpu_began = time.monotonic(), time.process_time()
            await self._with_progress(
                asyncio.gather(*(self._play(table, began + seconds, pause) for table in self._games)),
                lambda seconds: messages.PROGRESS(
                    seconds=seconds, commands=len(self._latencies), errors=self._errors.total()
                ),
            )
            seconds, cpu_seconds = time.monotonic() - began, time.process_time() - cpu_began
            await asyncio.gather(*(self._end(table[0]) for table in self._games))
        self._report(seconds, cpu_seconds)
        if self._errors:
            raise Abandoned

    async def _start_game(self, client: Client, players: int, limit: asyncio.Semaphore) -> None:
        async with limit:
            with self._counting_errors():
                seats = [await client.create("load 1", options={"serverCoins": True})]
                for number in range(2, players + 1):
                    seats.append(await client.join(seats[0].state.entry_code, f"load {number}"))
                await seats[0].send("start-game")
                for seat in seats:
                    await seat.send("register-order")
                    self._watchers.add(asyncio.create_task(self._count_notices(seat)))
                await seats[0].send("start-playing")
                self._games.append(seats)

    async def _play(self, table: list[Seat], stop_at: float, pause: float) -> None:
        seats = {seat.user_id: seat for seat in table}
        state = table[0].state
        with self._counting_errors():
            while state.current_player and (sent_at := time.monotonic()) < stop_at:
                verb, body = next_command(state)
                try:
                    state = await seats[state.current_player.user_id].send(verb, **body)
                    self._latencies.append(time.monotonic() - sent_at)
                except Refused as refusal:
                    self._errors[refusal.code] += 1
                    await asyncio.sleep(PAUSE_AFTER_REFUSAL)
                    state = table[0].state
                await asyncio.sleep(min(pause, stop_at - time.monotonic()))

    async def _end(self, president: Seat) -> None:
        with self._counting_errors():
            await president.send("delete")

    async def _count_notices(self, seat: Seat) -> None:
        with suppress(ConnectionFailed, Refused):  # the seat's next command counts it
            async for update in seat:
                if update in (Notice.RECONNECTING, Notice.STALE_STATE):
                    self._errors[update.name] += 1

    @contextmanager
    def _counting_errors(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionFailed, Refused) as error:
            self._errors[str(error)] += 1

    async def _with_progress(self, work: Awaitable[object], progress: Callable[[int], str]) -> None:
        async def report_every_second() -> None:
            for seconds in count(1):
                await asyncio.sleep(1)
                self._screen.say(progress(seconds), "dim")

        reporting = asyncio.create_task(report_every_second())
        try:
            await work
        finally:
            reporting.cancel()

    def _report(self, seconds: float, cpu_seconds: float) -> None:
        say = self._screen.say
        if latencies := sorted(self._latencies):
            rate, games = round(len(latencies) / seconds), len(self._games)
            say(messages.TOTAL(commands=len(latencies), seconds=f"{seconds:.1f}", rate=rate, games=games))
            figures = (f"{name} {percentile(latencies, at) * 1000:.1f}" for name, at in PERCENTILES.items())
            say(messages.LATENCY(figures=", ".join(figures)))
        say(messages.ERRORS(count=self._errors.total()), "red" if self._errors else "")
        for error, times in self._errors.most_common():
            say(f"  {times} × {printable(error)}")
        if latencies and cpu_seconds > BUSY_CORE * seconds:
            say(messages.BUSY(), "yellow")


def next_command(state: GameStateDto) -> tuple[str, dict[str, str]]:
    if state.game_state is Phase.LEE_SOON_SIN:
        return "continue-lee-soon-sin", {}
    if state.second_coin_state:
        return "next-turn", {}
    return "coin", {"coinType": "second" if state.first_coin_state else "first"}


def percentile(ordered: list[float], fraction: float) -> float:
    return ordered[math.ceil(fraction * len(ordered)) - 1]


def allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
