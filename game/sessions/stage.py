"""The sessions that this broker's connections follow, and showing each change to them once."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from structlog.typing import FilteringBoundLogger

from game.dto import GameErrorDto
from game.errors import ErrorType
from game.rules.contract import Event
from game.sessions.audience import Audience
from game.sessions.document import AnySession, Unreadable, decode_session
from game.sessions.draft import Draft, World
from game.sessions.requests import Caller, Request
from game.sessions.steps import Notice, event_dto
from game.sessions.views import States, encode_states, view_of
from game.store.contract import session_channel

_decode_notice = msgspec.json.Decoder(Notice).decode


class Stage:
    def __init__(self, world: World, audience: Audience, log: FilteringBoundLogger) -> None:
        self.sessions: dict[str, AnySession] = {}  # the last version shown, of those followed
        self.followers: Counter[str] = Counter()
        self.news: list[tuple[str, bytes]] = []  # from other brokers, kept until no write is in flight
        self.on_news: Callable[[], None] = lambda: None
        self._callers: dict[str, Caller] = {}  # those with seats
        self._world = world
        self._audience = audience
        self._log = log

    def follow(self, session_id: str) -> None:
        self.followers[session_id] += 1
        if self.followers[session_id] == 1 and (bus := self._world.store.bus):
            bus.listen(session_channel(session_id), partial(self._hear, session_id))

    def unfollow(self, session_id: str) -> None:
        self.followers[session_id] -= 1
        if not self.followers[session_id]:
            del self.followers[session_id]
            self.sessions.pop(session_id, None)
            if bus := self._world.store.bus:
                bus.unlisten(session_channel(session_id))

    def enrol(self, caller: Caller, session_id: str) -> None:
        """Note a seat before it is stored, since a write that goes unanswered may yet have happened."""
        if session_id not in caller.seats:
            caller.seats[session_id] = 0
            self._callers[caller.id] = caller
            self.follow(session_id)

    def release(self, caller: Caller, session_id: str) -> None:
        if caller.seats.pop(session_id, None) is not None:
            self.unfollow(session_id)
        if not caller.seats:
            self._callers.pop(caller.id, None)

    def show(
        self,
        session_id: str,
        session: AnySession | None,
        errors: Sequence[GameErrorDto] = (),
        states: States | None = None,
        cause: Request | None = None,
    ) -> None:
        """Make a stored version the current one here, and publish what came with it."""
        if session_id not in self.followers:
            return
        before = self.sessions.get(session_id)
        if session:
            self.sessions[session_id] = session
        elif before:
            del self.sessions[session_id]
        if before and session and before.claims is session.claims and not session.result:
            self._audience.publish(session_id, errors, states, cause)
            return
        holders = self._holders(before) | self._holders(session)
        if before and session:
            self._tell_the_displaced(before, session)
        self._audience.publish(session_id, errors, states, cause)
        for caller in holders:
            self._recount(caller, session_id, session)
        if (
            before
            and session
            and session.result
            and not before.result
            and before.claims.keys() - session.claims
        ):
            self._close_after(before, holders)

    def show_foreign(
        self, session: AnySession, errors: Sequence[GameErrorDto] = (), actor: str | None = None
    ) -> None:
        """Show a version that another broker stored, unless it has been shown."""
        shown = self.sessions.get(session.id)
        if shown and shown.version >= session.version:
            return
        draft = Draft(session, self._world)
        draft.actor = actor
        try:
            states = encode_states(draft, view_of(draft))
        except Exception:
            self._log.exception("internal-error", session_id=session.id)
        else:
            self.show(session.id, session, errors, states)

    def read_news(self) -> None:
        news, self.news = self.news, []
        for session_id, message in news:
            try:
                self._read(session_id, message)
            except (Unreadable, msgspec.DecodeError) as cause:
                self._log.error("session-unreadable", session_id=session_id, cause=str(cause))

    def _hear(self, session_id: str, message: bytes) -> None:
        self.news.append((session_id, message))
        self.on_news()

    def _read(self, session_id: str, message: bytes) -> None:
        line, _, document = message.partition(b"\n")
        notice = _decode_notice(line)
        shown = self.sessions.get(session_id)
        if not notice.version:
            if notice.origin != self._world.store.broker_id:
                self._audience.publish(session_id, notice.errors, None, None)
        elif not document:
            self.show(session_id, None)
        elif shown is None or shown.version < notice.version:
            self.show_foreign(decode_session(document, self._world.games), notice.errors, notice.actor)

    def _holders(self, session: AnySession | None) -> set[Caller]:
        held = session.seating.held if session else {}
        return {self._callers[holder] for holder in held if holder in self._callers}

    def _tell_the_displaced(self, before: AnySession, after: AnySession) -> None:
        for user_id, claim in after.claims.items():
            old = before.claims.get(user_id)
            if not old or old.holder == claim.holder or old.holder not in self._callers:
                continue
            if claim.holder is None:  # another broker took this one for dead, and dropped the seat
                self._audience.dismiss(self._callers[old.holder], come_back=True)
                continue
            lost = Event(ErrorType.CONNECTION_LOST, "Another connection has resumed this seat.", user_id)
            self._audience.notify(self._callers[old.holder], event_dto(lost, after.id))

    def _recount(self, caller: Caller, session_id: str, session: AnySession | None) -> None:
        if session and (held := session.seats_of(caller.id)):
            self.enrol(caller, session_id)
            caller.seats[session_id] = 0 if session.result else len(held)
        elif caller.entering == session_id:  # it has lost its seats here, but is about to get one
            caller.seats[session_id] = 0
        else:
            self.release(caller, session_id)

    def _close_after(self, last_in_play: AnySession, holders: set[Caller]) -> None:
        if last_in_play.started and self._world.games[last_in_play.game].closes_connections:
            for caller in holders:
                if not any(caller.seats.values()):
                    self._audience.dismiss(caller, come_back=False)
