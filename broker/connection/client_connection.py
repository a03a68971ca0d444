"""One client: carries out its frames in order, in turns that are short enough to be fair."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from time import monotonic, time
from typing import Any, Literal, cast

from msgspec.structs import replace
from websockets.frames import CloseCode

from broker.access.authentication import Identity
from broker.access.grants import NOTHING
from broker.access.names import new_session
from broker.connection.connections import Connections
from broker.runtime.work_queue import TURN_SECONDS
from broker.stomp import actions
from broker.stomp.actions import Ack, Action, Send
from broker.stomp.frames import Fault
from broker.stomp.messages import StompSubscription
from broker.stomp.protocol import StompProtocol, connected_frame
from broker.transport.addresses import Address, address_of
from broker.transport.base import Transport
from broker.transport.sockets import peer_host

ACTIONS_PER_TURN = 32
# How much of one connection's may await a commit together.
DEFERRED_FRAMES = 1_024
DEFERRED_BYTES = 1 << 20

State = Literal["idle", "running", "queued", "waiting", "stopped", "closing", "closed"]
Event = Literal["run", "need-data", "yield", "wait", "resume", "stop", "close"]

_INTERRUPTIONS: dict[Event, State] = {"wait": "waiting", "stop": "stopped", "close": "closed"}

# An event that a state does not list is ignored. Only the loop and the transport raise "run",
# so no frame ever runs inside a handler's call or a commit.
TRANSITIONS: dict[State, dict[Event, State]] = {
    # Needs data from the transport.
    "idle": {"run": "running", **_INTERRUPTIONS},
    # Carrying out frames.
    "running": {"need-data": "idle", "yield": "queued", **_INTERRUPTIONS},
    # Has more to do in the next turn of the loop.
    "queued": {"run": "running", "need-data": "idle", **_INTERRUPTIONS},
    # A handler is still at work on a frame.
    "waiting": {"resume": "queued", "close": "closing"},
    # The broker is stopping: messages still go out, but no frame is started.
    "stopped": {"wait": "waiting", "close": "closed"},
    # Closed while waiting. The handlers are notified when that work is done.
    "closing": {"resume": "closed"},
    "closed": {},
}


class ClientConnection:
    """Joins a transport, the STOMP protocol and the handlers, for which it is a `handler.Connection`."""

    __slots__ = (
        "_after_frame", "_all", "_deferred", "_deferred_bytes", "_ending", "_expires_at", "_handshake_tokens",
        "_last_handler", "_protocol", "_table", "address", "client_id", "grants", "id", "is_admin",
        "sequence", "session", "state", "timer_slot", "transport", "user", "verified_user",
    )  # fmt: skip

    def __init__(
        self,
        connections: Connections,
        kind: type[Transport],
        socket: asyncio.Transport,
        address: Address,
        accepted_at: float,
        handshake_tokens: Sequence[str] = (),
    ) -> None:
        self.id = next(connections.ids)
        self.session = new_session(self.id)
        self.address = address
        self.grants, self.user, self.verified_user, self.is_admin, self._expires_at = Identity(NOTHING)
        self.client_id = ""
        self.sequence: tuple[str, int] | None = None
        self.state: State = "idle"
        self.timer_slot = 0
        self._all = connections
        self._table = connections.table
        self._protocol = StompProtocol(connections.settings, can_ping=kind.can_ping, text_only=kind.text_only)
        self._handshake_tokens = handshake_tokens  # until CONNECT
        self._after_frame: tuple[Callable[[], object], ...] = ()
        # For each frame: its size, its receipt's id, and its RECEIPT or an ACK that has yet to take effect.
        self._deferred: list[tuple[int, str | None, bytes | Ack | None]] = []
        self._deferred_bytes = 0
        self._last_handler: object = None  # of a SEND
        self._ending: tuple[int, str, bytes] | None = None  # close code, reason, last frame
        self.transport = kind(socket, connections, self._protocol.decoder, self)
        connections.timers.schedule(self, accepted_at + connections.settings.connect_seconds)
        connections.add(self)

    @property
    def client(self) -> str:
        return f"{self.address.name} {self.user}"

    @property
    def subscriptions(self) -> Iterable[StompSubscription]:
        return self._protocol.subscriptions.values()

    @property
    def has_room(self) -> bool:
        return not self._ending and self.transport.has_room

    @property
    def is_mid_frame(self) -> bool:
        return bool(self._deferred) or self._is_at_work()

    @property
    def held_bytes(self) -> int:
        return 0 if self._ending else self._protocol.held_bytes + self._deferred_bytes

    def guard(self, function: Callable[..., object], *arguments: object) -> None:
        """Whatever goes wrong in this call costs this connection only."""
        try:
            function(*arguments)
        except Fault as fault:
            self.fail(fault)
        except Exception as error:
            self._all.log.error("internal-error", connection=self.id, exc_info=error)
            self.close(CloseCode.INTERNAL_ERROR, "internal-error")
            self.resume()  # the handler may never

    def receive(self, data: bytes) -> None:
        self._protocol.decoder.buffer.extend(data)
        self.guard(self._run)

    def count_frames(self, count: int) -> None:
        self.guard(self._protocol.count_frames, count, monotonic())

    def schedule(self, step: Callable[[], object], *, urgent: bool) -> None:
        """Run a step in the next turn of the loop or, unless it is urgent, when the work queue gets to it."""
        if urgent:
            self._all.loop.call_soon(self.guard, step)
        else:
            self._all.work.add(partial(self.guard, step))

    def writable(self) -> None:
        self.guard(self._table.queues.writable, self)

    def auto_subscription(self, destination: str) -> StompSubscription:
        return self._protocol.auto_subscription(destination)

    def wait(self) -> None:
        self._change("wait")

    def wait_for(self, work: Awaitable[object]) -> None:
        self.wait()
        self._all.start_task(work).add_done_callback(self._work_done)

    def resume(self) -> None:
        if not self._change("resume") or self.state == "closed":
            return
        if receipt := self._protocol.take_receipt():  # now, so that it shares a write with the answer
            self.transport.send(receipt)
        if self._after_frame or self._protocol.backlog or self._protocol.decoder.buffer:
            self.schedule(self._run, urgent=True)
        elif self._change("need-data"):
            self.transport.request_data()

    def defer(self, size: int) -> None:
        self._deferred.append((size, self._protocol.receipt, self._protocol.take_receipt()))
        self._deferred_bytes += size

    def settle(self, fault: Fault | None = None) -> None:
        size, receipt, reply = self._deferred.pop(0)
        self._deferred_bytes -= size
        if fault:  # no RECEIPT or ACK may follow
            self._deferred = [(0, None, None) for *_, then in self._deferred if not isinstance(then, Ack)]
            self._protocol.receipt = receipt
            self.fail(fault)
        elif isinstance(reply, bytes):
            self.transport.send(reply)
        while self._deferred and isinstance(ack := self._deferred[0][2], Ack):
            self._deferred_bytes -= self._deferred.pop(0)[0]
            self.guard(self._table.queues.acknowledge, self, ack)
        if not self._deferred:
            self.resume()

    def renew(self, identity: Identity) -> None:
        is_narrower = not set(self.grants.subscribe) <= set(identity.grants.subscribe)
        self.grants, self._expires_at = identity.grants, identity.expires_at
        if is_narrower:
            may_subscribe = partial(self._table.may_subscribe, self)
            lost = [each.id for each in self.subscriptions if not may_subscribe(each.destination)]
            self._unsubscribe(self._protocol.remove_subscriptions(lost))
        self._check_timers(monotonic())

    def fail(self, fault: Fault) -> None:
        if not self._ending:
            self._all.log.metrics.count_limit(fault.limit)
            code = CloseCode.POLICY_VIOLATION if fault.limit else CloseCode.PROTOCOL_ERROR
            self.close(code, fault.code, self._protocol.error_frame(fault))

    def close(self, code: int, reason: str, last_frame: bytes = b"") -> None:
        if self._deferred:
            self._change("wait")  # their receipts go first
        if self._change("close"):
            self._ending = code, reason, last_frame
            self._all.timers.cancel(self)
            if not self._deferred:
                self.transport.close(*self._ending)

    def close_after_frame(self, code: int, reason: str, unless: Callable[[], bool] | None = None) -> None:
        self._between_frames(lambda: None if unless and unless() else self.close(code, reason))

    def stop(self) -> None:
        self._between_frames(lambda: self._change("stop"))

    def tick(self, now: float) -> None:
        self.guard(self._check_timers, now)

    def _change(self, event: Event) -> bool:
        if (state := TRANSITIONS[self.state].get(event)) is None:
            return False
        self.state = state
        if state == "closed":  # not at once: a handler may be going through its subscribers
            self.schedule(self._clean_up, urgent=False)
        return True

    def _is_at_work(self) -> bool:
        has_queued_rest = self.state == "queued" and bool(self._protocol.backlog)
        return has_queued_rest or self.state in ("running", "waiting", "closing")

    def _between_frames(self, call: Callable[[], object]) -> None:
        if self._is_at_work():
            self._after_frame += (call,)
        else:
            call()

    def _run(self) -> None:  # noqa: C901
        self._change("run")
        now = monotonic()
        for _ in range(ACTIONS_PER_TURN):
            if self.state != "running":
                return
            if self._after_frame and not self._protocol.backlog:
                calls, self._after_frame = self._after_frame, ()
                for call in calls:
                    call()
            elif not (action := self._protocol.next_action(now, self.transport.deliveries)):
                self._change("need-data")
                self.transport.request_data()
                return
            elif self._deferred and not self._can_share_commit(action):
                self._protocol.backlog.append(action)
                self._change("wait")
            elif type(action) is Send and not action.over_rate:  # its handler paces its own work
                handler = self._last_handler = self._table.for_send(self, action)
                handler.send(self, action)
                if handler is self._table.queues:  # which slows it to the store's pace instead
                    self._protocol.refund(1)
            else:
                self._perform(action, now)
                if monotonic() > now + TURN_SECONDS:  # one ACK or UNSUBSCRIBE can cover thousands of messages
                    break
        if self._change("yield"):
            self.schedule(self._run, urgent=False)

    def _can_share_commit(self, action: Action) -> bool:
        """Only if it can still be undone when an earlier frame is refused."""
        if self._deferred_bytes >= DEFERRED_BYTES or len(self._deferred) >= DEFERRED_FRAMES:
            return False
        if isinstance(action, Send):
            handler, queues = self._table.find(action.destination), self._table.queues
            may_be_refused = self._deferred_bytes and self._last_handler is queues
            return handler is queues or (not may_be_refused and handler.shares_commit(action.destination))
        if isinstance(action, Ack):
            return not self._deferred_bytes or self._protocol.receipt is None
        return isinstance(action, actions.Hold)

    def _perform(self, action: Action, now: float) -> None:  # noqa: C901
        table = self._table
        match action:
            case Ack() if self._deferred_bytes:  # if a SEND before it is refused, its job must stay
                self._deferred.append((size := actions.size_of(action), None, action))
                self._deferred_bytes += size
            case Ack():
                table.queues.acknowledge(self, action)
            case bytes():
                self.transport.send(action)
            case Send():  # over the rate limit
                if not table.for_send(self, action).refuse_over_rate(self, action):
                    self._protocol.exceed_rate(now)
                    self._protocol.backlog.append(replace(action, over_rate=0))
            case actions.Pause():
                self.wait_for(asyncio.sleep(action.seconds))
            case actions.Hold():
                if table.for_send(self, action.send) is table.queues:
                    self._protocol.refund(1)
            case actions.Commit():
                self._commit(action.actions)
            case actions.Subscribe(subscription):
                handler = table.for_subscription(self, subscription.destination, action.headers)
                handler.subscribe(self, subscription, action.headers)
                self._protocol.add_subscription(subscription)
            case actions.Unsubscribe():
                self._unsubscribe(action.subscriptions)
                for handler in table.handlers:
                    handler.unsubscribed(self, action.headers, action.subscriptions)
            case actions.Connect():
                self._all.timers.cancel(self)  # no heart-beat may go before the answer
                self.wait_for(self._connect(action))
            case actions.Disconnect():
                self.close(CloseCode.NORMAL_CLOSURE, "disconnect")

    async def _connect(self, connect: actions.Connect) -> None:
        tokens, self._handshake_tokens = self._handshake_tokens, ()
        identity = await self._all.authenticator.identify(connect.headers, self.address, tokens)
        self.grants, self.user, self.verified_user, self.is_admin, self._expires_at = identity
        self.sequence, self.client_id = connect.sequence, connect.headers.get("client-id", "").strip()
        self._protocol.is_slowed = self.grants.everything
        self._all.admit(self)
        self.transport.send(connected_frame(connect, self.session, self.user))
        self._check_timers(monotonic())

    def _commit(self, held: list[Send | Ack]) -> None:
        """What must be stored goes first, and together. If the store refuses it, nothing else happens."""
        queues = self._table.queues
        stored: list[Send] = []
        rest: list[Action] = []
        acks: list[Ack] = []
        for action in held:
            if isinstance(action, Ack):
                acks.append(action)
            elif self._table.for_send(self, action) is queues:  # a new token may grant less
                stored.append(action)
            else:
                rest.append(action)
        if stored or acks:
            self._protocol.refund(2)  # BEGIN and COMMIT
        self._protocol.backlog += reversed(rest + acks)  # a crash then repeats work, and loses none
        if stored:
            self.wait_for(queues.send_together(self, stored))

    def _unsubscribe(self, subscriptions: Iterable[StompSubscription]) -> None:
        for subscription in subscriptions:
            self.guard(self._table.find(subscription.destination).unsubscribe, self, subscription)

    def _work_done(self, work: asyncio.Future[Any]) -> None:
        if not work.cancelled():
            self.guard(work.result)
        self.resume()

    def _check_timers(self, now: float) -> None:
        liveness, transport = self._protocol.liveness, self.transport
        if liveness is None:
            raise self._protocol.connect_timeout()
        if (token_seconds := self._expires_at - time()) <= 0:
            raise Fault("token-expired", "The JWT has expired. Renew it in time, at /app/refresh-token.")
        heard_at = transport.last_heard(now)
        at_work = self._table.queues.holds_delivery(self)
        beat, ping = liveness.check(now, heard_at, transport.spoke_at, at_work)
        if beat:
            transport.send(b"\n")
        if ping:
            transport.ping()
        if not self._ending:
            next_check = liveness.next_check(heard_at, transport.spoke_at)
            self._all.timers.schedule(self, min(next_check, now + token_seconds))

    def _clean_up(self) -> None:
        assert self._ending
        self.transport.close(*self._ending)
        left, stop_at = self._protocol.subscriptions, monotonic() + TURN_SECONDS
        while left and monotonic() < stop_at:
            self._unsubscribe([left.popitem()[1]])
        if left:
            self.schedule(self._clean_up, urgent=False)
            return
        self._after_frame = ()
        fields: dict[str, object] = {}
        for handler in self._table.handlers:
            self.guard(lambda closed: fields.update(closed(self) or {}), handler.closed)
        self._all.remove(self, fields | {"reason": self._ending[1]})
        self.transport.detach()


class TcpAcceptor(asyncio.Protocol):
    """Hands a new socket straight to a connection: STOMP over plain TCP has no handshake."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        socket, address = cast(asyncio.Transport, transport), address_of(peer_host(transport))
        ClientConnection(self._connections, Transport, socket, address, monotonic())
