"""The STOMP protocol of one connection.

A connection is new until CONNECT, and then connected until DISCONNECT or a fault. Each state
has a table of the commands that it takes. A command's handler checks its frame and gives an
action; the RECEIPT is the action after that, so it follows the frame's effect.
"""

import re
from collections.abc import Callable, Iterable

from broker.settings import Settings
from broker.stomp import actions
from broker.stomp.actions import Ack, Action, Send
from broker.stomp.decoder import Decoder
from broker.stomp.frames import VERSIONS, Fault, Frame, encode, encode_receipt
from broker.stomp.liveness import Liveness, negotiate
from broker.stomp.messages import StompSubscription, dialect_of
from game.rate_limit import RateLimit

ACK_MODES = ("auto", "client", "client-individual")
BURST_SECONDS = 5
SHORTEST_PAUSE_SECONDS = 0.02  # so that a fast sender pauses once for many frames

_SEQUENCE = re.compile(r"([A-Za-z0-9_-]{1,64})\.([0-9]{1,15})")


class StompProtocol:
    """Turns a client's frames into actions, and checks their form and their rate."""

    __slots__ = (
        "_can_ping", "_free_acks", "_limits", "_over_rate_run", "_rate", "_subscription_bytes", "_text_only",
        "_transaction_bytes", "_transactions", "backlog", "decoder", "is_slowed", "liveness", "receipt",
        "subscriptions",
    )  # fmt: skip

    def __init__(self, limits: Settings, *, can_ping: bool = False, text_only: bool = False) -> None:
        self.decoder = Decoder(limits)
        self.liveness: Liveness | None = None  # set by CONNECT
        self.subscriptions: dict[str, StompSubscription] = {}
        self.is_slowed = False  # whether the rate limit makes it pause, in place of a Fault
        self._free_acks = 0  # how many have been outside the rate limit
        self._subscription_bytes = self._transaction_bytes = 0
        self._limits = limits
        self._can_ping = can_ping
        self._text_only = text_only
        self.backlog: list[Action] = []  # what the last frame has yet to do, last first
        self.receipt: str | None = None  # of the frame in progress
        self._transactions: dict[str, actions.Commit] = {}  # those that are open
        self._rate = RateLimit(limits.rate_limit, limits.rate_burst or BURST_SECONDS * limits.rate_limit)
        self._over_rate_run = 0

    def next_action(self, now: float, deliveries: int = 0) -> Action | None:
        """The next thing to do, or None until more data comes. After a Fault, there is no more.

        For each of the connection's deliveries so far, one ACK or NACK is outside the rate limit.
        """
        while not self.backlog:
            self.receipt = None
            if not (frame := self.decoder.next_frame()):
                return None
            if action := self._receive(frame, now, deliveries):
                return action
        return self.backlog.pop()

    @property
    def held_bytes(self) -> int:
        return self.decoder.held_bytes + self._subscription_bytes + self._transaction_bytes

    def add_subscription(self, subscription: StompSubscription) -> None:
        """Its handler has taken it."""
        self.subscriptions[subscription.id] = subscription
        self._subscription_bytes += subscription.held_bytes

    def auto_subscription(self, destination: str) -> StompSubscription:
        dialect = dialect_of(self.decoder.version or "1.0", False, self._text_only)
        return StompSubscription(destination, destination, "auto", dialect)

    def remove_subscriptions(self, ids: Iterable[str]) -> list[StompSubscription]:
        ended = [self.subscriptions.pop(each) for each in ids if each in self.subscriptions]
        self._subscription_bytes -= sum(each.held_bytes for each in ended)
        return ended

    def count_frames(self, count: int, now: float) -> None:
        """Charge the rate limit for frames that are not STOMP's."""
        if self._limits.rate_limit and (over := sum(not self._within_rate(now) for _ in range(count))):
            self.receipt = None
            self.exceed_rate(now, over)

    def refund(self, frames: int) -> None:
        """Take back the rate limit's charge for frames that something else slows down."""
        self._rate.spend(-frames)

    def take_receipt(self) -> bytes | None:
        """The next action, if it is the frame's RECEIPT."""
        if self.backlog and isinstance(receipt := self.backlog[-1], bytes):
            self.backlog.pop()
            return receipt
        return None

    def exceed_rate(self, now: float, frames: int = 1) -> None:
        """Frames over the limit end the connection or, if it is only slowed, are paid for by a pause."""
        if not self.is_slowed:
            detail = f"A connection may send {self._limits.rate_limit} frames a second"
            raise Fault("rate-limit-exceeded", detail, limit="rate-limit")
        self._rate.spend(frames)
        self.backlog.insert(0, actions.Pause(max(self._rate.wait(now), SHORTEST_PAUSE_SECONDS)))

    def error_frame(self, fault: Fault) -> bytes:
        headers = {"message": fault.code, "content-type": "text/plain;charset=utf-8"}
        unfinished = self.decoder.frame
        if receipt := self.receipt or (unfinished and unfinished.headers.get("receipt")):
            headers["receipt-id"] = receipt
        if fault.code == "unsupported-version":
            headers["version"] = ",".join(VERSIONS)
        return encode(Frame("ERROR", headers, str(fault).encode()), self.decoder.version or "1.0")

    def connect_timeout(self) -> Fault:
        detail = f"No CONNECT came within {self._limits.connect_seconds:g} seconds"
        if self.decoder.buffer:
            detail += ". A frame began, but lacks the NUL byte (^@) that ends it"
        return Fault("connect-timeout", detail, limit="connect-seconds")

    def _receive(self, frame: Frame, now: float, deliveries: int) -> Action | None:
        command, version = frame.command, self.decoder.version
        if "receipt" in frame.headers:
            self.receipt = frame.headers["receipt"]
            self.backlog.append(encode_receipt(self.receipt, version or "1.0"))
        if version is None:
            return self._connect(frame)
        if not (handle := _WHILE_CONNECTED.get(command)):
            known = ", ".join(_WHILE_CONNECTED)
            raise Fault("unexpected-command", f"{command[:40]!r} is not one of {known}.")
        if command in ("ACK", "NACK") and self._free_acks < deliveries:
            self._free_acks += 1
        elif self._limits.rate_limit and not self._within_rate(now):
            # Its handler may refuse a SEND alone, but not one of a transaction: the rest would be committed.
            if command == "SEND" and "transaction" not in frame.headers:
                return Send(self._destination(frame), frame.headers, frame.body, self._over_rate_run)
            self.exceed_rate(now)
        return handle(self, frame)

    def _within_rate(self, now: float) -> bool:
        if self._rate.wait(now):
            self._over_rate_run += 1
            return False
        self._rate.spend()
        self._over_rate_run = 0
        return True

    def _connect(self, frame: Frame) -> actions.Connect:
        if frame.command not in ("CONNECT", "STOMP"):
            raise Fault("not-connected", f"The first frame must be CONNECT, not {frame.command[:40]!r}.")
        offered = {version.strip() for version in frame.headers.get("accept-version", "1.0").split(",")}
        if not offered.intersection(VERSIONS):
            raise Fault("unsupported-version", f"The broker speaks STOMP {', '.join(VERSIONS)}.")
        heart_beat = negotiate(frame.headers.get("heart-beat") or "0,0")
        self.liveness = Liveness(heart_beat, self._limits, can_ping=self._can_ping)
        version = max(each for each in VERSIONS if each in offered)
        self.decoder.use_version(version)
        agreed = {"version": version, "heart-beat": "{},{}".format(*heart_beat)}
        return actions.Connect(frame.headers, agreed, _sequence_in(frame))

    def _send(self, frame: Frame) -> Send | actions.Hold:
        send = Send(self._destination(frame), frame.headers, frame.body)
        if "transaction" not in frame.headers:
            return send
        self._transaction(frame.headers["transaction"], actions.size_of(send)).actions.append(send)
        return actions.Hold(send)

    def _subscribe(self, frame: Frame) -> actions.Subscribe:
        version = self.decoder.version or "1.0"
        destination = self._destination(frame)
        name = frame.headers.get("id") if version == "1.0" else _required(frame, "id")
        mode = frame.headers.get("ack", "auto").strip()
        if mode not in ACK_MODES:
            raise Fault("bad-ack-mode", f"ack must be one of {', '.join(ACK_MODES)}.")
        if (key := name or destination) in self.subscriptions:
            raise Fault("duplicate-subscription", f"The subscription id {key[:80]!r} is in use.")
        if len(self.subscriptions) >= (most := self._limits.max_subscriptions) > 0:
            detail = f"A connection may have {most} subscriptions"
            raise Fault("too-many-subscriptions", detail, limit="max-subscriptions")
        dialect = dialect_of(version, mode != "auto" and version == "1.2", self._text_only)
        return actions.Subscribe(StompSubscription(name, destination, mode, dialect), frame.headers)

    def _unsubscribe(self, frame: Frame) -> actions.Unsubscribe:
        if self.decoder.version == "1.0" and "id" not in frame.headers:
            destination = self._destination(frame)
            keys = [key for key, each in self.subscriptions.items() if each.destination == destination]
        else:
            keys = [_required(frame, "id")]
        return actions.Unsubscribe(self.remove_subscriptions(keys), frame.headers)

    def _acknowledge(self, frame: Frame) -> Ack | None:
        # 1.2 says `id`, and earlier versions `message-id`. A message has the same value in both.
        usual, other = ("id", "message-id") if self.decoder.version == "1.2" else ("message-id", "id")
        message_id = frame.headers.get(usual) or frame.headers.get(other) or _required(frame, usual)
        ack = Ack(message_id.strip(), frame.headers, accepted=frame.command == "ACK")
        if "transaction" not in frame.headers:
            return ack
        self._transaction(frame.headers["transaction"], actions.size_of(ack)).actions.append(ack)
        return None

    def _begin(self, frame: Frame) -> None:
        if (name := _required(frame, "transaction")) in self._transactions:
            raise Fault("duplicate-transaction", f"The transaction {name[:80]!r} is already open.")
        self._transactions[name] = actions.Commit()
        self._transaction(name, len(name) + actions.OVERHEAD_BYTES)

    def _end(self, frame: Frame) -> actions.Commit | None:
        transaction = self._transaction(name := _required(frame, "transaction"))
        del self._transactions[name]
        self._transaction_bytes -= transaction.size
        return transaction if frame.command == "COMMIT" else None

    def _disconnect(self, frame: Frame) -> None:
        self.backlog.insert(0, actions.Disconnect())

    def _transaction(self, name: str, more_bytes: int = 0) -> actions.Commit:
        """An open one, with room for this much more."""
        if not (transaction := self._transactions.get(name)):
            raise Fault("unknown-transaction", f"The transaction {name[:80]!r} is not open.")
        transaction.size += more_bytes
        self._transaction_bytes += more_bytes
        if self._transaction_bytes > (most := self._limits.max_transaction_bytes) > 0:
            detail = f"Transactions may hold {most} bytes at most"
            raise Fault("transaction-too-large", detail, limit="max-transaction-bytes")
        return transaction

    def _destination(self, frame: Frame) -> str:
        destination = frame.headers.get("destination") or _required(frame, "destination")
        # The examples in the 1.0 specification pad their values.
        return destination.strip() if self.decoder.version == "1.0" else destination


