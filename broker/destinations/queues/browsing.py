"""Shows a subscription the waiting messages of a queue, and takes none."""

import asyncio

from broker.destinations.handler import Connection
from broker.destinations.queues.messages import message_for
from broker.destinations.queues.rounds import Rounds
from broker.stomp.frames import Fault
from broker.stomp.messages import OutgoingMessage, StompSubscription
from game.store.errors import StoreError
from game.store.queues import SUBSCRIPTION, Held, Queues


class Browsers:
    """The subscriptions with `browser:true`. Each gets its messages as fast as its connection reads."""

    def __init__(self, queues: Queues, rounds: Rounds) -> None:
        self._queues = queues
        self._rounds = rounds
        self._tasks: dict[StompSubscription, asyncio.Task[None]] = {}
        self._awaiting_room: dict[Connection, asyncio.Event] = {}
        self._one_page_at_a_time = asyncio.Lock()

    def start(self, connection: Connection, subscription: StompSubscription, queue: str) -> None:
        if queue.startswith(SUBSCRIPTION):
            subscription.omit_destination()
        self._tasks[subscription] = asyncio.create_task(self._browse(connection, subscription, queue))

    def stop(self, connection: Connection, subscription: StompSubscription) -> bool:
        """Returns whether the subscription was a browser."""
        if task := self._tasks.pop(subscription, None):
            task.cancel()
            self.writable(connection)
        return task is not None

    def writable(self, connection: Connection) -> None:
        if event := self._awaiting_room.pop(connection, None):
            event.set()

    async def _browse(self, connection: Connection, subscription: StompSubscription, queue: str) -> None:
        try:
            await self._rounds.stored()  # so that what was given back, or is due, is waiting
            position: int | None = 0
            while position is not None:
                while not connection.has_room:
                    await self._awaiting_room.setdefault(connection, asyncio.Event()).wait()
                async with self._one_page_at_a_time:
                    position = await self._show_page(connection, subscription, queue, position)
                    await asyncio.sleep(0)
        except (Fault, StoreError):
            connection.fail(Fault("store-unavailable", "The store is down, so the queue cannot be browsed."))
            return
        destination = {"destination": queue} if queue.startswith(SUBSCRIPTION) else {}
        connection.transport.deliver(subscription, OutgoingMessage(destination | {"browser": "end"}, b""))

    async def _show_page(
        self, connection: Connection, subscription: StompSubscription, queue: str, after: int
    ) -> int | None:
        """Returns the position to go on from, or None at the end."""
        messages, is_all = await self._queues.read(queue, after)
        for message in messages:
            if not connection.has_room:
                return after
            after, put = message.position, message.put
            if not (message.is_held or put.not_before):
                shown = message_for(Held(queue, after, len(put.payload), put.attempts), put.payload)
                connection.transport.deliver(subscription, shown)
        return None if is_all else after
