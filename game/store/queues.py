"""What the queue handler needs of a store.

A stored message is waiting, or it is held by the broker that took it for a consumer. It stays
stored until that broker removes it. What a dead broker held is waiting again, in its old place.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import msgspec
from msgspec import Struct

# What one exchange does at most, so that it keeps no game waiting.
TAKE_BYTES = 1024 * 1024
TAKE_OVERHEAD_BYTES = 512  # what each message counts for, besides its payload
RECOVER_MESSAGES = 1_000  # of those that a dead broker held
EXPIRE_MESSAGES = 500
EXPIRE_BYTES = 4 * 1024 * 1024

# A message's place in the store, how many deliveries of it have failed, and its payload.
Taken = tuple[int, int, bytes]


class Put(Struct, gc=False):
    """A payload to add to the end of a queue."""

    queue: str
    payload: bytes
    expires_at: int | None = None  # it is deleted once this time has passed


class QueuedMessage(Struct, gc=False):
    """A message as its consumer gets it."""

    id: str
    headers: dict[str, str]
    body: bytes

    def put_on(self, queue: str, expires_at: int | None = None) -> Put:
        return Put(queue, _encode((queue, self.id, self.headers, self.body)), expires_at)


_encode = msgspec.msgpack.Encoder().encode
# Gives the queue that a message was sent to, and its id, headers and body.
decode_payload = msgspec.msgpack.Decoder(tuple[str, str, dict[str, str], bytes]).decode


class Held(Struct, gc=False):
    """A message that this broker has taken."""

    queue: str
    position: int
    size: int  # of its payload
    failures: int


class QueueLimits(Struct, frozen=True):
    """Each is named after its setting, and 0 is off."""

    max_queues: int = 0
    max_queue_messages: int = 0
    max_queue_bytes: int = 0
    max_queued_messages: int = 0
    max_queued_bytes: int = 0


class Exchange(Struct):
    """One transaction on the queues. Its parts are applied in the order of these fields."""

    now: int
    limits: QueueLimits = QueueLimits()
    removals: list[Held] = []
    returns: list[Held] = []  # to wait again, with these counts of failures
    moves: list[tuple[Held, str]] = []  # to the end of another queue, past its limits and with no expiry
    sends: list[list[Put]] = []  # for each sender; a put that passes a limit ends its list
    atomic: list[int] = []  # the senders whose puts are stored all or none
    wants: dict[str, int] = {}  # the most to take from each queue; 0 withdraws an earlier want


class ExchangeResult(Struct):
    """What an exchange did."""

    refusals: dict[int, tuple[int, str]] = {}  # by sender: which of its puts passed a limit, and the limit
    taken: dict[str, list[Taken]] = {}
    drained: set[str] = set()  # these have no more to give until a listener hears otherwise
    unfinished: bool = False  # messages remain to be expired or recovered, so a want went unmet


class QueueSummary(Struct, frozen=True):
    """A queue that holds messages. An empty queue does not exist."""

    name: str
    messages: int  # with the unacknowledged
    unacknowledged: int
    size: int


class Queues(ABC):
    """The queues of a store."""

    @abstractmethod
    def listen(self, receive: Callable[[str | None], None]) -> None:
        """Be told when a drained queue may have gained messages, other than by the caller's own exchange.

        None stands for every queue. Listening again changes nothing.
        """

    @abstractmethod
    async def exchange(self, exchange: Exchange) -> ExchangeResult:
        """If it raises, it has taken nothing, and its removals, returns and moves may be repeated."""

    @abstractmethod
    async def summaries(self, now: int) -> list[QueueSummary]:
        """Every queue, by name."""

    @abstractmethod
    async def purge(self, queue: str) -> int:
        """Delete the messages that are waiting now, and count them."""
