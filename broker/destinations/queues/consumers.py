"""This broker's consumers of a queue, and whose turn it is."""

from collections import OrderedDict

from broker.destinations.handler import Connection
from broker.stomp.messages import StompSubscription
from game.store.queues import Held

MOST_AT_ONCE = 256  # messages taken from one queue in one round, on a quick store


class Consumer:
    """One subscription to a queue."""

    __slots__ = ("connection", "prefetch", "queue", "subscription", "unacknowledged")

    def __init__(
        self, connection: Connection, subscription: StompSubscription, queue: "ConsumedQueue", prefetch: int
    ) -> None:
        self.connection = connection
        self.subscription = subscription
        self.queue = queue
        self.prefetch = prefetch
        self.unacknowledged: OrderedDict[str, Held] = OrderedDict()  # by message id, oldest first

    def room(self) -> int:
        return self.prefetch - len(self.unacknowledged) if self.connection.has_room else 0


class ConsumedQueue:
    """A queue that has consumers here."""

    __slots__ = ("at_once", "consumers", "is_drained", "is_urgent", "name", "turns")

    def __init__(self, name: str) -> None:
        self.name = name
        self.consumers = 0  # with whatever else keeps it in use
        self.turns: OrderedDict[Consumer, None] = OrderedDict()  # those that may have room, next first
        self.is_drained = False  # the store has no message for it, and will say when it has
        self.is_urgent = False  # this round has brought it messages that can expire
        self.at_once = MOST_AT_ONCE  # less while its consumers' sockets take fewer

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
            if consumer.room() or (ignores_sockets and len(consumer.unacknowledged) < consumer.prefetch):
                turns.move_to_end(consumer)
                return consumer
            del turns[consumer]
        return None

    def note_dealt(self, taken: int, dealt: int, growth: int) -> None:
        """Messages that are taken and not dealt must be put back, so take about what fits."""
        self.at_once = max(dealt, 1) if dealt < taken else min(self.at_once + dealt, MOST_AT_ONCE * growth)
