"""This broker's consumers of a queue, and whose turn it is."""

from collections import OrderedDict

from msgspec import Struct, field

from broker.destinations.handler import Connection
from broker.stomp.messages import StompSubscription
from game.store.queues import Held

MOST_AT_ONCE = 256  # messages taken from one queue in one round, on a quick store


class Consumer(Struct, eq=False):
    """One subscription to a queue."""

    connection: Connection
    subscription: StompSubscription
    queue: "ConsumedQueue"
    prefetch: int
    unacknowledged: OrderedDict[str, Held] = field(default_factory=OrderedDict)  # by id, oldest first

    def room(self) -> int:
        return self.prefetch - len(self.unacknowledged) if self.connection.has_room else 0


class ConsumedQueue(Struct, eq=False):
    """A queue that has consumers here."""

    name: str
    consumers: int = 0  # with whatever else keeps it in use
    turns: OrderedDict[Consumer, None] = field(default_factory=OrderedDict)  # who may have room, next first
    is_drained: bool = False  # the store has no message for it, and will say when it has
    is_urgent: bool = False  # this round has brought it messages that can expire
    at_once: int = MOST_AT_ONCE  # less while its consumers' sockets take fewer

    def demand(self, urgent: int = 0) -> int:
        """How many messages to take for its consumers. The urgent ones cannot wait for another round."""
        demand, most, self.is_urgent = 0, self.at_once + urgent, bool(urgent)
        for consumer in self.turns:
            demand += consumer.room()
            if demand >= most:
                return most
        if not demand:
            self.turns.clear()
        return demand

    def pass_over_full(self) -> None:
        for consumer in [each for each in self.turns if not each.room()]:
            del self.turns[consumer]

    def next_consumer(self, ignores_sockets: bool) -> Consumer | None:
        """Round robin, among those with room."""
        turns = self.turns
        while turns:
            consumer = next(iter(turns))
            may_take = len(consumer.unacknowledged) < consumer.prefetch
            if may_take and (ignores_sockets or consumer.connection.has_room):
                turns.move_to_end(consumer)
                return consumer
            del turns[consumer]
        return None
