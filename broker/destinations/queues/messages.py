"""From a SEND to what is stored, and from that to a MESSAGE."""

from itertools import count
from time import time
from zlib import crc32

from broker.destinations.queues.headers import DELAYS, DELIVERY_TIMES, EXPIRIES, LIFETIMES, QUEUE, number_in
from broker.stomp.messages import OutgoingMessage, relayed_headers
from game.service.clock import Clock
from game.store.queues import DEAD_LETTERS, SUBSCRIPTION, Held, Put, QueuedMessage, decode_payload

# `Held.attempts` counts failed deliveries in ones, and those that were only prefetched in this unit.
PREFETCHED = 1_000_000

# Only the broker may say these to a consumer.
_NOT_STORED = {"redelivered", "x-delivery-count", "x-dropped-count", "browser"}
_NOT_STORED |= {*DELAYS, *DELIVERY_TIMES, *LIFETIMES}  # or they would apply again if it is sent on
_NOTABLE = _NOT_STORED | set(EXPIRIES)


class PutMaker:
    """Gives each message its id and its times."""

    def __init__(self, broker_id: str, clock: Clock) -> None:
        self._ids = map(f"{broker_id}-{{}}".format, count(1))
        self._clock = clock

    def make(self, queue: str, sent_headers: dict[str, str], body: bytes, topic: str = "") -> Put | None:
        """None if the message expires before it could be delivered."""
        headers = relayed_headers(sent_headers)
        if topic:
            headers["destination"] = topic
        if _NOTABLE.isdisjoint(headers):
            return QueuedMessage(next(self._ids), headers, body).put_on(queue)
        delay, lifetime = _delay_and_lifetime(headers)
        if lifetime is not None and lifetime < delay:
            return None
        kept = {name: value for name, value in headers.items() if name not in _NOT_STORED}
        put, now = QueuedMessage(next(self._ids), kept, body).put_on(queue), self._clock.now()
        put.not_before = now + delay if delay else None
        put.expires_at = None if lifetime is None else now + lifetime
        return put


def message_for(held: Held, payload: bytes, dropped: int = 0) -> OutgoingMessage:
    queue = held.queue
    try:
        sent_to, message_id, headers, body = decode_payload(payload)
    except ValueError:
        sent_to, message_id, headers, body = queue, f"x{held.position}", {"damaged": "true"}, payload
    if held.attempts:
        headers["redelivered"] = "true"
        headers["x-delivery-count"] = str(sum(divmod(held.attempts, PREFETCHED)))
    if dropped:
        headers["x-dropped-count"] = str(dropped)
    if sent_to != queue:
        if sent_to == SUBSCRIPTION:  # one connection may hold several copies of a topic's message
            copy = str(held.position) if queue == DEAD_LETTERS else queue
            message_id += f"-{crc32(copy.encode()):x}"
        if queue == DEAD_LETTERS:
            _mark_as_dead(headers, sent_to)
    return OutgoingMessage(headers, body, id=message_id.encode())


def _mark_as_dead(headers: dict[str, str], sent_to: str) -> None:
    headers["original-destination"] = headers.pop("destination", QUEUE + sent_to)
    for name in EXPIRIES:  # or it would vanish when it is sent again with its headers
        if name in headers:
            headers[f"original-{name}"] = headers.pop(name)


def _delay_and_lifetime(headers: dict[str, str]) -> tuple[int, int | None]:
    """In milliseconds from now. `expiration` starts after the delay, and an `expires` of 0 is never."""
    unix_now = int(time() * 1000)
    delays = [number_in(headers, name) or 0 for name in DELAYS]
    delays += [(number_in(headers, name) or 0) - unix_now for name in DELIVERY_TIMES]
    delay, lifetimes = max(delays), []
    if (expiration := number_in(headers, "expiration")) is not None:
        lifetimes.append(delay + expiration)
    if expires := number_in(headers, "expires"):
        lifetimes.append(expires - unix_now)
    return delay, min(lifetimes, default=None)
