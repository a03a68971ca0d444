"""The jobs that nobody sends: a timer, a lost connection, a fresh look after lost news."""

from collections.abc import Callable

from structlog.typing import FilteringBoundLogger

from game.sessions import seats
from game.sessions.document import AnySession
from game.sessions.draft import Draft, World
from game.sessions.pipeline import Job
from game.sessions.steps import Step, deletion, postponement, seal
from game.sessions.timers import IDLE_MS, next_timer
from game.store.contract import StoreError

AFTER_BUG_MS = 60_000


class Wake(Job):
    """Fires a session's earliest timer, if that is due. `done` hears when to wake it next."""

    def __init__(
        self,
        session_id: str,
        world: World,
        log: FilteringBoundLogger,
        done: Callable[[str, int | None, Exception | None], None],
    ) -> None:
        self.session_id = session_id
        self._world = world
        self._log = log
        self._done = done

    def decide(self, session: AnySession | None) -> Step | None:
        step = self._step(session) if session else None
        self._next = session.wake_at if session and not step else None
        return step

    def succeed(self) -> None:
        self._done(self.session_id, self._next, None)

    def fail(self, error: Exception) -> None:
        self._done(self.session_id, None, error)

    def _step(self, session: AnySession) -> Step | None:
        draft = Draft(session, self._world)
        if session.result:
            return deletion(session, self._world.store.broker_id) if session.wake_at <= draft.now else None
        try:
            at, fire = next_timer(draft)
            if at <= draft.now:
                fire(draft)
                return seal(session, draft)
        except Exception:  # a game's bug must not spin the broker, nor keep its session for ever
            self._log.exception("internal-error", session_id=session.id)
            if draft.now >= session.stepped_at + IDLE_MS:
                return deletion(session, self._world.store.broker_id)
            at = draft.now + AFTER_BUG_MS
        return None if at == session.wake_at else postponement(session, at)


class Refresh(Job):
    """Takes no step, but being answered makes the pipeline read the session again.

    `retry` gets it back if the store fails.
    """

    def __init__(self, session_id: str, retry: Callable[[Job], None]) -> None:
        self.session_id = session_id
        self._retry = retry

    def decide(self, session: AnySession | None) -> Step | None:
        return None

    def succeed(self) -> None:
        pass

    def fail(self, error: Exception) -> None:
        if isinstance(error, StoreError):
            self._retry(self)


class Drop(Refresh):
    """Drops a closed connection's seats."""

    yields_to_timers = True

    def __init__(
        self, session_id: str, connection_id: str, world: World, retry: Callable[[Job], None]
    ) -> None:
        super().__init__(session_id, retry)
        self._connection_id = connection_id
        self._world = world

    def decide(self, session: AnySession | None) -> Step | None:
        if session is None or session.result or not (held := session.seats_of(self._connection_id)):
            return None
        draft = Draft(session, self._world)
        seats.drop(draft, held)
        return seal(session, draft)
