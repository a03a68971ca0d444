"""Connects and takes a seat for each online command, asking again after a wrong address or code."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress

from client import Client, ConnectionFailed, LoginRefused, Refused, Seat
from client.address import is_loopback, websocket_url
from client.console.games.view import game_title
from client.console.messages import common
from client.console.messages.commands import QUIT
from client.console.messages.errors import explain
from client.console.messages.phrase import Phrase, printable
from client.console.online.failures import Abandoned, explaining_failures, unreachable
from client.console.online.game_loop import GameLoop
from client.console.online.invitation import broker_command, invite, suggest
from client.console.online.private_broker import private_broker
from client.console.online.saved_seats import SeatKeeper
from client.console.settings import Settings
from client.console.ui.commands import is_command
from client.console.ui.prompts import choose
from client.console.ui.screen import Screen
from client.errors import NobodyListening
from game.dto import Phase
from game.errors import ErrorType

BOTS = {"lee-soon-sin": 2, "minesweeper": 1, "2048": 1}
DEFAULT_OPTIONS: dict[str, dict[str, object]] = {"lee-soon-sin": {"serverCoins": True}}
RETRYABLE = {
    ErrorType.INVALID_ENTRY_CODE,
    ErrorType.SESSION_NOT_FOUND,
    ErrorType.GAME_IN_PROGRESS,
    ErrorType.SESSION_FULL,
    ErrorType.RATE_LIMIT_EXCEEDED,
}


class Launcher:
    """Each method plays one game. It raises Abandoned, or a UserError that is yet to be shown."""

    def __init__(self, screen: Screen, settings: Settings) -> None:
        self._screen = screen
        self._settings = settings
        self._seats = SeatKeeper(screen, settings)

    async def create(self, game: str, **options: object) -> None:
        async with self._connected() as client:
            await self._play(await self._host(client, game, options))

    async def duel(self) -> None:
        async with self._connected() as client:
            await self._play(await client.quick_match(self._settings.player_name, game="minesweeper"))

    async def join(self, code: str | None = None) -> None:
        name = self._settings.player_name
        await self._enter_with_retries(common.ASK_CODE, code, lambda client, code: client.join(code, name))

    async def watch(self, session_id: str | None = None) -> None:
        await self._enter_with_retries(common.ASK_SESSION, session_id, Client.watch)

    async def resume(self) -> None:
        saved = await self._seats.choose_seat()
        self._settings.url = self._settings.url or saved.url
        async with self._connected() as client:
            await self._play(await self._seats.resume(client, saved))

    async def against_bots(self, game: str | None = None) -> None:
        if game is None:
            if (index := await choose(self._screen, [game_title(game) for game in BOTS])) is None:
                raise Abandoned
            game = list(BOTS)[index]
        async with explaining_failures(self._settings), AsyncExitStack() as stack:
            try:
                client, shared = await stack.enter_async_context(self._settings.connect()), True
            except ConnectionFailed:
                self._screen.say(common.PRIVATE_BROKER(url=self._settings.broker_url), "dim")
                private = Settings(url=await stack.enter_async_context(private_broker()))
                client, shared = await stack.enter_async_context(private.connect(retry_seconds=5)), False
            seat = await self._host(client, game, {})
            for _ in range(BOTS[game]):
                await seat.send("add-bot")
            if shared and not self._screen.live and seat.state.game_state is Phase.WAITING_ROOM:
                invite(self._screen, self._settings, seat.state)
            loop = GameLoop(self._screen, seat, self._settings.ascii_only)
            with self._seats.keeping(seat) if shared else nullcontext():
                await loop.run(start_at_once=self._screen.live)

    async def _host(self, client: Client, game: str, options: dict[str, object]) -> Seat:
        options = DEFAULT_OPTIONS.get(game, {}) | options
        return await client.create(self._settings.player_name, game=game, options=options)

    async def _play(self, seat: Seat) -> None:
        is_guest = seat.user_id and not seat.state.is_president
        if seat.state.game_state is Phase.WAITING_ROOM and not is_guest:
            invite(self._screen, self._settings, seat.state)
        with self._seats.keeping(seat):
            await GameLoop(self._screen, seat, self._settings.ascii_only).run()

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Client]:
        async with explaining_failures(self._settings), AsyncExitStack() as stack:
            while True:
                try:
                    client = await stack.enter_async_context(self._settings.connect())
                    break
                except LoginRefused:
                    raise
                except (ConnectionFailed, ValueError) as failure:
                    await self._ask_for_an_address(failure)
            yield client

    async def _ask_for_an_address(self, failure: Exception) -> None:
        self._screen.warn(unreachable(self._settings, failure))
        if isinstance(failure, NobodyListening) and is_loopback(self._settings.broker_url):
            suggest(self._screen, common.START_A_BROKER, broker_command())
        while typed := await self._ask(common.ASK_ADDRESS):
            try:
                self._settings.url = websocket_url(typed)
                return
            except ValueError as error:
                self._screen.warn(common.BAD_ADDRESS(cause=error))

    async def _enter_with_retries(
        self, question: Phrase, answer: str | None, enter: Callable[[Client, str], Awaitable[Seat]]
    ) -> None:
        """Connects after each answer, since the broker may go while the player thinks."""
        while True:
            while not answer:
                answer = await self._ask(question)
            async with self._connected() as client:
                try:
                    seat = await enter(client, printable(answer))
                except Refused as refusal:
                    if refusal.code not in RETRYABLE:
                        raise
                    self._screen.warn(explain(refusal.code, refusal.message))
                    answer = None
                else:
                    return await self._play(seat)

    async def _ask(self, question: Phrase) -> str:
        with suppress(EOFError):
            if not is_command(answer := await self._screen.ask(question()), QUIT):
                return answer
        raise Abandoned
