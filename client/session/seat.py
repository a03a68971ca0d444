"""A place at a session, as a player or a watcher."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress

import msgspec

from client.errors import Closed, ConnectionFailed, Refused, refused
from client.session.follower import Entrance, Notice, SessionFollower, Update, resume_command
from client.session.request import PATH_SEGMENT, new_token
from game.wire.dto import ChatHistoryDto, ChatLineDto, GameErrorDto, GameEventDto, GameStateDto
from game.wire.errors import ErrorType

ROOM_VERBS = {"kick", "leave", "make-president", "set-options"}  # a kept room takes these between its games


class Seat(AsyncIterator[GameStateDto | GameErrorDto | Notice]):
    """Comes from a Client. Iterate over it for states, events and notices, until the game is over."""

    def __init__(self, follower: SessionFollower, user_id: str | None) -> None:
        self._follower = follower
        self._user_id = user_id
        self._connection = follower.connection
        self._one_at_a_time = asyncio.Lock()
        self._iteration_is_over = False

    @property
    def state(self) -> GameStateDto:
        """The newest state. Its version goes back only after the notice STALE_STATE."""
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
            is_for_the_room = verb in ROOM_VERBS and self.state.room_options.keep_seconds
            if is_for_the_room or not self._follower.is_finished:
                answer = await self._connection.call(command.send)
                return answer if isinstance(answer, GameStateDto) else self.state
        if verb == "get-state":
            return self.state
        raise refused(ErrorType.WRONG_GAME_STATE, "The game is over.")

    async def say(self, text: str, *, stage: str | None = None) -> None:
        """Send a line of chat. It is refused if the game has left `stage`, by default the present one."""
        command = self._follower.command("say", {"text": text, "stage": stage or self.state.stage})
        async with self._one_at_a_time:
            await self._connection.call(command.send)

    async def chat(self) -> list[ChatLineDto]:
        """The room's last 100 lines that were addressed to this seat, oldest first."""
        answer: GameEventDto = await self._connection.call(self._follower.command("get-chat", {}).send)
        return msgspec.convert(answer.data, ChatHistoryDto).lines

    async def rematch(
        self, *, game: str | None = None, options: Mapping[str, object] | None = None
    ) -> "Seat":
        """Ask for a rematch, or accept one. Returns the seat in the new session, and closes this one.

        The president may choose another game, or other options.
        """
        async with self._one_at_a_time:
            self._connection.require_open()
            entrance = await self._way_to_the_rematch({"game": game, "options": options and dict(options)})
            successor = await self._follower.successor(entrance).open()
            await self.close()
        return Seat(successor, self._user_id if successor.token else None)

    async def until(self, condition: Callable[[GameStateDto], object]) -> GameStateDto:
        """Wait for the newest state to meet a condition, or to be the final one, and return it."""
        await self._connection.wait_for(lambda: self._follower.is_finished or condition(self.state))
        return self.state

    async def turns(self) -> AsyncIterator[GameStateDto]:
        """The newest state whenever it is this seat's turn, each at most once, until the game is over."""
        played = None

        def is_time(state: GameStateDto) -> bool:
            is_new_turn = state.is_my_turn and state is not played
            return self._connection.is_online and (is_new_turn or not self.resume_token)

        with suppress(Closed):
            while not (state := await self.until(is_time)).result:
                if not self.resume_token:
                    self._connection.require_open()
                    raise refused(ErrorType.PLAYER_NOT_FOUND, "A watcher has no turns.")
                played = state
                yield state

    def updates(self) -> AsyncIterator[Update]:
        """Like iterating over the seat, but with chat and announcements, and on past the end of the game."""
        self._follower.stays_after_the_game = True
        self._connection.connect()
        return self._read_until_closed()

    async def leave(self) -> None:
        """Leave the session, and close."""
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
        await self._connection.aclose()

    async def __anext__(self) -> GameStateDto | GameErrorDto | Notice:
        follower = self._follower
        while not self._iteration_is_over:
            with suppress(Closed):
                await self._connection.wait_for(lambda: follower.updates or follower.is_over)
            if not follower.updates:
                break
            if not isinstance(update := follower.updates.popleft(), GameEventDto):
                self._iteration_is_over = isinstance(update, GameStateDto) and update.result is not None
                return update
        raise StopAsyncIteration

    async def _read_until_closed(self) -> AsyncIterator[Update]:
        follower = self._follower
        try:
            while True:
                await self._connection.wait_for(lambda: follower.updates)
                yield follower.updates.popleft()
        except (ConnectionFailed, Refused) as failure:
            if not (follower.is_over or isinstance(failure, Closed)):
                raise

    async def _way_to_the_rematch(self, choices: dict[str, object]) -> Entrance:
        if not (self._follower.is_finished and self.resume_token):
            await self._connection.call(self._follower.command("get-state", {}).send)
        if not self.resume_token:
            if not self.state.rematch:
                raise refused(ErrorType.PLAYER_NOT_FOUND, "Only a player can ask for a rematch.")
            return self.state.rematch.session_id
        if not self._follower.is_finished:  # resuming it on another connection would take the seat from this
            raise refused(ErrorType.WRONG_GAME_STATE, "The game is not over yet.")
        rematch = self._follower.command("rematch", choices | {"resumeToken": new_token()})
        return [resume_command(self.resume_token), rematch]
