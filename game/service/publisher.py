"""Publishes each step once, to this broker's connections and to the other brokers.

The sessions that a connection here watches or has a seat in are followed: kept in memory and up to date.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import msgspec
from msgspec import Struct

from game.core.deadlines import ORPHAN_MS
from game.core.loading import Unreadable, load, render
from game.core.model.inputs import Context
from game.core.model.session import Session
from game.core.model.step import Close, SessionMessage, Step
from game.logger import Logger
from game.service.requests import Caller, Delivery, Request
from game.store.bus import session_channel
from game.store.contract import Store
from game.store.errors import StoreError


class StepNotice(Struct, frozen=True, omit_defaults=True):
    """A line that tells the other brokers of a step. The document follows it, if one was stored."""

    origin: str
    revision: int = 0  # 0 if nothing was stored
    messages: Sequence[SessionMessage] = ()
    closes: Sequence[Close] = ()
    actor: str | None = None
    has_states: bool = False

    def encode(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


_decode_notice = msgspec.json.Decoder(StepNotice).decode


@dataclass(eq=False, repr=False)
class StepPublisher:
    """The followed sessions, and who has a seat in each."""

    store: Store
    delivery: Delivery
    context: Callable[[], Context]
    on_notice: Callable[[], None]
    log: Logger

    def __post_init__(self) -> None:
        self.sessions: dict[str, Session] = {}  # the last version published
        self.seated: dict[str, dict[str, Caller]] = {}  # by connection id, for every followed session
        self.missed: set[str] = set()  # sessions whose notices may have been lost
        self._watched: set[str] = set()
        self._notices: list[tuple[str, bytes]] = []  # kept until no write is in flight

    def watch(self, session_id: str) -> None:
        self._watched.add(session_id)
        self._follow(session_id)

    def unwatch(self, session_id: str) -> None:
        self._watched.discard(session_id)
        self._unfollow_if_unused(session_id)

    def seat(self, caller: Caller, session_id: str) -> None:
        """Note a seat before it is stored, since a write that gets no answer may still have happened."""
        caller.seats.setdefault(session_id, 0)
        self._follow(session_id)[caller.id] = caller

    def unseat(self, caller: Caller, session_id: str) -> None:
        if caller.seats.pop(session_id, None) is not None:
            del self.seated[session_id][caller.id]
            self._unfollow_if_unused(session_id)

    def publish(self, session_id: str, step: Step, cause: Request | None = None) -> None:
        """Make a step's session the current one here, and carry out its effects."""
        if step.failures or step.unknown_options or step.ends_game:
            self._log_step(session_id, step)
        if (seated := self.seated.get(session_id)) is None:
            return
        before, session, delivery = self.sessions.get(session_id), step.session, self.delivery
        if session:
            self.sessions[session_id] = session
        elif before:
            del self.sessions[session_id]
        for message in () if step.line else step.messages:
            # The sender of a refused command gets its own copy, as the reply.
            self._deliver(session_id, message, cause.caller if cause and not step.write else None)
        if step.states:
            delivery.publish(session_id, step.states, cause)
        if step.closes or not (before and session and before.claims is session.claims and not session.result):
            closing = [(seated[each.connection], each) for each in step.closes if each.connection in seated]
            self._count_seats(session_id, before, session)
            for caller, close in closing:
                if close.is_kick:
                    delivery.set_muted(caller, session_id, muted=True)
                else:
                    delivery.close(caller, come_back=close.come_back)

    async def send(self, session_id: str, messages: Sequence[SessionMessage], but: Caller) -> None:
        """Send messages that belong to no step, here and through the other brokers."""
        for message in messages:
            self._deliver(session_id, message, but)
        await self.tell_other_brokers(session_id, messages)

    async def tell_other_brokers(self, session_id: str, messages: Sequence[SessionMessage]) -> None:
        if bus := self.store.bus:
            notice = StepNotice(self.store.broker_id, messages=messages)
            with suppress(StoreError):  # the sender has its answer, and a line of chat is stored
                await bus.publish(session_channel(session_id), notice.encode())

    def attach_notices(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if write := step.write:
                effects = step.messages, step.closes, step.user_id, bool(step.states)
                write.notice = StepNotice(self.store.broker_id, write.follows + 1, *effects).encode()

    def read_notices(self) -> None:
        if not self._notices:
            return
        notices, self._notices, context = self._notices, [], self.context()
        for session_id, message in notices:
            try:
                self._read(session_id, message, context)
            except (Unreadable, msgspec.DecodeError) as cause:
                self.log.error("session-unreadable", session_id=session_id, cause=str(cause))

    def catch_up(self, found: dict[str, Session | None]) -> None:
        """Publish up to what was read from the store: step by step where there are notices, else at once."""
        for session_id, session in found.items():
            shown = self.sessions.get(session_id)
            if shown and session and _has_lost_steps(session, shown):
                self._go_back(session_id, session)
        self.read_notices()
        for session_id, session in found.items():
            shown = self.sessions.get(session_id)
            if session and (shown is None or shown.revision < session.revision):
                self.publish(session_id, self._step_to(session, None, self.context()))
            elif shown and not session:  # and no notice told of its deletion
                self._go_back(session_id, None)
            self.missed.discard(session_id)

    def _go_back(self, session_id: str, session: Session | None) -> None:
        """A client takes an older version only on a new connection. Its seat waits for it."""
        self.log.warning("store-went-back", session_id=session_id)
        callers = list(self.seated[session_id].values())
        for caller in callers:
            caller.drops_at = self.context().now + ORPHAN_MS
        self.publish(session_id, Step(session))
        self.delivery.close_followers(session_id, callers)

    def _read(self, session_id: str, message: bytes, context: Context) -> None:
        line, _, document = message.partition(b"\n")
        notice, shown = _decode_notice(line), self.sessions.get(session_id)
        if not notice.revision:
            for each in notice.messages if notice.origin != self.store.broker_id else ():
                self._deliver(session_id, each, None)
        elif not document:
            self.publish(session_id, Step(None))
        elif shown is None or shown.revision < notice.revision:
            session = load(document, context.games, shown)
            self.publish(session_id, self._step_to(session, notice, context))

    def _step_to(self, session: Session, notice: StepNotice | None, context: Context) -> Step:
        """The step to a revision that this broker did not store, with its notice if that came."""
        shown = self.sessions.get(session.id)
        if notice:
            is_new = notice.has_states or (shown and shown.version < session.version)
        else:
            is_new = shown.version < session.version if shown else session.id in self.missed
        follows_shown = notice and shown and shown.revision + 1 == session.revision
        actor, since = notice.actor if notice else None, None if follows_shown else shown
        step = render(session, context, actor, since) if is_new else Step(session)
        if notice and (notice.messages or notice.closes):
            step.messages, step.closes = [*step.messages, *notice.messages], [*step.closes, *notice.closes]
        return step

    def _deliver(self, session_id: str, message: SessionMessage, but: Caller | None) -> None:
        if message.to is None or message.topic == "events":
            self.delivery.broadcast(session_id, message, but)
            return
        for connection in message.to:
            if (caller := self.seated.get(session_id, {}).get(connection)) and caller is not but:
                self.delivery.tell(caller, session_id, message)

    def _count_seats(self, session_id: str, before: Session | None, session: Session | None) -> None:
        for caller in list(self.seated[session_id].values()):
            held = session.seats_of(caller.id) if session else []
            caller.seats[session_id] = 0 if session and session.result else len(held)
            if not held and before and before.seats_of(caller.id) and caller.entering != session_id:
                self.unseat(caller, session_id)

    def _log_step(self, session_id: str, step: Step) -> None:
        for failure in step.failures:
            self.log.error(
                "game-error",
                session_id=session_id,
                game=failure.game,
                method=failure.method,
                history=f"python -m client admin history {session_id}",
                exc_info=failure.error,
            )
        if step.unknown_options and (session := step.session):
            names = [name[:64] for name in step.unknown_options[:8]]
            self.log.warning("unknown-option", session_id=session_id, game=session.game, options=names)
        if step.ends_game and (session := step.session) and (result := session.result):
            self.log.info(
                "game-ended",
                session_id=session_id,
                game=session.game,
                reason=result.reason,
                winner_ids=result.winner_ids,
                loser_ids=result.loser_ids,
            )

    def _follow(self, session_id: str) -> dict[str, Caller]:
        if session_id not in self.seated:
            self.seated[session_id] = {}
            if self.store.bus:
                self.store.bus.listen(session_channel(session_id), partial(self._hear, session_id))
        return self.seated[session_id]

    def _unfollow_if_unused(self, session_id: str) -> None:
        if self.seated.get(session_id) == {} and session_id not in self._watched:
            del self.seated[session_id]
            self.sessions.pop(session_id, None)
            if self.store.bus:
                self.store.bus.unlisten(session_channel(session_id))

    def _hear(self, session_id: str, message: bytes) -> None:
        self._notices.append((session_id, message))
        self.on_notice()


def _has_lost_steps(stored: Session, shown: Session) -> bool:
    """Another broker may since have taken other steps, up to the same revision."""
    if stored.revision == shown.revision:
        return stored.stepped_at != shown.stepped_at
    return stored.revision < shown.revision or stored.version < shown.version
