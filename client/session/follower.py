"""Follows one session through a reconnecting connection: takes the seat, resumes it, and keeps the state."""

from collections import deque
from collections.abc import Callable
from enum import Enum
from typing import Self

from msgspec.structs import replace

from client.connection.dialer import Dialer
from client.connection.frames import ServerFrame
from client.connection.reconnect import ReconnectingConnection
from client.connection.stomp_connection import StompConnection
from client.errors import Refused, refused
from client.session.request import OWN_ERRORS, RetriedCommand, decode, decode_error
from game import ChatLineDto, ErrorType, GameErrorDto, GameEventDto, GameStateDto, Phase

KICKED = "kicked"
UNREAD_UPDATES = 1_000  # a program that never iterates must not grow without bound


class Notice(Enum):
    """News about the connection, rather than the game."""

    RECONNECTING = "reconnecting"
    RECONNECTED = "reconnected"
    STALE_STATE = "stale-state"  # the store went back, as after a restore: the next state is an older one
    MISSED_UPDATES = "missed-updates"  # the program read too slowly, and the oldest updates were dropped


Update = GameStateDto | GameErrorDto | GameEventDto | Notice
Observer = Callable[[GameStateDto | GameErrorDto], object]
Entrance = list[RetriedCommand] | str  # the commands that lead to a session, or a session's id


class SessionFollower:
    """The state, the token and the unread updates behind one Seat."""

    def __init__(self, dialer: Dialer, entrance: Entrance, on_receive: Observer | None) -> None:
        self.connection = ReconnectingConnection(dialer, self._restore, self._on_outage, self._is_needed)
        self.state: GameStateDto | None = None
        self.token: str | None = None
        self.loss: GameErrorDto | None = None  # the event that took the seat away
        self.updates: deque[Update] = deque(maxlen=UNREAD_UPDATES + 1)
        self.stays_after_the_game = False
        self._entrance = entrance if isinstance(entrance, list) else []
        self._session_id = entrance if isinstance(entrance, str) else None
        self._on_receive = on_receive
        self._chat_ids: deque[str] = deque(maxlen=100)
        self._is_away: bool | None = None  # None until it has entered
        self._is_first_state = True  # of this connection, since only there do versions give an order

    @property
    def is_finished(self) -> bool:
        return self.state is not None and self.state.game_state is Phase.GAME_FINISHED

    @property
    def is_kicked(self) -> bool:
        return self.loss is not None and self.loss.reason == KICKED

    @property
    def is_over(self) -> bool:
        """Whether the game has nothing more for this seat."""
        return self.is_finished or self.is_kicked

    def _is_needed(self) -> bool:
        return not self.is_kicked and (self.stays_after_the_game or not self.is_finished)

    def command(self, verb: str, body: dict[str, object], *, vital: bool = False) -> RetriedCommand:
        return RetriedCommand(f"session/{self._session_id}/{verb}", body, vital=vital)

    async def open(self) -> Self:
        await self.connection.open()
        return self

    def successor(self, entrance: Entrance) -> "SessionFollower":
        return SessionFollower(self.connection.dialer, entrance, self._on_receive)

    async def _restore(self, stomp: StompConnection) -> None:
        self._is_first_state = True
        for topic in "/topic/session-created", "/topic/session-joined":
            await stomp.subscribe(topic, self._on_state)
        await stomp.subscribe(OWN_ERRORS, self._on_error)
        is_entering = bool(self._entrance)
        if is_entering:
            # A repeat of the entrance would resume the seat, since it carries our own token.
            *_, answer = [await command.send(stomp) for command in self._entrance]
            self._entrance, self._session_id = [], answer.session_id
            self.token = None if self.loss else answer.resume_token
            self._adopt(answer)
        topic = f"/topic/session/{self._session_id}"
        await stomp.subscribe(topic, self._on_state)
        await stomp.subscribe(f"{topic}/errors", self._on_error)
        await stomp.subscribe(f"{topic}/events", self._on_game_event)
        # Either answer is a state from after the subscription, so no step falls in between.
        if self.token and not is_entering:
            await self._catch_up(resume_command(self.token, take_over=False), stomp)
        if not self.is_kicked and (is_entering or not self.token):
            await self._catch_up(self.command("get-state", {}, vital=True), stomp)
        if self._is_away and not self.is_over:
            self._report(Notice.RECONNECTED)
        self._is_away = False
        self._end_if_kicked()

    def _on_outage(self) -> None:
        if self._is_away is False:
            self._is_away = True
            if not self.is_over:
                self._report(Notice.RECONNECTING)

    async def _catch_up(self, command: RetriedCommand, stomp: StompConnection) -> None:
        try:
            await command.send(stomp)
        except Refused as refusal:
            if refusal.reason not in (KICKED, "replaced") or not self.state:
                raise
            if self.token:  # we were away when the event was sent
                loss = replace(refusal.args[0], error_type=ErrorType.CONNECTION_LOST.value, kind="event")
                self._on_event(loss)

    def _on_state(self, frame: ServerFrame) -> object:
        state = decode(frame, GameStateDto)
        if not isinstance(state, GameStateDto):
            return state
        if self._on_receive:
            self._on_receive(state)
        if state.session_id == self._session_id:  # else it answers an entrance
            self._adopt(state)
        return state

    def _adopt(self, state: GameStateDto) -> None:
        before, is_first, self._is_first_state = self.state, self._is_first_state, False
        if before and state.version <= before.version:
            if not is_first or replace(state, resume_token=before.resume_token) == before:
                return
            if state.version < before.version:
                self._report(Notice.STALE_STATE)
        self.state = state
        self._report(state)
        self.connection.hang_up_if_idle()

    def _on_error(self, frame: ServerFrame) -> GameErrorDto | None:
        error = decode_error(frame)
        if error and self._on_receive:
            self._on_receive(error)
        if error is None or error.kind == "refusal":
            return error
        self._on_event(error)
        return None

    def _on_event(self, event: GameErrorDto) -> None:
        if event.error_type == ErrorType.CONNECTION_LOST:
            self.token, self.loss = None, event  # resuming would take the seat back from its new holder
        self._report(event)
        self._end_if_kicked()

    def _end_if_kicked(self) -> None:
        """Not while entering, so that the program gets its seat and reads why it was lost."""
        if self.loss and self.is_kicked and self._is_away is not None:
            self.connection.end(refused(ErrorType.PLAYER_NOT_FOUND, self.loss.message, KICKED))
            self.connection.hang_up_if_idle()

    def _on_game_event(self, frame: ServerFrame) -> object:
        if isinstance(line := decode(frame, ChatLineDto), ChatLineDto):
            if line.id not in self._chat_ids:  # a retried `say` is answered with its line again
                self._chat_ids.append(line.id)
                self._report(line)
            return line
        event = decode(frame, GameEventDto)
        is_answer = "request-id" in frame.headers
        if isinstance(event, GameEventDto) and not (is_answer and event.name == "chat-history"):
            self._report(event)
        return event

    def _report(self, update: Update) -> None:
        self.updates.append(update)
        if len(self.updates) > UNREAD_UPDATES:
            self.updates[0] = Notice.MISSED_UPDATES
        self.connection.changed.set()


def resume_command(token: str, *, take_over: bool = True) -> RetriedCommand:
    return RetriedCommand("resume-session", {"resumeToken": token, "takeOver": take_over}, vital=True)
