"""One game played through the client library, and all that its players saw of it."""

import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

from client import ConnectionFailed, GameStateDto, Notice, Refused, connect
from tests.faults.traffic.scripts import Script

READER = "reader"  # who looks at the finished game afterwards
ROOM_OPTIONS = {"graceSeconds": 600}  # or a long outage would end a duel by its rules


@dataclass
class Command:
    user_id: str
    verb: str
    body: dict
    before: GameStateDto
    after: GameStateDto | None = None
    refusal: str | None = None


@dataclass
class History:
    script: Script
    received: dict = field(default_factory=lambda: defaultdict(list))  # by player, in order, unfiltered
    commands: list = field(default_factory=list)
    results: dict = field(default_factory=dict)  # by session id, since a rematch has its own
    reconnections: int = 0
    seconds: float = 0
    failure: str | None = None

    def states_of(self, user_id):
        return [each for each in self.received[user_id] if isinstance(each, GameStateDto)]

    @property
    def states(self):
        """Everybody's, by version."""
        states = (state for user_id in self.received for state in self.states_of(user_id))
        return sorted(states, key=lambda state: state.version)


class Table:
    """`think` is awaited before every move."""

    def __init__(self, url, script, random, think):
        self.history = History(script)
        self._url = url
        self._script = script
        self._random = random
        self._think = think
        self._session_id = None
        self._is_moving = False  # to a rematch: each player then has two connections, in no order

    async def play(self):
        began = time.time()
        async with AsyncExitStack() as clients:
            host = await self._client(clients, "p0")
            seats = [
                await persist(
                    host.create, "P0", game=self._script.game, user_id="p0", room_options=ROOM_OPTIONS
                )
            ]
            self._session_id = seats[0].state.session_id
            for user_id in (f"p{number}" for number in range(1, self._script.players)):
                guest = await self._client(clients, user_id)
                seats.append(
                    await persist(guest.join, seats[0].state.entry_code, user_id.title(), user_id=user_id)
                )
            async with asyncio.TaskGroup() as players:
                for seat in seats:
                    players.create_task(self._play_seat(seat))
                    players.create_task(self._read_notices(seat))
        self.history.results[self._session_id] = seats[0].state.result
        self.history.seconds = time.time() - began

    async def read_back(self):
        self._is_moving = False
        async with AsyncExitStack() as clients:
            await (await self._client(clients, READER)).watch(self._session_id)

    async def _client(self, clients, user_id):
        def record(received):
            if self._session_id in (None, received.session_id):
                reader = f"{user_id}, {asyncio.current_task().get_name()}" if self._is_moving else user_id
                self.history.received[reader].append(received)

        return await connected(clients, self._url, on_receive=record)

    async def _play_seat(self, seat):
        while True:
            await self._think()
            state = seat.state
            if state.result:
                return
            if move := self._script.move(state, seat.user_id, self._random):
                await self._send(seat, *move)
            await seat.until(lambda newest, version=state.version: newest.version > version)

    async def _send(self, seat, verb, body):
        command = Command(seat.user_id, verb, body, before=seat.state)
        try:
            command.after = await persist(seat.send, verb, **body)
        except Refused as refusal:
            command.refusal = refusal.code
        self.history.commands.append(command)
        return command

    async def _read_notices(self, seat):
        async for update in seat:
            self.history.reconnections += update is Notice.RECONNECTED
            assert update is not Notice.STALE_STATE, "the game went back"


async def connected(stack, url, **options):
    """The library retries everything but a client's first connection."""
    while True:
        with suppress(ConnectionFailed):
            return await stack.enter_async_context(connect(url, **options))
        await asyncio.sleep(0.1)


async def persist(call, *arguments, **options):
    """A store that refuses a write has changed nothing, so a player tries again."""
    while True:
        try:
            return await call(*arguments, **options)
        except Refused as refusal:
            if refusal.code != "INTERNAL_SERVER_ERROR" or refusal.reason:
                raise
        await asyncio.sleep(0.1)
