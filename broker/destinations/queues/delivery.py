"""Deals stored messages to consumers, and tracks each until it is acknowledged or given back."""

import msgspec

from broker.destinations.handler import Connection
from broker.destinations.queues.consumers import ConsumedQueue, Consumer
from broker.destinations.queues.rounds import Rounds
from broker.settings import Settings
from broker.stomp.actions import Ack
from broker.stomp.messages import OutgoingMessage, StompSubscription
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.queues import ExchangeResult, Held, QueueLimits, decode_payload

QUEUE = "/queue/"
DEAD_LETTERS = "DLQ"


class _Client:
    """A connection's consumers, by subscription and by the id of each unacknowledged message."""

    __slots__ = ("consumers", "holders")

    def __init__(self) -> None:
        self.consumers: dict[StompSubscription, Consumer] = {}
        self.holders: dict[str, Consumer] = {}


class QueueDelivery:
    """Every consumer on this broker."""

    def __init__(self, store: Store, settings: Settings, clock: Clock, log: Logger) -> None:
        limits = msgspec.convert(settings, QueueLimits, from_attributes=True)
        self.rounds = Rounds(store, limits, clock, self, log)
        self._store = store
        self._max_deliveries = settings.max_deliveries
        self._never_dead = DEAD_LETTERS, settings.results  # anyone may read the dead letters
        self._queues: dict[str, ConsumedQueue] = {}
        self._clients: dict[Connection, _Client] = {}

    def add(self, connection: Connection, subscription: StompSubscription, prefetch: int) -> None:
        name = subscription.destination.removeprefix(QUEUE)
        self._store.queues.listen(self._look_again)  # not sooner, since queues cost nothing until used
        queue = self._queues.setdefault(name, ConsumedQueue(name))
        consumer = Consumer(connection, subscription, queue, prefetch)
        self._clients.setdefault(connection, _Client()).consumers[subscription] = consumer
        queue.consumers += 1
        self._offer_turn(consumer)

    def remove(self, connection: Connection, subscription: StompSubscription) -> None:
        client = self._clients[connection]
        consumer = client.consumers.pop(subscription)
        if not client.consumers:
            del self._clients[connection]
        # Only the oldest counts as failed: the rest were merely prefetched.
        for number, (message_id, held) in enumerate(consumer.unacknowledged.items()):
            del client.holders[message_id]
            self._give_back(held, has_failed=not number)
        queue = consumer.queue
        queue.turns.pop(consumer, None)
        queue.consumers -= 1
        if not queue.consumers:
            del self._queues[queue.name]
        self.rounds.look_at(queue.name)

    def acknowledge(self, connection: Connection, ack: Ack) -> None:
        if not (client := self._clients.get(connection)):
            return
        if not (consumer := client.holders.get(ack.message_id)):
            return  # a topic's message, or one that is settled already
        unacknowledged = consumer.unacknowledged
        if consumer.subscription.ack_mode != "client":
            unacknowledged.move_to_end(ack.message_id, last=False)
        is_done = ack.accepted or ack.headers.get("requeue", "").strip().lower() == "false"
        message_id = None
        while message_id != ack.message_id:
            message_id, held = unacknowledged.popitem(last=False)
            del client.holders[message_id]
            if is_done:
                self.rounds.removals.append(held)
            else:
                self._give_back(held, has_failed=message_id == ack.message_id)
        self.rounds.defer(connection)
        self._offer_turn(consumer)

    def writable(self, connection: Connection) -> None:
        if client := self._clients.get(connection):
            for consumer in client.consumers.values():
                self._offer_turn(consumer)

    def drop_unacknowledged(self) -> None:
        for client in self._clients.values():
            client.holders.clear()
            for consumer in client.consumers.values():
                self.rounds.removals += consumer.unacknowledged.values()
                consumer.unacknowledged.clear()
                self._offer_turn(consumer)

    def demand(self, queue: str) -> int:
        return self._queues[queue].demand() if queue in self._queues else 0

    def deal(self, queue: str, wanted: int, result: ExchangeResult) -> None:
        taken = result.taken.get(queue, ())
        consumed = self._queues.get(queue) or ConsumedQueue(queue)
        dealt = 0
        for position, failures, payload in taken:
            held = Held(queue, position, len(payload), failures)
            if consumer := consumed.next_consumer():
                self._deliver(consumer, held, payload)
                dealt += 1
            else:
                self.rounds.returns.append(held)
        consumed.note_dealt(len(taken), dealt)
        consumed.is_drained = queue in result.drained
        may_have_more = wanted and not consumed.is_drained
        # A want that was cut short still stands in the store, so it is made again or withdrawn.
        if dealt < len(taken) or (may_have_more and (dealt < wanted or consumed.demand())):
            self.rounds.look_at(queue)
        elif self.rounds.removals:
            self.rounds.wake()

    def _deliver(self, consumer: Consumer, held: Held, payload: bytes) -> None:
        try:
            sent_to, message_id, headers, body = decode_payload(payload)
        except ValueError:
            sent_to, message_id, headers, body = held.queue, f"x{held.position}", {"damaged": "true"}, payload
        if held.failures:
            headers["redelivered"] = "true"
        if sent_to != held.queue:
            headers["original-destination"] = QUEUE + sent_to
        message = OutgoingMessage(headers, body, id=message_id.encode())
        consumer.connection.transport.deliver(consumer.subscription, message)
        if consumer.subscription.ack_mode == "auto":
            self.rounds.removals.append(held)
            return
        holders = self._clients[consumer.connection].holders
        if earlier := holders.get(message_id):  # the store took it back, as after a failover
            del earlier.unacknowledged[message_id]
            self._offer_turn(earlier)
        holders[message_id] = consumer
        consumer.unacknowledged[message_id] = held

    def _give_back(self, held: Held, *, has_failed: bool) -> None:
        held.failures = max(held.failures + has_failed, 1)
        if has_failed and held.failures >= self._max_deliveries > 0 and held.queue not in self._never_dead:
            self.rounds.moves.append((held, DEAD_LETTERS))
            self.rounds.look_at(DEAD_LETTERS)
        else:
            self.rounds.returns.append(held)
            self.rounds.look_at(held.queue)

    def _offer_turn(self, consumer: Consumer) -> None:
        queue = consumer.queue
        queue.turns[consumer] = None
        if not queue.is_drained:
            self.rounds.look_at(queue.name)

    def _look_again(self, queue: str | None) -> None:
        for name in self._queues if queue is None else (queue,):
            self.rounds.look_at(name)
