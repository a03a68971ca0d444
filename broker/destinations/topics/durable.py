"""Durable subscriptions: private queues that topics feed.

One is named /subscription/USER/CLIENT-ID/NAME/topic/…. The broker that takes a SEND stores the copies, so
each broker knows all the names. A new name goes on the topics' bus before its RECEIPT, and a sender's
broker catches up with that bus after it publishes. So no later message misses the subscription.
"""

import asyncio
from contextlib import suppress

from broker.access.names import escape_name
from broker.destinations.handler import Connection
from broker.destinations.queues import headers as rules
from broker.destinations.queues.delivery import QueueDelivery
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription
from broker.stomp.wildcards import Patterns, contains, is_pattern, split
from game.store.errors import StoreError
from game.store.queues import FOREVER, SUBSCRIPTION, SUBSCRIPTIONS_CHANNEL, Declaration, Deletion, Put

LONGEST_NAME = 1_000


class DurableSubscriptions:
    """Makes, feeds and removes them. It knows those of all brokers, and perhaps some that have ended."""

    def __init__(self, delivery: QueueDelivery) -> None:
        self.names: set[str] = set()
        self.is_stale = True
        self._delivery = delivery
        self._rounds = delivery.rounds
        self._bus = delivery.store.topic_bus
        self._by_topic: dict[str, list[str]] = {}
        self._patterns = Patterns()
        self._doubts = 0
        self._reading = asyncio.Lock()
        self._is_listening = False
        self._rounds.on_doubt = self._doubt

    def fed_by(self, topic: str) -> list[str]:
        if not self.names:
            return []
        segments = split(topic)
        matching = {name for name, each in self._patterns.candidates(segments) if contains(each, segments)}
        return [queue for name in {topic, *matching} for queue in self._by_topic.get(name, ())]

    async def refresh(self, *, anew: bool = False) -> None:
        """Learn of every subscription that was confirmed before this call. Anew, forget the ended too."""
        if anew:
            self._doubt()
        await self._listen()
        async with self._reading:
            while self.is_stale:
                doubts = self._doubts
                await self._listen()
                self.names, self._by_topic, self._patterns = set(), {}, Patterns()
                for name in await self._delivery.store.queues.declared():
                    self._learn(name)
                self.is_stale = doubts != self._doubts

    def keep(self, send: Send, connection: Connection | None = None) -> bool:
        """Offer a topic's message to its subscriptions, if it has any. The connection's frame is deferred."""
        if not (queues := self.fed_by(send.destination)):
            return False
        make = self._delivery.puts.make
        try:
            put = make(SUBSCRIPTION, send.headers, send.body, send.destination)
        except Fault:  # a plain topic takes any `expires`, and a subscriber must not change that
            readable = {name: value for name, value in send.headers.items() if name not in rules.EXPIRIES}
            put = make(SUBSCRIPTION, readable, send.body, send.destination)
        copies = [Put(queue, put.payload, put.expires_at) for queue in queues] if put else []
        self._rounds.offer(copies, connection)
        return True

    def add(self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]) -> bool:
        """Returns whether the headers ask for a durable subscription."""
        if not (identity := _identity(connection, subscription.id, headers)):
            return False
        name = identity + subscription.destination
        if len(name) > LONGEST_NAME:
            raise Fault("bad-header", f"A durable subscription's names may total {LONGEST_NAME} characters.")
        declaration = rules.declaration_in(headers, name, self._delivery.clock.now())
        only_shares = not (declaration or _is_durable(headers) or "auto-delete" in headers)
        declaration = declaration or Declaration(name, 0 if only_shares else FOREVER)
        self._delivery.add(connection, subscription, name, rules.prefetch_in(headers))
        subscription.omit_destination()
        # As in JMS, a name has one topic at a time.
        replaced = identity if _first_of(headers, rules.DURABLE_NAMES) else name
        change = self._share if only_shares else self._change
        connection.wait_for(change(connection, replaced, declaration))
        return True

    def remove(self, connection: Connection, headers: dict[str, str], ended: list[StompSubscription]) -> None:
        """Delete the durable subscription that an UNSUBSCRIBE names, if it names one."""
        topic = ended[0].destination if ended else headers.get("destination", "")
        if not (identity := _identity(connection, headers.get("id", topic), headers)):
            return
        is_named = _first_of(headers, (*rules.DURABLE_NAMES, "x-queue-name"))
        if not (is_named or topic):
            raise Fault("missing-header", "To remove a subscription that is not open, give `destination`.")
        connection.wait_for(self._change(connection, identity if is_named else identity + topic))

    async def _share(self, connection: Connection, target: str, new: Declaration) -> None:
        """`x-queue-name` alone makes one that ends with its last subscriber, but shortens no other's life."""
        with suppress(StoreError):  # `_change` reports it
            await self.refresh(anew=True)
        if self.is_stale or target not in self.names:
            await self._change(connection, target, new)

    async def _change(self, connection: Connection, target: str, new: Declaration | None = None) -> None:
        """Delete the subscriptions that have this name or identity, but for a new one."""
        kept = new.queue if new else ""
        try:
            await self.refresh()
            if kept and self._limit_passed(connection, kept):
                await self.refresh(anew=True)  # some may have ended
                if limit := self._limit_passed(connection, kept):
                    raise Fault("queue-full", "There are too many durable subscriptions", limit=limit)
            similar = [name for name in self.names if name.startswith(target) and name != kept]
            doomed = {name for name in similar if _may_remove(connection, name, target)}
            self._rounds.pending.changes += map(Deletion, doomed)
            if new:
                self._rounds.change(new)
            await self._rounds.stored()
            if new:
                self._learn(kept)
                if self._bus:
                    await self._bus.publish(SUBSCRIPTIONS_CHANNEL, kept.encode())
            await self.refresh(anew=bool(doomed))
        except StoreError:
            raise Fault("store-unavailable", "The store is down, so this may or may not be stored.") from None
        if doomed & self.names:
            raise Fault("subscription-in-use", "The durable subscription has another subscriber.")

    def _doubt(self) -> None:
        self.is_stale = True
        self._doubts += 1

    async def _listen(self) -> None:
        if not self._bus:
            return
        if not self._is_listening:
            self._is_listening = True
            self._bus.listen_for_gaps(self._doubt)
            self._bus.listen(SUBSCRIPTIONS_CHANNEL, self._hear)
        await self._bus.catch_up()

    def _hear(self, name: bytes) -> None:
        if name:
            self._learn(name.decode(errors="replace"))
        else:
            self._doubt()

    def _learn(self, name: str) -> None:
        if name.startswith(SUBSCRIPTION) and name not in self.names:
            self.names.add(name)
            self._by_topic.setdefault(topic := _topic_of(name), []).append(name)
            if is_pattern(topic):
                self._patterns.add(topic)

    def _limit_passed(self, connection: Connection, new: str) -> str | None:
        settings = self._delivery.settings
        if new in self.names:
            return None
        if len(self.names) >= settings.max_queues > 0:
            return "max-queues"
        if connection.grants.everything:  # such as a relay, whose clients share one login
            return None
        own = f"{SUBSCRIPTION}{escape_name(connection.user or '')}/"
        count = sum(name.startswith(own) for name in self.names)
        return "max-subscriptions" if count >= settings.max_subscriptions > 0 else None


