"""A place at a session, as a player or a watcher."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Self

from client.command import PATH_SEGMENT, Command
from client.errors import ConnectionFailed, Refused, own_refusal
from client.line import Line, Update
from game.dto import GameStateDto
from game.errors import ErrorType

UNREAD_UPDATES = 1_000  # a program that never iterates must not grow without bound


class Seat:
    """Comes from a Client. Iterate over it for states, events and notices, until the game is over."""

    def __init__(self, line: Line, user_id: str | None) -> None:
        self._line = line
        self._user_id = user_id
        self._updates: deque[Update] = deque(maxlen=UNREAD_UPDATES)
        self._changed = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()  # so that a retry never overtakes a later command
        self._task = asyncio.create_task(line.run(self._add_update, self._changed.set))
        self._task.add_done_callback(self._on_end)

    @property
    def state(self) -> GameStateDto:
        """The newest state. Its version never goes back."""
        assert self._line.state is not None, "a seat is handed out only once it has a state"
        return self._line.state

    @property
    def user_id(self) -> str | None:
        """Whose seat this is. None for a watcher."""
        return self._user_id

    @property
    def resume_token(self) -> str | None:
        """The secret that `Client.resume` takes. None for a watcher, and after CONNECTION_LOST."""
        return self._line.token

    async def send(self, verb: str, /, **body: object) -> GameStateDto:
        """Give a command, applied at most once, and return the state after it. Raises Refused."""
        if not PATH_SEGMENT.fullmatch(verb):
            raise Refused(own_refusal(ErrorType.INVALID_MESSAGE_TYPE, f"{verb!r} is not a verb."))
        command = Command(f"/app/session/{self.state.session_id}/{verb}", body)
        command.answer.add_done_callback(lambda _: self._changed.set())
        async with self._one_at_a_time:
            try:
                if not self._line.finished:
                    await self._line.submit(command)
                    await self._wait(command.answer.done)
            finally:
                self._line.withdraw(command)
        if command.answer.done():
            return command.result()
        if self._line.finished and verb == "get-state":
            return self.state
        if self._line.finished and not command.in_doubt:
            raise Refused(own_refusal(ErrorType.WRONG_GAME_STATE, "The game is over."))
        raise self._failure()

    async def until(self, condition: Callable[[GameStateDto], object]) -> GameStateDto:
        """Wait for the newest state to meet a condition, or to be the final one, and return it."""
        if not await self._wait(lambda: self._line.finished or condition(self.state)):
            raise self._failure()
        return self.state

    async def leave(self) -> None:
        """Give the seat up for good, and close."""
        try:
            if self.resume_token:
                await self.send("leave")
        except Refused as refusal:
            gone = (ErrorType.PLAYER_NOT_FOUND, ErrorType.SESSION_NOT_FOUND, ErrorType.WRONG_GAME_STATE)
            if refusal.code not in gone:
                raise
        finally:
            await self.close()

    async def close(self) -> None:
        """Disconnect. The broker keeps the seat for its grace period."""
        self._task.cancel()
        await asyncio.wait([self._task])

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update:
        if await self._wait(lambda: self._updates):
            return self._updates.popleft()
        if self._line.finished or self._task.cancelled():
            raise StopAsyncIteration
        raise self._failure()

    async def _take(self) -> None:
        """Wait until the broker has given us the seat."""
        try:
            if not await self._wait(lambda: self._line.seated):
                raise self._failure()
        except asyncio.CancelledError:
            await self.close()
            raise

    async def _wait(self, condition: Callable[[], object]) -> bool:
        """False if the line ends first."""
        while not condition():
            if self._task.done():
                return False
            self._changed.clear()
            await self._changed.wait()
        return True

    def _add_update(self, update: Update) -> None:
        self._updates.append(update)
        self._changed.set()

    def _on_end(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            task.exception()  # whoever uses the seat next hears of it, and asyncio need not warn
        self._changed.set()

    def _failure(self) -> BaseException:
        failure = None if self._task.cancelled() else self._task.exception()
        return failure or ConnectionFailed("the seat is closed")
