"""The values that pass between the queue handler and a store.

A stored message is waiting, or delayed until a time, or held by the broker that took it for a consumer.
It stays stored until that broker removes it. What a dead broker held is waiting again, in its old place.
A delayed message joins the end of its queue when its time comes.

A queue exists while it holds messages. One that needs a lifetime, or must exist while empty, is declared.
"""

from collections import Counter
from typing import Any

import msgspec
from msgspec import Struct

DEAD_LETTERS = "DLQ"
# The names of private queues, which the broker makes for one user or one connection, start with these.
SUBSCRIPTION, REPLY_QUEUE = PRIVATE = "/subscription/", "/reply-queue/"

# The bus carries each new durable subscription's name here, or nothing to say that any may have changed.
SUBSCRIPTIONS_CHANNEL = "subscriptions"

FOREVER = 10**14  # as milliseconds, thousands of years
IN_USE = 0  # the `ends_at` of a queue that has a consumer

# A message's place in the store, its attempts, and its payload.
Taken = tuple[int, int, bytes]


class Pacing(Struct, frozen=True):
    """What one exchange does at most, so that it keeps no game waiting, and how often queues are reviewed."""

    take_bytes: int = 1024 * 1024
    take_overhead: int = 512  # what each message counts for, besides its payload
    page: int = 256  # messages, in one read
    upkeep: int = 500  # messages, in each of recovering, expiring, ending delays and deleting
    upkeep_bytes: int = 4 * 1024 * 1024
    handover_ms: int = 500  # a message lasts this long if it has a consumer that this exchange cannot serve
    in_use_check_ms: int = 60_000  # for whether the brokers of a queue's consumers are alive
    quiet_ms: int = 60_000  # a queue that has not changed for this long is outside `max_queues`
    abandoned_ms: int = 3_600_000  # an empty queue forgets its lifetime after this long
    private_share: float = 0.75  # of the total limits; a private queue holds no more than is left of it


PACING = Pacing()


class Put(Struct, gc=False, array_like=True):
    """A payload to add to the end of a queue."""

    queue: str
    payload: bytes
    expires_at: int | None = None  # it is deleted once this time has passed
    not_before: int | None = None
    attempts: int = 0

    @property
    def size(self) -> int:
        return len(self.payload)


class QueuedMessage(Struct, gc=False):
    """A message as its consumer gets it."""

    id: str
    headers: dict[str, str]
    body: bytes

    def put_on(self, queue: str) -> Put:
        return Put(queue, _encode((queue, self.id, self.headers, self.body)))


_encode = msgspec.msgpack.Encoder().encode
# Gives the queue that a message was sent to, and its id, headers and body.
decode_payload = msgspec.msgpack.Decoder(tuple[str, str, dict[str, str], bytes]).decode


class Held(Struct, gc=False, omit_defaults=True):
    """A message that this broker has taken."""

    queue: str
    position: int
    size: int  # of its payload
    attempts: int  # the broker's count of earlier deliveries; the store adds 1 if the holder dies
    not_before: int | None = None  # when it is returned, it waits until then
    is_dead: bool = False  # or it goes to the dead letters, past their limits and with no expiry


class Declaration(Struct, tag=True):
    """Gives a queue a lifetime, at whose end it is deleted with its messages."""

    queue: str
    idle_ms: int = FOREVER  # how long it outlasts its last consumer
    ends_at: int = FOREVER  # unless a consumer comes first
    dropped: int = 0  # how many offers it had no room for; declaring it again keeps the count


class Consumption(Struct, tag=True):
    """Says that a queue has its first consumer on this broker, or has lost its last."""

    queue: str
    is_consumed: bool


class Deletion(Struct, tag=True):
    """Deletes a queue with its messages, unless it has a consumer."""

    queue: str


QueueChange = Declaration | Consumption | Deletion


class QueueLimits(Struct, frozen=True):
    """Each is named after its setting, and 0 is off."""

    max_queues: int = 0  # refuses no queue that has a consumer
    max_queue_messages: int = 0
    max_queue_bytes: int = 0
    max_queued_messages: int = 0
    max_queued_bytes: int = 0


class Exchange(Struct):
    """One transaction on the queues. What is due is done first, and then these parts in order."""

    now: int
    limits: QueueLimits = QueueLimits()
    removals: list[Held] = []
    returns: list[Held] = []  # to wait again, with these counts of attempts
    changes: list[QueueChange] = []
    offers: list[Put] = []  # to private queues; dropped if the queue is not declared, or at a limit
    sends: list[list[Put]] = []  # for each sender; a put that passes a limit ends its list
    atomic: list[int] = []  # the senders whose puts are stored all or none
    spares: dict[int, int] = {}  # by sender, how many queues it may start beyond `max_queues`
    purges: dict[str, int] = {}  # the most to delete from each queue, of what is not held
    wants: dict[str, int] = {}  # the most to take from each queue; 0 withdraws an earlier want
    take_bytes: int = PACING.take_bytes

    @property
    def backlog(self) -> tuple[list[Any], ...]:
        """The parts that go before the sends."""
        return self.removals, self.returns, self.changes, self.offers


class ExchangeResult(Struct):
    """What an exchange did."""

    refusals: dict[int, tuple[int, str]] = {}  # by sender: which of its puts passed a limit, and the limit
    taken: dict[str, list[Taken]] = {}
    drained: set[str] = set()  # these have no more to give until a listener hears otherwise
    unfinished: bool = False  # messages remain to be expired or recovered
    purged: int = 0
    has_lost_subscription: bool = False  # an offer was for a durable subscription that has ended
    dropped: dict[str, int] = {}  # the counts above 0, of the private queues that were taken from
    spares_used: Counter[int] = msgspec.field(default_factory=Counter)  # by sender
    next_due: int = FOREVER  # when a delay or a lifetime next needs an exchange