def _identity(connection: Connection, subscription_id: str, headers: dict[str, str]) -> str | None:
    """The start of a durable subscription's name, from ActiveMQ's and Artemis's headers or RabbitMQ's."""
    if name := _first_of(headers, rules.DURABLE_NAMES):
        if not (client_id := connection.client_id):
            raise Fault("missing-header", "A named durable subscription needs `client-id` in CONNECT.")
    elif (name := _first_of(headers, ("x-queue-name",))) or _is_durable(headers):
        client_id, name = "", name or subscription_id
    else:
        return None
    return SUBSCRIPTION + "/".join(map(escape_name, (connection.user or "", client_id, name)))


def _is_durable(headers: dict[str, str]) -> bool:
    is_flagged = any(rules.flag_in(headers, name) for name in rules.DURABLE_FLAGS)
    return is_flagged or bool(_first_of(headers, rules.DURABLE_NAMES))


def _first_of(headers: dict[str, str], names: tuple[str, ...]) -> str:
    return next((value for name in names if (value := headers.get(name, "").strip())), "")


def _topic_of(name: str) -> str:
    return "/" + name.split("/", 5)[-1]


def _may_remove(connection: Connection, name: str, target: str) -> bool:
    """Connections with no user share one set of names, so each may remove only what it may subscribe to."""
    topic = _topic_of(name)
    is_meant = target in (name, name.removesuffix(topic))
    return is_meant and bool(connection.user or connection.grants.allow("SUBSCRIBE", topic))
