"""Shows a subscription the waiting messages of a queue, and takes none."""

import asyncio

from broker.destinations.handler import Connection
from broker.destinations.queues.delivery import QueueDelivery
from broker.destinations.queues.messages import message_for
from broker.stomp.frames import Fault
from broker.stomp.messages import OutgoingMessage, StompSubscription
from game.store.errors import StoreError
from game.store.queues import SUBSCRIPTION, Held

REST_SECONDS = 0.02  # while the connection is behind


async def browse(
    delivery: QueueDelivery,
    turn: asyncio.Lock,
    connection: Connection,
    browser: StompSubscription,
    queue: str,
) -> None:
    """Goes as fast as the connection reads. Browsers take turns, so that many hold up nobody else."""
    shown, is_all, end = 0, False, {"browser": "end"}
    if queue.startswith(SUBSCRIPTION):  # its messages name their topics
        browser.omit_destination()
        end["destination"] = queue
    try:
        await delivery.rounds.stored()  # so that what was given back, or is due, is waiting
        while not is_all:
            if not connection.has_room:
                await asyncio.sleep(REST_SECONDS)
                continue
            async with turn:
                messages, is_all = await delivery.store.queues.read(queue, shown)
                for position, is_held, put in messages:
                    if not connection.has_room:
                        is_all = False
                        break
                    shown = position
                    if not (is_held or put.not_before):
                        message = message_for(Held(queue, position, put.size, put.attempts), put.payload)
                        connection.transport.deliver(browser, message)
                await asyncio.sleep(0)
        connection.transport.deliver(browser, OutgoingMessage(end, b""))
    except (Fault, StoreError):
        connection.fail(Fault("store-unavailable", "The store is down, so the queue cannot be browsed."))
