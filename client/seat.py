"""A place at a session, as a player or a watcher."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Self

from client.command import PATH_SEGMENT
from client.errors import Closed, Refused, refused
from client.session_follower import SessionFollower
from client.updates import Update
from game.dto import GameStateDto
from game.errors import ErrorType


class Seat:
    """Comes from a Client. Iterate over it for states, events and notices, until the game is over."""

    def __init__(self, follower: SessionFollower, user_id: str | None) -> None:
        self._follower = follower
        self._user_id = user_id
        self._one_at_a_time = asyncio.Lock()

    @property
    def state(self) -> GameStateDto:
        """The newest state. Its version never goes back."""
        assert self._follower.state is not None, "a seat is handed out only once it has a state"
        return self._follower.state

    @property
    def user_id(self) -> str | None:
        """Whose seat this is. None for a watcher."""
        return self._user_id

    @property
    def resume_token(self) -> str | None:
        """The secret that `Client.resume` takes. None for a watcher, and after CONNECTION_LOST."""
        return self._follower.token

    async def send(self, verb: str, /, **body: object) -> GameStateDto:
        """Give a command, applied at most once, and return the state after it. Raises Refused."""
        if not PATH_SEGMENT.fullmatch(verb):
            raise refused(ErrorType.INVALID_MESSAGE_TYPE, f"{verb!r} is not a verb.")
        command = self._follower.command(verb, body)
        async with self._one_at_a_time:
            if not self._follower.is_finished:
                state: GameStateDto = await self._follower.connection.call(command.send)
                return state
        if verb == "get-state":
            return self.state
        raise refused(ErrorType.WRONG_GAME_STATE, "The game is over.")

    async def until(self, condition: Callable[[GameStateDto], object]) -> GameStateDto:
        """Wait for the newest state to meet a condition, or to be the final one, and return it."""
        await self._follower.wait_for(lambda: self._follower.is_finished or condition(self.state))
        return self.state

    async def turns(self) -> AsyncIterator[GameStateDto]:
        """The newest state whenever it is this seat's turn, each at most once, until the game is over."""
        follower, played = self._follower, 0

        def is_time(state: GameStateDto) -> bool:
            return follower.is_online and (
                not follower.token or (state.is_my_turn and state.version > played)
            )

        with suppress(Closed):
            while not (state := await self.until(is_time)).result:
                if not follower.token:
                    raise refused(ErrorType.PLAYER_NOT_FOUND, "A watcher has no turns.")
                played = state.version
                yield state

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
        await self._follower.connection.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update:
        follower = self._follower
        try:
            await follower.wait_for(lambda: follower.updates or follower.is_finished)
        except Closed:
            raise StopAsyncIteration from None
        if not follower.updates:
            raise StopAsyncIteration
        return follower.updates.take()
