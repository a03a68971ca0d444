"""15,000 connections in 3,750 games, each game sent a command every two seconds, whatever the replies do.

Games last seven seconds here, so each has a real deadline in every eight: a start, three moves, the
deadline halfway to the next command, and `continue`, which starts the clock again.
"""

import asyncio
import heapq
import time
from itertools import count

from tests.bench.load.crowd import Crowd, in_batches
from tests.bench.load.ledger import RunFailed, settle
from tests.bench.load.meter import cpu_seconds, resident_kib, sync_milliseconds
from tests.bench.load.table import seat_four
from tests.bench.load.wire import packet

GAMES = 3_750
PERIOD = 2
GAME_SECONDS = 7
MOVES_PER_CYCLE = GAME_SECONDS // PERIOD
CYCLE = (MOVES_PER_CYCLE + 1) * PERIOD
HEART_BEAT_SECONDS = 10
CLOCK_GRAIN = 0.002  # the broker keeps whole milliseconds


class Timings:
    """Delays in seconds, of what was due from `since` on."""

    def __init__(self):
        self.since = float("inf")
        self.delays = {"latency": [], "lateness": [], "lag": []}

    def record(self, note):
        if note is None:
            return
        kind, due = note
        delay = time.monotonic() - due
        if kind == "lateness" and delay < -CLOCK_GRAIN:
            raise RunFailed(f"a deadline fired {-delay * 1e3:.0f} ms early")
        if due >= self.since:
            self.delays[kind].append(delay)

    def milliseconds(self, kind, quantile):
        ordered = sorted(self.delays[kind])
        return ordered[round(quantile * (len(ordered) - 1))] * 1e3


def script(table, due):
    """Each `next` sends the table's next command, and gives the time for the one after."""
    start_clock = table.start_playing
    while True:
        # The broker starts its clock after this moment, so lateness is never understated.
        deadline = time.monotonic() + GAME_SECONDS
        start_clock(("latency", due))
        for _ in range(MOVES_PER_CYCLE):
            yield (due := due + PERIOD)
            table.play(("latency", due))
        table.expect_time_up(("lateness", deadline))
        yield (due := due + PERIOD)
        start_clock = table.carry_on


async def keep_schedule(agenda, timings, until):
    """Send what falls due. `agenda` is a heap of (time, tie-breaker, script)."""
    while (now := time.monotonic()) < until:
        while agenda[0][0] <= now:
            due, number, commands = agenda[0]
            timings.record(("lag", due))
            heapq.heapreplace(agenda, (next(commands), number, commands))
        await asyncio.sleep(0.001)


async def beat_hearts(wires, shifts=1_000):
    """A beat from every connection in each interval, spread evenly over it."""
    beat, began = packet(b"\n"), time.monotonic()
    for tick in count():
        await asyncio.sleep(began + tick * HEART_BEAT_SECONDS / shifts - time.monotonic())
        for wire in wires[tick % shifts :: shifts]:
            wire.write(beat)


async def party(server, seconds):
    seconds *= 3  # a tail needs a longer look than a mean
    timings = Timings()
    async with Crowd(server, heart_beat_ms=HEART_BEAT_SECONDS * 1000) as crowd:
        hearts = asyncio.create_task(beat_hearts(crowd.wires))
        try:
            tables = await in_batches(lambda _: seat_four(crowd, timings.record), range(GAMES))
            cpu = await play(server, tables, timings, seconds)
        finally:
            hearts.cancel()
        return {
            "latency_p50": timings.milliseconds("latency", 0.5),
            "latency_p99": timings.milliseconds("latency", 0.99),
            "lateness_p99": timings.milliseconds("lateness", 0.99),
            "lateness_max": timings.milliseconds("lateness", 1),
            "lag_p99": timings.milliseconds("lag", 0.99),
            "sync": sync_milliseconds(server.folder),
            "busy": cpu / seconds * 100,
            "total_memory": resident_kib(server.pids) / 1024,
        }


async def play(server, tables, timings, seconds):
    """Warm up for the cycle over which the games begin, then measure. Gives the broker's CPU seconds."""
    first = time.monotonic() + 0.1
    starts = [first + CYCLE * number / len(tables) for number in range(len(tables))]
    agenda = [(start, number, script(tables[number], start)) for number, start in enumerate(starts)]
    timings.since = first + CYCLE
    await keep_schedule(agenda, timings, until=timings.since)
    cpu = cpu_seconds(server.pids)
    await keep_schedule(agenda, timings, until=timings.since + seconds)
    cpu = cpu_seconds(server.pids) - cpu

    # The games' clocks run on, so a table stops listening once it has all that it was owed.
    for table in tables:
        table.leaving = True
    await settle([table.ledger for table in tables])
    return cpu
