"""Deals stored messages to consumers, and tracks each until it is acknowledged or given back."""

import msgspec

from broker.destinations.handler import Connection, Handler
from broker.destinations.queues.consumers import MOST_AT_ONCE, ConsumedQueue, Consumer
from broker.destinations.queues.messages import PREFETCHED, PutMaker, message_for
from broker.destinations.queues.rounds import Rounds
from broker.settings import Settings
from broker.stomp.actions import Ack
from broker.stomp.messages import OutgoingMessage, StompSubscription
from game.logger import Logger
from game.service.clock import Clock
from game.store.contract import Store
from game.store.queues import DEAD_LETTERS, PACING, REPLY_QUEUE, Consumption, ExchangeResult, Held

IMMEDIATE_RETRIES = 2
FIRST_WAIT_MS = 500  # it doubles with each later failure
LONGEST_WAIT_MS = 60_000


class _Client(msgspec.Struct):
    """A connection's consumers, by subscription and by the id of each unacknowledged message."""

    consumers: dict[StompSubscription, Consumer] = {}
    holders: dict[str, Consumer] = {}


class QueueDelivery(Handler):
    """Every consumer on this broker, whichever kind of queue it has. Its `rounds` must be running."""

    def __init__(self, store: Store, settings: Settings, clock: Clock, log: Logger) -> None:
        self.rounds = Rounds(store.queues, settings, clock, self._deal, log)
        self.puts = PutMaker(store.broker_id, clock)
        self.store = store
        self.settings = settings
        self.clock = clock
        self._spill_bytes = 0
        self._queues = self.rounds.consumed
        self._clients: dict[Connection, _Client] = {}

    def use(self, name: str) -> ConsumedQueue:
        """Count as one of a queue's consumers, until `release`."""
        if not (queue := self._queues.get(name)):
            queue = self._queues[name] = ConsumedQueue(name)
            self.rounds.change(Consumption(name, is_consumed=True))
        queue.consumers += 1
        return queue

    def release(self, name: str) -> None:
        self._queues[name].consumers -= 1
        if not self._queues[name].consumers:
            del self._queues[name]
            self.rounds.change(Consumption(name, is_consumed=False))
        self.rounds.look_at(name)

    def add(self, connection: Connection, subscription: StompSubscription, name: str, prefetch: int) -> None:
        queue = self.use(name)
        consumer = Consumer(connection, subscription, queue, prefetch)
        self._clients.setdefault(connection, _Client()).consumers[subscription] = consumer
        self._offer_turn(consumer)

    def remove(self, connection: Connection, subscription: StompSubscription) -> bool:
        """Returns whether the subscription was a consumer."""
        client = self._clients.get(connection)
        if not (client and (consumer := client.consumers.pop(subscription, None))):
            return False
        if not client.consumers:
            del self._clients[connection]
        # Only the oldest counts as failed: the rest were merely prefetched.
        for number, (message_id, held) in enumerate(consumer.unacknowledged.items()):
            del client.holders[message_id]
            self._give_back(held, has_failed=not number)
        consumer.queue.turns.pop(consumer, None)
        self.release(consumer.queue.name)
        return True

    def holds_delivery(self, connection: Connection) -> bool:
        """Whether the connection has yet to acknowledge a message, so may be at work."""
        return connection in self._clients and bool(self._clients[connection].holders)

    def acknowledge(self, connection: Connection, ack: Ack) -> None:
        client = self._clients.get(connection)
        if not (client and (consumer := client.holders.get(ack.message_id))):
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
                self.rounds.pending.removals.append(held)
            else:
                self._give_back(held, has_failed=message_id == ack.message_id)
        self.rounds.defer(connection)
        self._offer_turn(consumer)

    def writable(self, connection: Connection) -> None:
        """A connection that had no room has caught up."""
        if client := self._clients.get(connection):
            for consumer in client.consumers.values():
                self._offer_turn(consumer)

    def drop_unacknowledged(self) -> None:
        for client in self._clients.values():
            client.holders.clear()
            for consumer in client.consumers.values():
                self.rounds.pending.removals += consumer.unacknowledged.values()
                consumer.unacknowledged.clear()
                self._offer_turn(consumer)

    def _deal(self, wants: dict[str, int], result: ExchangeResult) -> None:
        # What a round may write past full sockets, rather than give back a batch that would then expire.
        self._spill_bytes = self.settings.max_unsent_bytes // 2
        for queue, wanted in wants.items():
            self._deal_from(queue, wanted, result)

    def _deal_from(self, queue: str, wanted: int, result: ExchangeResult) -> None:
        taken = result.taken.get(queue, ())
        consumed = self._queues.get(queue) or ConsumedQueue(queue)
        dealt, dropped = 0, result.dropped.get(queue, 0)
        if consumed.is_urgent:
            consumed.pass_over_full()
        for position, attempts, payload in taken:
            held = Held(queue, position, len(payload), attempts)
            if consumed.is_urgent:
                self._spill_bytes -= held.size + PACING.take_overhead
            if consumer := consumed.next_consumer(consumed.is_urgent and self._spill_bytes > 0):
                self._deliver(consumer, held, message_for(held, payload, dropped))
                dealt += 1
            else:
                self.rounds.pending.returns.append(held)
        # Messages that are taken and not dealt must be put back, so take about what fits.
        most = min(consumed.at_once + dealt, MOST_AT_ONCE * self.rounds.growth)
        consumed.at_once = max(dealt, 1) if dealt < len(taken) else most
        consumed.is_drained = queue in result.drained
        # A want that was cut short still stands in the store, so it is made again or withdrawn.
        if dealt < len(taken) or (not consumed.is_drained and (dealt < wanted or consumed.demand())):
            self.rounds.look_at(queue)

    def _deliver(self, consumer: Consumer, held: Held, message: OutgoingMessage) -> None:
        consumer.connection.transport.deliver(consumer.subscription, message)
        if consumer.subscription.ack_mode == "auto":
            self.rounds.pending.removals.append(held)
            return
        holders, message_id = self._clients[consumer.connection].holders, message.id.decode()
        if earlier := holders.get(message_id):  # the store took it back, as after a failover
            del earlier.unacknowledged[message_id]
            self._offer_turn(earlier)
        holders[message_id] = consumer
        consumer.unacknowledged[message_id] = held

    def _give_back(self, held: Held, *, has_failed: bool) -> None:
        held.attempts += 1 if has_failed else PREFETCHED
        failures = held.attempts % PREFETCHED if has_failed else 0
        is_private = held.queue == self.settings.results or held.queue.startswith(REPLY_QUEUE)
        may_die = held.queue != DEAD_LETTERS and not is_private  # others may read the dead letters
        held.is_dead = may_die and failures >= self.settings.max_deliveries > 0
        if failures > IMMEDIATE_RETRIES:
            wait_ms = FIRST_WAIT_MS << (failures - IMMEDIATE_RETRIES - 1)
            held.not_before = self.clock.now() + min(wait_ms, LONGEST_WAIT_MS)
        self.rounds.pending.returns.append(held)
        self.rounds.look_at(DEAD_LETTERS if held.is_dead else held.queue)

    def _offer_turn(self, consumer: Consumer) -> None:
        queue = consumer.queue
        queue.turns[consumer] = None
        if not queue.is_drained:
            self.rounds.look_at(queue.name)
