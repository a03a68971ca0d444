"""Messages through a queue and a durable subscription, and a reader of results, with a record of it all."""

import asyncio
import json
from collections import Counter
from contextlib import AsyncExitStack, suppress
from itertools import count
from time import monotonic

from tests.faults.traffic.table import connected

WORK, RESULTS, ADMIN_TOKEN = "/queue/work", "/queue/results", "the-fault-run-is-the-admin"
NEWS = "/topic/news"
PRODUCERS = CONSUMERS = 2
PAUSE_SECONDS = 0.01
NACKED_SHARE = 0.05
DELAY_MS = 1_000
CLOCK_SLACK_SECONDS = 0.25  # a broker on an engine knows the engine's time only roughly
KINDS = {
    "plain": (WORK, {}),
    "delayed": (WORK, {"AMQ_SCHEDULED_DELAY": str(DELAY_MS)}),
    "durable": (NEWS, {}),
}


class Ledger:
    """What was promised and what arrived. Each check yields the ways in which its promise was broken."""

    def __init__(self):
        self.confirmed = set()  # the bodies that got a RECEIPT
        self.consumed = set()
        self.not_before = {}  # by body, for the delayed ones
        self.early = set()
        self.finished = {}  # by session id, the result that its players saw
        self.results = {}  # and the one that the queue gave
        self.first_deliveries = Counter()  # by message id, those that were not marked as repeats

    def is_complete(self):
        return self.confirmed <= self.consumed and self.finished.keys() <= self.results.keys()

    def messages_kept(self):
        if lost := self.confirmed - self.consumed:
            yield f"{len(lost)} confirmed messages never came, such as {min(lost)}"

    def delays_kept(self):
        if self.early:
            yield f"{len(self.early)} delayed messages came early, such as {min(self.early)}"

    def results_kept(self):
        for session_id, seen in self.finished.items():
            queued = self.results.get(session_id)
            if not queued or (queued["reason"], tuple(queued["winnerIds"])) != (seen.reason, seen.winner_ids):
                yield f"{session_id} ended with {seen}, and the queue gave {queued}"

    def repeats_marked(self):
        for message_id, times in self.first_deliveries.items():
            if times > 1:
                yield f"message {message_id} came {times} times without `redelivered`"

    CHECKS = messages_kept, delays_kept, results_kept, repeats_marked

    def audit(self):
        return [(check.__name__, finding) for check in self.CHECKS for finding in check(self)]


class QueueTraffic:
    """The producers and consumers."""

    def __init__(self, url, ledger, figures, random):
        self._url = url
        self._ledger = ledger
        self._figures = figures
        self._random = random
        self._numbers = count()
        self._has_subscription = asyncio.Event()

    async def run_beside(self, games, patience):
        """Until `games` is done, and then until everything has arrived or `patience` seconds have passed."""
        async with asyncio.TaskGroup() as tasks:
            consumers = [tasks.create_task(self._consume(WORK, self._on_work)) for _ in range(CONSUMERS)]
            consumers.append(tasks.create_task(self._consume(RESULTS, self._on_result, ADMIN_TOKEN)))
            consumers.append(tasks.create_task(self._consume_durably()))
            producers = [tasks.create_task(self._produce()) for _ in range(PRODUCERS)]
            await games
            for task in producers:
                task.cancel()
            with suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    while not self._ledger.is_complete():  # noqa: ASYNC110
                        await asyncio.sleep(0.05)
            for task in consumers:
                task.cancel()

    async def _produce(self):
        async with AsyncExitStack() as stack:
            client = await connected(stack, self._url)
            await self._has_subscription.wait()
            for number in self._numbers:
                kind = self._random.choice(list(KINDS))
                destination, headers = KINDS[kind]
                if kind == "delayed":
                    self._ledger.not_before[number] = monotonic() + DELAY_MS / 1000 - CLOCK_SLACK_SECONDS
                await client.publish(destination, str(number), headers=headers)
                self._ledger.confirmed.add(number)
                self._figures.update(["messages confirmed", f"messages confirmed, {kind}"])
                await asyncio.sleep(self._random.uniform(0, 2 * PAUSE_SECONDS))

    async def _consume(self, queue, record, admin_token=None):
        async with AsyncExitStack() as stack:
            client = await connected(stack, self._url, admin_token=admin_token)
            await self._read(
                await stack.enter_async_context(client.subscribe(queue, ack=True, prefetch=10)), record
            )

    async def _consume_durably(self):
        async with AsyncExitStack() as stack:
            client = await connected(stack, self._url)
            news = await stack.enter_async_context(
                client.subscribe(NEWS, ack=True, prefetch=10, durable="reader")
            )
            self._has_subscription.set()
            await self._read(news, self._on_work)

    async def _read(self, messages, record):
        async for message in messages:
            if message.headers.get("redelivered") == "true":
                self._figures["messages redelivered"] += 1
            else:
                self._ledger.first_deliveries[message.headers["message-id"]] += 1
            # Later retries wait for up to a minute, which would outlast the run.
            if self._random.random() < NACKED_SHARE and "redelivered" not in message.headers:
                await message.nack()
            else:
                record(message.text)
                await message.ack()

    def _on_work(self, text):
        self._ledger.consumed.add(number := int(text))
        if monotonic() < self._ledger.not_before.pop(number, 0):
            self._ledger.early.add(number)

    def _on_result(self, text):
        body = json.loads(text)
        self._figures["results read"] += body["sessionId"] not in self._ledger.results
        self._ledger.results[body["sessionId"]] = body["result"]
