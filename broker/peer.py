"""One client: carries out its connection's actions, in the order that it sent them."""

from __future__ import annotations

from collections.abc import Coroutine
from time import monotonic
from typing import TYPE_CHECKING, Any

from websockets.frames import CloseCode

from broker.routing import route
from broker.stomp.actions import Action, Connect, Disconnect, Reply, Send, Subscribe, Unsubscribe
from broker.stomp.connection import Connection
from broker.stomp.destinations import APP
from broker.stomp.frames import Fault
from broker.transport.addresses import Address
from broker.transport.link import Link
from game.sessions.requests import Caller
from game.store.contract import StoreError

if TYPE_CHECKING:
    from broker.hub import Hub

ACTIONS_PER_TURN = 32  # then the other connections have theirs


class Peer(Caller):
    __slots__ = ("_dismissal", "_hub", "_why_ended", "hungry", "link", "slot", "stomp", "waiting_since")

    def __init__(self, hub: Hub, link: Link, address: Address, accepted_at: float) -> None:
        super().__init__(hub.new_connection_id(), address.name, is_local=address.is_local)
        self.link = link
        self.stomp = Connection(hub.settings, can_ping=link.can_ping, text_only=link.text_only)
        self.hungry = True  # it has done all that it can with the data so far
        self.waiting_since = 0.0  # while an action awaits the store, later ones are held back
        self.slot = 0
        self._hub = hub
        self._dismissal: tuple[int, str] | None = None
        self._why_ended: str | None = None
        hub.ticker.schedule(self, accepted_at + hub.settings.connect_seconds)

    @property
    def has_ended(self) -> bool:
        return self._why_ended is not None

    @property
    def is_busy(self) -> bool:
        """Whether a frame has had some of its effect, and not all."""
        return bool(self.waiting_since) or self.stomp.has_backlog

    def work(self) -> None:
        """Take this connection's turn."""
        self.hungry = False
        now = monotonic()
        try:
            for _ in range(ACTIONS_PER_TURN):
                if self.waiting_since or self._why_ended or (self._hub.stopping and not self.is_busy):
                    return
                if self._dismissal and not self.is_busy:
                    self.close(*self._dismissal)
                elif action := self.stomp.next_action(now):
                    self._perform(action, now)
                else:
                    self.hungry = True
                    return
        except Fault as fault:
            self.fail(fault)

    def carry_on(self) -> None:
        """The action that it waited for has taken effect."""
        self.waiting_since = 0.0
        if self._why_ended:
            self._hub.loop.call_soon(self._leave)
        elif self._dismissal or self.stomp.has_input() or self.link.has_input():
            self.link.pump()
        else:
            self.hungry = True

    def tick(self, now: float) -> None:
        liveness = self.stomp.liveness
        try:
            if liveness is None:
                raise self.stomp.connect_timeout()
            heard_at = self.link.last_heard(now)
            beat, ping = liveness.check(now, heard_at, self.link.spoke_at)
        except Fault as fault:
            self.fail(fault)
            return
        if beat:
            self.link.send(b"\n")
        if ping:
            self.link.ping()
        self._hub.ticker.schedule(self, liveness.next_check(heard_at, self.link.spoke_at))

    def fail(self, fault: Fault) -> None:
        if self._why_ended:
            return
        if fault.limit:
            self._hub.metrics.limits[fault.limit] += 1
        self._end(fault.code)
        self.link.send(self.stomp.error_frame(fault))
        self.link.close(CloseCode.POLICY_VIOLATION if fault.limit else CloseCode.PROTOCOL_ERROR, fault.code)

    def dismiss(self, code: int, reason: str) -> None:
        """Close, but not before the frame in flight has had all its effect."""
        if self.is_busy:
            self._dismissal = code, reason
        else:
            self.close(code, reason)

    def close(self, code: int, reason: str) -> None:
        if not self._why_ended:
            self._end(reason)
            self.link.close(code, reason)

    def _end(self, why: str) -> None:
        if not self._why_ended:
            self._why_ended = why
            self._hub.ticker.cancel(self)
            if not self.waiting_since:
                # Not at once: this may be the middle of a delivery to its own topic.
                self._hub.loop.call_soon(self._leave)

    def _leave(self) -> None:
        for subscription in self.stomp.subscriptions.values():
            self._hub.topics.unsubscribe(subscription)
        self.stomp.subscriptions.clear()
        self._hub.part(self, self._why_ended)
        del self.link  # they refer to each other, and their buffers should not wait for the collector

    def _perform(self, action: Action, now: float) -> None:
        hub = self._hub
        match action:
            case Send():
                self._send(action, now)
            case Reply():
                self.link.send(action.frame)
            case Subscribe():
                if hub.topics.subscribe(action.subscription, self) and hub.bus:
                    self._await(hub.bus.catch_up(), now, vital=False)  # it holds once the bus is back
            case Unsubscribe():
                for subscription in action.subscriptions:
                    hub.topics.unsubscribe(subscription)
            case Connect():
                self.identity = hub.access.identify(action.headers)
                self.link.send(action.reply)
                hub.log.info("connect", connection=self.id, address=self.address, transport=self.link.name)
                self.tick(now)
            case Disconnect():
                self.close(CloseCode.NORMAL_CLOSURE, "disconnect")

    def _send(self, send: Send, now: float) -> None:
        hub = self._hub
        if send.destination.startswith(APP):
            self.waiting_since = now
            route(send, self, hub.service)
        elif hub.bus:
            self._await(hub.topics.relay_everywhere(hub.bus, send), now, vital=True)
        else:
            hub.topics.relay(send.destination, send.headers, send.body)

    def _await(self, work: Coroutine[Any, Any, None], now: float, *, vital: bool) -> None:
        async def then_carry_on() -> None:
            try:
                await work
            except StoreError:
                if vital:
                    self.fail(Fault("store-unavailable", "The store is down, so the message may be lost."))
            self.carry_on()

        self.waiting_since = now
        self._hub.run(then_carry_on())
