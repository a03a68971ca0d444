"""What is run on what, and the goals that the figures are held against."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tests.bench import installation, servers
from tests.bench.load.crowd import Crowd
from tests.bench.workloads import neighbours, party, queues, topics
from tests.bench.workloads.games import games, games_on_peer, history_bytes
from tests.bench.workloads.stock import stock

OURS = "Turtleship"
BASELINE = "Baseline"  # an earlier commit, which is for contributors and is never published
NATS = "NATS"
RABBITMQ = "RabbitMQ"
STOMP_BROKER_JS = "stomp-broker-js"
COLYSEUS_PATCHES = "Colyseus, patches"
COLYSEUS_STATES = "Colyseus, whole states"
COLYSEUS_STORING = "Colyseus, storing"
BOARDGAME_IO = "boardgame.io"
NO_HISTORY = "Turtleship, no history"
SMALL_STORE = "Turtleship, 2,500 sessions"
LARGE_STORE = "Turtleship, 25,000 sessions"
BACKLOG = "Turtleship, 1,000,000 queued"
ONE_BROKER = "Turtleship, one broker"
TWO_BROKERS = "Turtleship, two brokers"

MEASURES = {  # a figure's name: its description and unit
    "cpu": ("server CPU per {each}", "µs"),
    "rate": ("throughput, sharing the machine with the load", "/s"),
    "engine_cpu": ("engine CPU per command", "µs"),
    "brokers_per_engine": ("busy brokers that one engine core can carry", ""),
    "history_bytes": ("history stored per step", "B"),
    "memory": ("memory per connection", "KiB"),
    "empty_memory": ("memory before they connect", "MiB"),
    "latency_p50": ("command to last delivery, median", "ms"),
    "latency_p99": ("command to last delivery, p99", "ms"),
    "lateness_p99": ("lateness of deadlines, p99", "ms"),
    "lateness_max": ("lateness of deadlines, worst", "ms"),
    "lag_p99": ("the load's own lag behind its schedule, p99", "ms"),
    "sync": ("one sync of the disk, median", "ms"),
    "busy": ("broker CPU, of one core", "%"),
    "total_memory": ("broker memory", "MiB"),
    "launch": ("launch to first CONNECTED", "ms"),
    **{name: (f"slowest move, beside {name}", "ms") for name in neighbours.CASES},
    "peak_memory": (f"broker memory, beside {neighbours.STALLED}", "MiB"),
    "log_rate": (f"log written, beside {neighbours.REFUSED}", "KiB/s"),
    "first_message": ("launch to a queue's first delivery", "ms"),
}


@dataclass(frozen=True)
class Trial:
    workload: str
    server: str
    launch: Callable  # (folder): a context manager that gives a Server
    load: Callable  # async (server, seconds): figures by name
    describe: Callable | None = None  # the version of what it needs; raises Missing
    once: bool = False  # it is long, and compared with nothing that another minute's load would distort


@dataclass(frozen=True)
class Goal:
    """A figure to report, with any upper bounds: in its unit, or as multiples of the least of `against`."""

    workload: str
    measure: str
    must: float | None = None
    aim: float | None = None
    against: tuple[str, ...] = ()
    server: str = OURS


async def first_connected(server, _seconds):
    async with Crowd(server) as crowd:
        await crowd.connect()
        return {"launch": (time.monotonic() - server.launched_at) * 1e3}


def node_trial(workload, name, peer, package, load=None):
    launch = partial(servers.node_peer, peer=peer)
    describe = partial(installation.describe_package, package)
    return Trial(workload, name, launch, load or partial(games_on_peer, peer), describe)


def our_trial(workload, load, *flags):
    return Trial(workload, OURS, lambda folder: servers.turtleship(folder, *flags), load)


def with_baseline(trials, commit):
    """Each of our comparable trials is followed by the same on an earlier commit."""
    for trial in trials:
        yield trial
        if trial.server == OURS and any(
            goal.workload == trial.workload and BASELINE in goal.against for goal in GOALS
        ):
            launch, install = (
                partial(servers.baseline, commit),
                partial(installation.install_baseline, commit),
            )
            yield Trial(trial.workload, BASELINE, launch, trial.load, install)


def topic_trials(workload, load):
    return (
        our_trial(workload, load),
        node_trial(workload, STOMP_BROKER_JS, "stompbroker", "stomp-broker-js", load),
        Trial(workload, RABBITMQ, servers.rabbitmq, load, installation.describe_rabbitmq),
        Trial(workload, NATS, servers.nats, load, installation.describe_nats),
    )


def engine_trial(name, brokers):
    launch = partial(servers.turtleships_on_engine, brokers=brokers)
    return Trial("engine", name, launch, games, installation.describe_engine)


def stocked(fill, count):
    return partial(servers.stocked_turtleship, fill=fill, count=count)


def neighbours_trial(name):
    launch, _ = neighbours.CASES[name]
    describe = installation.describe_engine if launch is neighbours.on_an_engine else None
    return Trial("neighbours", OURS, launch, partial(neighbours.neighbours, name), describe, once=True)


TRIALS = (
    our_trial("games", games),
    replace(our_trial("games", games, "--history-days", 0), server=NO_HISTORY),
    node_trial("games", COLYSEUS_PATCHES, "colyseus:patches", "colyseus"),
    node_trial("games", COLYSEUS_STATES, "colyseus:states", "colyseus"),
    node_trial("games", COLYSEUS_STORING, "storing", "colyseus"),
    node_trial("games", BOARDGAME_IO, "boardgameio", "boardgame.io"),
    replace(our_trial("history", history_bytes), once=True),
    *topic_trials("rooms", topics.rooms),
    *topic_trials("fanout", topics.fanout),
    *topic_trials("idle", topics.idle),
    our_trial("queues", queues.queues),
    Trial("queues", RABBITMQ, servers.rabbitmq, queues.queues, installation.describe_rabbitmq),
    Trial("backlog", OURS, servers.turtleship, queues.first_message),
    Trial("backlog", BACKLOG, stocked(queues.fill_backlog, 1_000_000), queues.first_message),
    replace(our_trial("party", party.party, "--game-seconds", party.GAME_SECONDS), once=True),
    Trial("growth", SMALL_STORE, stocked(stock, 2_500), games),
    Trial("growth", LARGE_STORE, stocked(stock, 25_000), games),
    engine_trial(ONE_BROKER, 1),
    engine_trial(TWO_BROKERS, 2),
    *map(neighbours_trial, neighbours.CASES),
    *[our_trial("launch", first_connected)] * 5,  # it is short, and varies much
    Trial("launch", LARGE_STORE, stocked(stock, 25_000), first_connected),
)

GOALS = (
    Goal("games", "cpu", aim=1, against=(COLYSEUS_STORING,)),
    Goal("games", "cpu", against=(COLYSEUS_PATCHES, COLYSEUS_STATES)),
    Goal("games", "cpu", against=(BOARDGAME_IO,)),
    Goal("games", "cpu", must=0.9, aim=0.7, against=(BASELINE,)),
    Goal("games", "cpu", aim=1.05, against=(NO_HISTORY,)),
    Goal("history", "history_bytes", aim=100),
    Goal("rooms", "cpu", must=0.2, aim=0.1, against=(RABBITMQ,)),
    Goal("rooms", "cpu", against=(STOMP_BROKER_JS,)),
    Goal("rooms", "cpu", against=(NATS,)),
    Goal("rooms", "cpu", against=(BASELINE,)),
    Goal("fanout", "cpu", against=(RABBITMQ,)),
    Goal("fanout", "cpu", must=0.3, aim=0.15, against=(STOMP_BROKER_JS,)),
    Goal("fanout", "cpu", against=(NATS,)),
    Goal("fanout", "cpu", against=(BASELINE,)),
    Goal("queues", "cpu", must=0.25, aim=0.1, against=(RABBITMQ,)),
    Goal("queues", "cpu", against=(BASELINE,)),
    Goal("idle", "memory", against=(RABBITMQ,)),
    Goal("idle", "memory", must=0.5, aim=0.25, against=(STOMP_BROKER_JS,)),
    Goal("idle", "memory", against=(NATS,)),
    Goal("idle", "empty_memory", against=(NATS,)),
    Goal("idle", "empty_memory", must=1.05, aim=0.8, against=(BASELINE,)),
    Goal("launch", "launch", must=1.05, aim=0.8, against=(BASELINE,)),
    Goal("launch", "launch", against=(OURS,), server=LARGE_STORE),
    Goal("party", "latency_p99", aim=10),
    Goal("party", "sync"),
    Goal("party", "lateness_p99", must=50, aim=10),
    Goal("party", "total_memory"),
    Goal("growth", "cpu", must=1.2, against=(SMALL_STORE,), server=LARGE_STORE),
    Goal("backlog", "first_message", must=1.2, against=(OURS,), server=BACKLOG),
    Goal("backlog", "total_memory", must=1.1, against=(OURS,), server=BACKLOG),
    Goal("engine", "cpu", must=1.5, aim=1.25, against=(ONE_BROKER,), server=TWO_BROKERS),
    Goal("engine", "brokers_per_engine", server=TWO_BROKERS),
    *(Goal("neighbours", name, must=100, aim=25) for name in neighbours.CASES),
)


def describe_measure(workload, measure):
    description, unit = MEASURES[measure]
    each = {"rooms": "delivery", "fanout": "delivery", "queues": "message"}.get(workload, "command")
    return description.format(each=each), unit
