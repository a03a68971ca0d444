"""Keeps one seat connected to its session, over as many connections as it takes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum

from client.command import Backoff, Command
from client.errors import ConnectionFailed, LoginRefused, own_refusal
from client.wire import FrameTooLarge, Wire
from game.dto import GameErrorDto, GameStateDto, Phase
from game.errors import ErrorType

ANSWER_TOPICS = ("/topic/session-created", "/topic/session-joined", "/user/queue/errors")


class Notice(Enum):
    """News about the connection, rather than the game."""

    RECONNECTING = "reconnecting"
    RECONNECTED = "reconnected"
    STALE_STATE = "stale-state"  # the broker sent a state older than one before it


Update = GameStateDto | GameErrorDto | Notice
Observer = Callable[[GameStateDto | GameErrorDto], object]


@dataclass(frozen=True)
class Dialer:
    """What all the lines of one client share."""

    dial: Callable[[], Awaitable[Wire]]
    retry_seconds: float
    on_receive: Observer | None


class Line:
    """Starts from an `entry` command that takes a seat, or from a `session_id` to watch."""

    def __init__(self, dialer: Dialer, entry: Command | None = None, session_id: str | None = None) -> None:
        self.state: GameStateDto | None = None
        self.token: str | None = None
        self.seated = False
        self._dialer = dialer
        self._entry = entry
        self._session_id = session_id
        self._wire: Wire | None = None  # set only while commands can go through
        self._unanswered: dict[str, Command] = {}
        self._report: Callable[[Update], None] = lambda _: None

    @property
    def finished(self) -> bool:
        return self.state is not None and self.state.game_state is Phase.GAME_FINISHED

    async def run(self, report: Callable[[Update], None], on_seated: Callable[[], None]) -> None:
        """Report updates until the session is over. Raises when the seat cannot be had or regained."""
        self._report = report
        outage: Backoff | None = None
        while True:
            try:
                wire = await self._dialer.dial()
                try:
                    await self._sit_down(wire)
                    if self.seated:
                        report(Notice.RECONNECTED)
                    self.seated, outage = True, None
                    on_seated()
                    return await self._serve(wire)
                except ConnectionFailed:
                    wire.abort()
                    raise
                finally:
                    self._wire = None
                    await wire.close()
            except ConnectionFailed as failure:
                if self.finished and self.seated:
                    return None
                if outage is None and self.seated:
                    report(Notice.RECONNECTING)
                outage = outage or Backoff(self._dialer.retry_seconds)
                if isinstance(failure, LoginRefused) or not await outage.wait():
                    raise

    async def submit(self, command: Command) -> None:
        """Send now, or as soon as the seat is back."""
        self._unanswered[command.request_id] = command
        if self._wire:
            await self._transmit(self._wire, command)

    def withdraw(self, command: Command) -> None:
        self._unanswered.pop(command.request_id, None)

    async def _sit_down(self, wire: Wire) -> None:
        await wire.subscribe(*ANSWER_TOPICS)
        resuming = self.token is not None
        if self._entry:
            # A repeat of the entry would resume the seat, since it carries our own token.
            answer = await self._ask(wire, self._entry)
            self._entry, self._session_id, self.token = None, answer.session_id, answer.resume_token
            if self.finished:
                return
        topic = f"/topic/session/{self._session_id}"
        await wire.subscribe(topic, f"{topic}/errors")
        # Either answer is a state from after the subscription, so no step falls in between.
        if resuming:
            await self._ask(wire, Command("/app/resume-session", {"resumeToken": self.token}, vital=True))
        else:
            await self._ask(wire, Command(f"/app/session/{self._session_id}/get-state", {}, vital=True))

    async def _serve(self, wire: Wire) -> None:
        self._wire = wire
        for command in list(self._unanswered.values()):
            await self._transmit(wire, command)
        while self._unanswered or not self.finished:
            await self._receive(wire)

    async def _ask(self, wire: Wire, command: Command) -> GameStateDto:
        self._unanswered[command.request_id] = command
        try:
            await self._transmit(wire, command)
            while not command.answer.done():
                await self._receive(wire)
        finally:
            self.withdraw(command)
        return command.result()

    async def _transmit(self, wire: Wire, command: Command) -> None:
        command.times_sent += 1
        await wire.send(command.destination, command.body, command.request_id)

    async def _receive(self, wire: Wire) -> None:
        try:
            body, request_id = await wire.receive()
        except FrameTooLarge as failure:
            self._refuse_all(own_refusal(ErrorType.INVALID_REQUEST, str(failure)))
            raise
        if self._dialer.on_receive:
            self._dialer.on_receive(body)
        if isinstance(body, GameStateDto):
            self._take_state(body)
        elif body.kind == "event":
            self._take_event(body)
            return
        if command := self._unanswered.get(request_id or ""):
            await self._settle(wire, command, body)

    def _take_state(self, state: GameStateDto) -> None:
        if self.state is None or state.version > self.state.version:
            self.state = state
            self._report(state)
        elif state.version < self.state.version:
            self._report(Notice.STALE_STATE)

    def _take_event(self, event: GameErrorDto) -> None:
        if event.error_type == ErrorType.CONNECTION_LOST:
            self.token = None  # resuming would snatch the seat back from its new holder
        self._report(event)

    async def _settle(self, wire: Wire, command: Command, answer: GameStateDto | GameErrorDto) -> None:
        if isinstance(answer, GameErrorDto) and command.should_outlast(answer):
            command.backoff = command.backoff or Backoff(self._dialer.retry_seconds)
            if await command.backoff.wait():
                if command.request_id in self._unanswered:
                    await self._transmit(wire, command)
                return
        self.withdraw(command)
        command.answer.set_result(answer)

    def _refuse_all(self, refusal: GameErrorDto) -> None:
        for command in self._unanswered.values():
            command.answer.set_result(refusal)
        self._unanswered.clear()
