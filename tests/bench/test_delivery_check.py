"""The benchmark's figures count only if its check would notice a broker that cheats."""

from functools import partial

import pytest

from tests.bench.load.crowd import Crowd
from tests.bench.load.ledger import RunFailed, settle
from tests.bench.load.table import seat_four
from tests.bench.servers import Server
from tests.bench.workloads.topics import Topic
from tests.support.processes import BrokerProcess


@pytest.fixture(scope="module")
def server():
    with BrokerProcess() as broker:
        yield Server([broker.port], [broker.pid])


async def relay_three(crowd):
    subscribers = [await crowd.subscriber("/topic/checked") for _ in range(2)]
    topic = Topic("/topic/checked", await crowd.connect(), subscribers)
    return topic.ledger, subscribers[1], [topic.publish] * 3


async def play_three(crowd):
    table = await seat_four(crowd, lambda _: None)
    return table.ledger, table.wires[1], [table.start_playing, table.play, table.play]


async def run(server, workload, meddle, patience=15):
    """Send three messages, while one recipient gets `meddle(number, body)` in place of each."""
    async with Crowd(server) as crowd:
        ledger, victim, sends = await workload(crowd)
        receive, numbers = victim.on_message, iter(range(len(sends)))
        victim.on_message = lambda body: [receive(copy) for copy in meddle(next(numbers), body)]
        for send in sends:
            send()
        await settle([ledger], patience)


def without(lost, number, body):
    return [] if number == lost else [body]


def altered(_, body):
    return [body.replace(b"..", b".!").replace(b'"head"', b'"tail"')]


workloads = pytest.mark.parametrize("workload", [relay_three, play_three])


@workloads
async def test_faithful_delivery_passes(server, workload):
    await run(server, workload, lambda _, body: [body])


@workloads
async def test_a_lost_last_message_fails_the_run(server, workload):
    with pytest.raises(RunFailed, match="lost messages"):
        await run(server, workload, partial(without, 2), patience=0.2)


@workloads
@pytest.mark.parametrize(
    "meddle", [partial(without, 0), altered, lambda _, body: [body, body]], ids=["gap", "altered", "twice"]
)
async def test_a_wrong_message_fails_the_run(server, workload, meddle):
    with pytest.raises(RunFailed, match="wrong message"):
        await run(server, workload, meddle)