_WHILE_CONNECTED: dict[str, Callable[[StompProtocol, Frame], Action | None]] = {
    "SEND": StompProtocol._send,
    "SUBSCRIBE": StompProtocol._subscribe,
    "UNSUBSCRIBE": StompProtocol._unsubscribe,
    "ACK": StompProtocol._acknowledge,
    "NACK": StompProtocol._acknowledge,
    "BEGIN": StompProtocol._begin,
    "COMMIT": StompProtocol._end,
    "ABORT": StompProtocol._end,
    "DISCONNECT": StompProtocol._disconnect,
}


def connected_frame(connect: actions.Connect, session: str, user: str | None) -> bytes:
    headers = connect.agreed | {"server": "turtleship", "session": session}
    if user:
        headers["user-name"] = user
    return encode(Frame("CONNECTED", headers), "1.0")  # which has no escapes in any version


def _sequence_in(connect: Frame) -> tuple[str, int] | None:
    """As with any header that STOMP does not define, a value of another form is not ours, and is ignored."""
    found = _SEQUENCE.fullmatch(connect.headers.get("client-sequence", "").strip())
    return (found[1], int(found[2])) if found else None


def _required(frame: Frame, header: str) -> str:
    if value := frame.headers.get(header):
        return value
    raise Fault("missing-header", f"{frame.command} needs the header `{header}`.")
